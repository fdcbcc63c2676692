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

// The WAL buffers and the way out of them: all that WALWriteLock and XLogCtl's
// info_lck guard. It knows nothing of how records get in, so its callers say
// how far the log is complete.
//
// Many backends want the same flush, and each would write and sync it again if
// it trusted a position that it had read before it got WALWriteLock. So the
// holder looks once more, and publishes its result before it releases.
//
// `logwrt_result` is the caller's private copy of LogwrtResult. The positions
// only grow, so a stale copy that already answers a question spares the
// spinlock.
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

  // Advances LogwrtRqst: the log is filled up to `lsn`, or soon will be.
  void RequestWrite(Lsn lsn, WalPositions& logwrt_result);

  // Takes WALWriteLock. The log must be complete up to `target`, which is the
  // end of a record or of a page.
  void WriteUpTo(Lsn target, bool sync, WalPositions& logwrt_result);

  // Without WALWriteLock, prepare(LogwrtRqst.Write) may wait for inserters.
  // With it, extend(what that returned) gives a position, at or past `lsn`, up
  // to which the log is complete. Flushing so far lets later commits share the
  // sync.
  template <class Prepare, class Extend>
  void XLogFlush(Lsn lsn, WalPositions& logwrt_result, Prepare prepare,
                 Extend extend) {
    Lsn prepared = 0;
    if (!group_commit_) DelayCommit();
    do {
      if (atomic_ != nullptr && IsFlushed(lsn, logwrt_result)) return;
      const Lsn requested = ReadLogwrtRqst(logwrt_result).write;
      if (lsn <= logwrt_result.flushed) return;
      prepared = prepare(requested);
    } while (!LockToFlush());
    // The last holder may have flushed it for us. Without group commit, every
    // waiter has to take the lock to find that out.
    if (lsn <= Flushed()) {
      RefreshXLogWriteResult(logwrt_result);
    } else {
      if (group_commit_ && DelayCommit()) prepared = prepare(prepared);
      XLogWrite(extend(prepared), /*sync=*/true, logwrt_result);
    }
    write_lock_[0].Unlock(kExclusive);
  }

  // XLogSetAsyncXactLSN.
  void FlushLater(Lsn lsn, WalPositions& logwrt_result);
  // The opposite of XLogNeedsFlush.
  bool IsFlushed(Lsn lsn, WalPositions& logwrt_result);

  // XLogBackgroundFlush's choice of what to write and sync, if anything.
  std::optional<Round> PlanRound(
      WalPositions& logwrt_result,
      std::optional<std::chrono::nanoseconds>& last_flush);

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

  // Under info_lock_. It also refreshes `logwrt_result`.
  [[gnu::flatten]] Requests ReadLogwrtRqst(WalPositions& logwrt_result);
  bool IsWorthFlushing(Lsn lsn, const WalPositions& logwrt_result) const;
  // From 9.2, LWLockAcquireOrWait: false if it only waited for somebody else's
  // flush.
  bool LockToFlush();
  // Returns whether it slept for commit_delay.
  bool DelayCommit() const;
  // Without atomic_, it requires WALWriteLock or info_lock_.
  void RefreshXLogWriteResult(WalPositions& logwrt_result) const;
  // These require WALWriteLock.
  Lsn Flushed() const;
  void XLogWrite(Lsn target, bool sync, WalPositions& logwrt_result);
  void CreateSegment();
  void Publish(const WalPositions& logwrt_result);

  ZeroedArray<P, std::byte> ring_;
  const std::unique_ptr<Device<P>> device_;  // May be null.
  const WaitableLocks<P> write_lock_;
  const bool group_commit_;
  const bool wake_at_flush_after_;
  const Lsn flush_after_;
  const std::chrono::nanoseconds writer_delay_;
  const std::function<void()> wake_writer_;
  WalSegments* const segments_;  // May be null.
  // Null unless commits are delayed.
  const std::atomic<int>* const active_transactions_;
  const std::chrono::microseconds commit_delay_;
  const int64_t commit_siblings_;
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
