#ifndef LWSIM_LIB_ENGINE_WAL_WRITER_H_
#define LWSIM_LIB_ENGINE_WAL_WRITER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "engine/wal_reader.h"
#include "locks/lock_array.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/wal_buffer.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The ring of WAL pages and the way out of it: all that WALWriteLock and the
// info spinlock guard. It knows nothing of how records get in.
//
// Callers pass their private positions as `known`, which spares them the
// spinlock whenever a stale value already answers the question.
template <Platform P>
class WalWriter {
 public:
  explicit WalWriter(const WalBufferOptions<P>& options);

  std::byte* At(Lsn lsn) const { return &ring_[lsn % ring_.size()]; }

  // Returns once the ring's page for `page_start` may be overwritten.
  void MakeRoomFor(Lsn page_start, WalPositions& known);

  // Says that the log is complete up to `lsn`.
  void RequestWrite(Lsn lsn, WalPositions& known);

  // Once it holds WALWriteLock, it asks `complete_up_to` for the end of a
  // record at or past `lsn`, so that later commits share the sync.
  template <class Position>
  void Flush(Lsn lsn, WalPositions& known, Position complete_up_to) {
    if (lsn <= known.flushed) return;
    const Lsn requested = Refresh(known).write;
    if (lsn <= known.flushed) return;
    const Hold hold(write_lock_[0], kExclusive);
    // The last holder may have flushed it for us. Every waiter still has to
    // take the lock to find that out.
    if (lsn <= flushed_.get()) return Learn(known);
    Write(std::max(requested, complete_up_to()), /*sync=*/true, known);
  }

  void FlushLater(Lsn lsn);
  bool IsFlushed(Lsn lsn, WalPositions& known);
  void FlushInBackground(WalPositions& known);

  // The number of records that have read back, or the first fault.
  absl::StatusOr<uint64_t> RecordsReadBack();

 private:
  struct Requests {
    Lsn write = 0;         // The log is complete up to here.
    Lsn async_commit = 0;  // The end of the last asynchronous commit.
  };

  Requests Refresh(WalPositions& known);
  // These require WALWriteLock.
  void Learn(WalPositions& known) const;
  void Write(Lsn target, bool sync, WalPositions& known);

  ZeroedArray<P, std::byte> ring_;
  Device<P>* const device_;
  const LockArray<P> write_lock_;

  // Changed under both WALWriteLock and info_lock_, so either lets one read.
  alignas(kCacheLine) SpinLock<P> info_lock_;
  Plain<P, Lsn> written_{kWalStart};
  Plain<P, Lsn> flushed_{kWalStart};
  Plain<P, Lsn> write_request_{kWalStart};  // info_lock_.
  Plain<P, Lsn> async_commit_;              // info_lock_.

  alignas(kCacheLine) WalReader reader_;  // WALWriteLock.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WRITER_H_
