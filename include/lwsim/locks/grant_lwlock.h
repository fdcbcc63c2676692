// PostgreSQL's first LWLock, in the betas of 7.2: a release grants the lock to
// the first waiters. It is strictly first come, first served. But the new
// holder is asleep, so once a queue forms, every acquisition costs a context
// switch.

#ifndef LWSIM_LOCKS_GRANT_LWLOCK_H_
#define LWSIM_LOCKS_GRANT_LWLOCK_H_

#include "lwsim/internal/wait_queue.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P, class Spin = SpinPolicy<>>
class GrantLWLock {
 public:
  static constexpr bool kIsFair = true;

  void lock() { Acquire(WaitsFor::kExclusive, /*may_wait=*/true); }
  bool try_lock() { return Acquire(WaitsFor::kExclusive, /*may_wait=*/false); }
  void unlock() { Release(); }

  void lock_shared() { Acquire(WaitsFor::kShared, /*may_wait=*/true); }
  bool try_lock_shared() {
    return Acquire(WaitsFor::kShared, /*may_wait=*/false);
  }
  void unlock_shared() { Release(); }

 private:
  using Waiter = internal::Waiter<P>;
  using WaitsFor = internal::WaitsFor;
  static constexpr int kWriter = -1;

  bool Acquire(WaitsFor mode, bool may_wait) {
    mutex_.lock();
    const int holders = holders_.get();
    const bool is_free = mode == WaitsFor::kExclusive
                             ? holders == 0
                             : holders != kWriter && queue_.first() == nullptr;
    if (is_free)
      holders_.set(mode == WaitsFor::kExclusive ? kWriter : holders + 1);
    if (is_free || !may_wait) {
      mutex_.unlock();
      return is_free;
    }
    Waiter& self = Waiter::Mine(mode);
    queue_.PushBack(self);
    mutex_.unlock();
    self.Sleep();
    return true;
  }

  void Release() {
    mutex_.lock();
    int holders = holders_.get();
    if (holders == 0) P::Fail("GrantLWLock: unlock of a lock that is not held");
    holders = holders == kWriter ? 0 : holders - 1;
    Waiter* granted = holders == 0 && queue_.first() != nullptr
                          ? queue_.TakeFront()
                          : nullptr;
    for (const Waiter* one = granted; one != nullptr; one = one->next.get()) {
      holders =
          one->waits_for.get() == WaitsFor::kExclusive ? kWriter : holders + 1;
    }
    holders_.set(holders);
    mutex_.unlock();
    Waiter::WakeChain(granted);
  }

  SpinLock<P, Spin> mutex_;
  Plain<P, int> holders_;  // The number of readers, or kWriter.
  internal::WaitQueue<P> queue_;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_GRANT_LWLOCK_H_
