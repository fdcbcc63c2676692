// XLogInsertRecord from 9.4 on: reserve space under a spinlock, and then
// copy while others do.
//
// The log now has holes, so whoever writes it must first wait for the inserters
// below its target. But an inserter may itself have to write, to free a page of
// the ring. Two of them could wait for each other, or one for itself; and a
// flusher that waited with WALWriteLock could keep it from the very inserter
// that it waits for. So:
//
//  1. An inserter holds any one of the insertion locks from before it reserves
//     until it has copied. Waiting for insertions is visiting each lock.
//  2. Before it can block, it publishes how far it has got, and nobody waits
//     for an inserter that is past its target. It then waits only for older
//     pages than its own, so the earliest inserter can always finish.
//  3. That wait comes before WALWriteLock, and without WALBufMappingLock.

#ifndef LWSIM_LIB_ENGINE_WAL_WAL_PARALLEL_INSERT_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_PARALLEL_INSERT_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/wal/wal_inserter.h"
#include "engine/wal/wal_writer.h"
#include "locks/spin_meter.h"
#include "locks/waitable_locks.h"
#include "platform/memory.h"

namespace lwsim::internal {

template <Platform P>
class ParallelWalInserter final : public WalInserter<P> {
 public:
  explicit ParallelWalInserter(const WalParts<P>& parts);

  WalWriter<P>& writer() override { return writer_; }
  std::optional<Lsn> Insert(const WalRecord& record, const WalPayload& payload,
                            unsigned& lock_choice,
                            WalPositions& logwrt_result) override;
  void Flush(Lsn lsn, WalPositions& logwrt_result) override;
  void WriteInBackground(Lsn target, bool sync,
                         WalPositions& logwrt_result) override;
  Lsn MoveRedoPointer() override;
  Lsn Redo() override;
  Lsn End() override;
  uint64_t Records() override;

 private:
  using InsertionLock = typename WaitableLocks<P>::Ref;

  struct Space {
    Lsn from;
    Lsn previous_record;
  };

  Space ReserveXLogInsertLocation(size_t payload_bytes);
  // Returns a position at or past `lsn` up to which the log is complete.
  Lsn WaitXLogInsertionsToFinish(Lsn lsn);

  Atomic<P, Lsn>& SlotEnd(Lsn lsn) const {
    return slot_ends_[lsn / kPageSize % slot_ends_.size()];
  }
  // Returns once the ring has the page for `position`, up to which the holder
  // of `lock` has finished.
  void GetXLogBuffer(Lsn position, const InsertionLock& lock,
                     WalPositions& logwrt_result);
  // One turn of AdvanceXLInsertBuffer. Requires WALBufMappingLock, and that its
  // slot has been written.
  void InitializeNextPage();

  const size_t lock_count_;
  const bool group_commit_;
  const bool remembers_complete_;
  const WaitableLocks<P> insertion_locks_;
  const LockArray<P> mapping_lock_;
  // The end of the page in each slot. Changed under WALBufMappingLock.
  const ObjectArray<P, Atomic<P, Lsn>> slot_ends_;
  const SpinMeter<P> reservation_meter_;
  WalWriter<P> writer_;

  alignas(2 * kCacheLine) SpinLock<P> reservation_lock_;
  Plain<P, Lsn> reserved_{kWalStart};
  Plain<P, Lsn> previous_record_;
  Plain<P, uint64_t> records_;

  // Changed under all the insertion locks.
  alignas(2 * kCacheLine) Atomic<P, Lsn> redo_{kWalStart};
  // The furthest result of WaitXLogInsertionsToFinish, if remembers_complete_.
  alignas(kCacheLine) Atomic<P, Lsn> complete_{kWalStart};
  alignas(kCacheLine) Plain<P, Lsn> initialized_{kWalStart};  // Mapping lock.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_PARALLEL_INSERT_H_
