#ifndef LWSIM_LIB_ENGINE_WAL_WAL_WRITER_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_WRITER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "engine/wal/wal_parts.h"
#include "engine/wal/wal_reader.h"
#include "locks/spin_meter.h"
#include "locks/waitable_locks.h"
#include "lwsim/wal_buffer.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The ring of WAL pages and the way out of it: all that WALWriteLock and the
// info spinlock guard. It knows nothing of how records get in, so its callers
// say how far the log is complete.
//
// Callers pass their private positions as `known`, which spares them the
// spinlock whenever a stale value already answers the question.
template <Platform P>
class WalWriter {
 public:
  struct Round {
    Lsn target = 0;
    bool sync = false;
  };

  explicit WalWriter(const WalParts<P>& parts);

  std::byte* At(Lsn lsn) const { return &ring_[lsn % ring_.size()]; }

  // What must be written before the ring can take the page at `page_start`.
  Lsn EndOfPageReplacedBy(Lsn page_start) const {
    if (page_start < kWalStart + ring_.size()) return 0;
    return page_start + kPageSize - ring_.size();
  }

  // Says that the log is filled up to `lsn`, or soon will be.
  void RequestWrite(Lsn lsn, WalPositions& known);

  // Takes WALWriteLock. The log must be complete up to `target`, which is the
  // end of a record or of a page.
  void WriteUpTo(Lsn target, bool sync, WalPositions& known);

  // Before it takes WALWriteLock, it calls `prepare` with the write request.
  // Holding the lock, it gives the result to `extend`, for a position at or
  // past `lsn` up to which the log is complete, so that later commits share the
  // sync.
  template <class Prepare, class Extend>
  void Flush(Lsn lsn, WalPositions& known, Prepare prepare, Extend extend) {
    Lsn prepared = 0;
    do {
      if (atomic_ != nullptr && IsFlushed(lsn, known)) return;
      const Lsn requested = Refresh(known).write;
      if (lsn <= known.flushed) return;
      prepared = prepare(requested);
    } while (!LockToFlush());
    // The last holder may have flushed it for us. Without group commit, every
    // waiter has to take the lock to find that out.
    if (lsn <= Flushed()) {
      Learn(known);
    } else {
      Write(extend(prepared), /*sync=*/true, known);
    }
    write_lock_[0].Unlock(kExclusive);
  }

  void FlushLater(Lsn lsn, WalPositions& known);
  bool IsFlushed(Lsn lsn, WalPositions& known);

  // What the WAL writer should now do, if anything.
  std::optional<Round> PlanRound(
      WalPositions& known, std::optional<std::chrono::nanoseconds>& last_flush);

  // The number of records that have read back, or the first fault.
  absl::StatusOr<uint64_t> RecordsReadBack();

 private:
  struct Requests {
    Lsn write = 0;
    Lsn async_commit = 0;  // The end of the last asynchronous commit.
  };

  // In place of written_ and flushed_. Changed under WALWriteLock.
  struct AtomicPositions : InPlatformMemory<P> {
    Atomic<P, Lsn> written{kWalStart};
    Atomic<P, Lsn> flushed{kWalStart};
  };

  [[gnu::flatten]] Requests Refresh(WalPositions& known);
  bool IsWorthFlushing(Lsn lsn, const WalPositions& known) const;
  // False if it only waited for somebody else's flush.
  bool LockToFlush();
  // Without atomic_, it requires WALWriteLock or info_lock_.
  void Learn(WalPositions& known) const;
  // These require WALWriteLock.
  Lsn Flushed() const;
  void Write(Lsn target, bool sync, WalPositions& known);
  void Publish(const WalPositions& known);

  ZeroedArray<P, std::byte> ring_;
  const std::unique_ptr<Device<P>> device_;  // May be null.
  const WaitableLocks<P> write_lock_;
  const bool group_commit_;
  const bool wake_at_flush_after_;
  const Lsn flush_after_;
  const std::chrono::nanoseconds writer_delay_;
  const std::function<void()> wake_writer_;
  const std::unique_ptr<AtomicPositions> atomic_;
  const SpinMeter<P> info_meter_;

  // Changed under both WALWriteLock and info_lock_, so either lets one read.
  alignas(kCacheLine) SpinLock<P> info_lock_;
  Plain<P, Lsn> written_{kWalStart};
  Plain<P, Lsn> flushed_{kWalStart};
  Plain<P, Lsn> write_request_{kWalStart};  // info_lock_.
  Plain<P, Lsn> async_commit_;              // info_lock_.

  alignas(kCacheLine) WalReader reader_;  // WALWriteLock.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_WRITER_H_
