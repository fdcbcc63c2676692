// XLogInsert as in July 2011.
//
// Two inserters that read the same end of the log would overwrite each other,
// and a flusher could write a record that is half copied. So an inserter holds
// WALInsertLock from finding the end until it has copied, and only then
// advances the end. It may take WALWriteLock meanwhile, to free a page; so a
// flusher that holds WALWriteLock may only try for WALInsertLock.

#ifndef LWSIM_LIB_ENGINE_WAL_WAL_SINGLE_INSERT_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_SINGLE_INSERT_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

#include "engine/wal/wal_copy.h"
#include "engine/wal/wal_inserter.h"
#include "engine/wal/wal_writer.h"
#include "locks/lock_array.h"

namespace lwsim::internal {

template <Platform P>
class SingleWalInserter final : public WalInserter<P> {
 public:
  explicit SingleWalInserter(const WalParts<P>& parts)
      : WalInserter<P>(parts),
        lock_(kWalInsertLock, parts.locks),
        writer_(parts) {
    P::Label(&inserted_, kCacheLine, "WAL insert position");
  }

  WalWriter<P>& writer() override { return writer_; }

  std::optional<Lsn> Insert(const WalRecord& record, const WalPayload& payload,
                            unsigned& /*lock_choice*/,
                            WalPositions& logwrt_result) override {
    const Hold hold(lock_[0], kExclusive);
    logwrt_result.redo = redo_.load(std::memory_order_relaxed);
    if (payload.LacksImageBelow(this->ImageBelow(logwrt_result.redo)))
      return {};

    const WalRecordHeader header =
        payload.Header(record, previous_record_.get());
    const Lsn before = inserted_.load(std::memory_order_relaxed);
    const WalExtent extent = CopyXLogRecordToWAL(
        writer_, before, header, payload, [&](Lsn page_start, bool continues) {
          AdvanceXLInsertBuffer(page_start, logwrt_result);
          InitializeWalPage(writer_, page_start, continues);
        });
    previous_record_.set(extent.start);
    records_.set(records_.get() + 1);
    logwrt_result.inserted = extent.end;
    // Publishes the bytes to a flusher; pairs with End.
    inserted_.store(extent.end, std::memory_order_release);
    return before;
  }

  void Flush(Lsn lsn, WalPositions& logwrt_result) override {
    this->CheckInserted(lsn, logwrt_result);
    writer_.XLogFlush(
        lsn, logwrt_result, [](Lsn requested) { return requested; },
        [&](Lsn requested) {
          // Waiting for WALInsertLock here would invert the lock order.
          if (!lock_[0].TryLock(kExclusive)) {
            return std::max(requested, logwrt_result.inserted);
          }
          const Lsn inserted = inserted_.load(std::memory_order_relaxed);
          lock_[0].Unlock(kExclusive);
          return std::max(requested, inserted);
        });
  }

  void WriteInBackground(Lsn target, bool sync,
                         WalPositions& logwrt_result) override {
    writer_.WriteUpTo(target, sync, logwrt_result);
  }

  Lsn MoveRedoPointer() override {
    const Hold hold(lock_[0], kExclusive);
    const Lsn redo = inserted_.load(std::memory_order_relaxed);
    redo_.store(redo, std::memory_order_relaxed);
    return redo;
  }

  Lsn Redo() override { return redo_.load(std::memory_order_relaxed); }
  Lsn End() override { return inserted_.load(std::memory_order_acquire); }

  uint64_t Records() override {
    const Hold hold(lock_[0], kExclusive);
    return records_.get();
  }

 private:
  // Returns once the ring's page for `page_start` may be overwritten.
  void AdvanceXLInsertBuffer(Lsn page_start, WalPositions& logwrt_result) {
    const Lsn old_page_end = writer_.EndOfPageReplacedBy(page_start);
    if (old_page_end <= logwrt_result.written) return;
    writer_.RequestWrite(page_start, logwrt_result);
    if (old_page_end <= logwrt_result.written) return;
    // We keep WALInsertLock, so every inserter now waits, perhaps for
    // somebody's sync.
    writer_.WriteUpTo(old_page_end, /*sync=*/false, logwrt_result);
  }

  const LockArray<P> lock_;
  WalWriter<P> writer_;

  // Changed under WALInsertLock. The atomics are also read without it.
  alignas(kCacheLine) Atomic<P, Lsn> inserted_{kWalStart};
  Atomic<P, Lsn> redo_{kWalStart};
  Plain<P, Lsn> previous_record_;
  Plain<P, uint64_t> records_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_SINGLE_INSERT_H_
