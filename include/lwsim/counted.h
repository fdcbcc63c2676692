#ifndef LWSIM_COUNTED_H_
#define LWSIM_COUNTED_H_

#include <string_view>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/internal/lock_traits.h"
#include "lwsim/internal/metering.h"
#include "lwsim/lock_stats.h"
#include "lwsim/platform.h"

namespace lwsim {
namespace internal {
LockMeter MeterFor(LockStats& stats, std::string_view name);
}  // namespace internal

// A lock of any design, counted as LWLOCK_STATS counts.
//
//   lwsim::LockStats stats;
//   lwsim::Counted<lwsim::Native, lwsim::SpinLWLock> lock(stats, "Queue");
//   { std::shared_lock guard(lock); }
//   stats.Total("Queue").shacq;  // 1
//
// The thread that acquires must release; any other release stops the program,
// naming the lock. A thread may hold 200 counted locks at once.
template <Platform P, template <class...> class Design, class Lock = Design<P>>
class Counted {
 public:
  Counted(LockStats& stats, std::string_view name)
      : meter_(internal::MeterFor(stats, name)) {
    P::Label(this, sizeof(*this), meter_.name);
  }

  void lock() {
    internal::MeteredAcquire<P>(meter_, this, internal::kExclusive,
                                [this] { lock_.lock(); });
  }
  void unlock() {
    internal::NoteRelease<P>(meter_, this, internal::kExclusive);
    lock_.unlock();
  }
  bool try_lock() requires internal::HasTryLock<Lock> {
    return NoteTry(lock_.try_lock(), internal::kExclusive);
  }

  void lock_shared() {
    internal::MeteredAcquire<P>(meter_, this, internal::kShared,
                                [this] { internal::LockShared(lock_); });
  }
  void unlock_shared() {
    internal::NoteRelease<P>(meter_, this, internal::kShared);
    internal::UnlockShared(lock_);
  }
  bool try_lock_shared() requires internal::CanTryShared<Lock> {
    return NoteTry(internal::TryLockShared(lock_), internal::kShared);
  }

 private:
  bool NoteTry(bool acquired, internal::LockMode mode) {
    if (acquired) internal::NoteUncounted<P>(meter_, this, mode);
    return acquired;
  }

  // On separate lines, so that reading the meter never misses.
  alignas(64) const internal::LockMeter meter_;
  alignas(64) Lock lock_;
};

}  // namespace lwsim

#endif  // LWSIM_COUNTED_H_
