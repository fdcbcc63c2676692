// Lets threads wait for a release, or for the holder's progress, beside a lock
// whose design offers neither. It needs only the design's lock and unlock.
//
// Taking the lock and dropping it again would not do for such a wait: the
// holder may itself be waiting for the waiter, having published its progress.
// So the lock's users are counted here, and the watchers sleep here. The last
// user could leave between a watcher's look and its sleep, so:
//
//  1. A watcher sets kHasWatchers in the same step as it reads the count, and
//     keeps the queue's spinlock from then until it is queued.
//  2. A user that leaves and finds the flag takes that spinlock, and wakes all.

#ifndef LWSIM_LIB_LOCKS_RELEASE_WATCH_H_
#define LWSIM_LIB_LOCKS_RELEASE_WATCH_H_

#include <atomic>
#include <cstdint>

#include "lwsim/internal/wait_queue.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

template <Platform P>
class ReleaseWatch {
 public:
  // The acquire pairs with the release in Leave.
  bool IsFree() const { return state_.load(std::memory_order_acquire) < kUser; }

  // Call after acquiring the lock.
  void Enter() { state_.fetch_add(kUser, std::memory_order_relaxed); }

  // If the lock has no user, enters, and the caller must then acquire it.
  // Otherwise waits for a release, and returns false.
  bool EnterOrWait() {
    for (uint32_t state = state_.load(std::memory_order_relaxed);;) {
      if (state >= kUser) {
        if (SleepIf([] { return true; })) return false;
        state = kHasWatchers;
      }
      if (state_.compare_exchange_strong(state, state + kUser,
                                         std::memory_order_relaxed)) {
        return true;
      }
    }
  }

  // Call after releasing the lock.
  void Leave() {
    const uint32_t state = state_.fetch_sub(kUser, std::memory_order_release);
    if ((state & kHasWatchers) != 0) WakeAll();
  }

  // These mean what AtomicLWLock's do.
  bool WaitForVar(const Atomic<P, uint64_t>& variable, uint64_t& value) {
    // The acquire pairs with the release in UpdateVar.
    const auto is_unchanged = [&, old = value] {
      return (value = variable.load(std::memory_order_acquire)) == old;
    };
    while (!IsFree()) {
      if (!is_unchanged()) return false;
      SleepIf(is_unchanged);
    }
    return true;
  }
  void UpdateVar(Atomic<P, uint64_t>& variable, uint64_t value) {
    variable.store(value, std::memory_order_release);
    WakeAll();  // Its spinlock orders the store with a watcher's last look.
  }

 private:
  static constexpr uint32_t kHasWatchers = 1;
  static constexpr uint32_t kUser = 2;  // From this bit up, their number.

  // Sleeps if the lock has a user and `condition` holds. Returns whether it
  // did.
  template <class Condition>
  bool SleepIf(Condition condition) {
    Waiter<P>& self = Waiter<P>::Mine(WaitsFor::kRelease);
    mutex_.lock();
    const bool sleeps =
        state_.fetch_or(kHasWatchers, std::memory_order_relaxed) >= kUser &&
        condition();
    if (sleeps) queue_.PushBack(self);
    mutex_.unlock();
    if (sleeps) self.Sleep();
    return sleeps;
  }

  void WakeAll() {
    mutex_.lock();
    state_.fetch_and(~kHasWatchers, std::memory_order_relaxed);
    Waiter<P>* woken = queue_.TakeWatchers();
    mutex_.unlock();
    Waiter<P>::WakeChain(woken);
  }

  Atomic<P, uint32_t> state_{0};
  SpinLock<P> mutex_;
  WaitQueue<P> queue_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_RELEASE_WATCH_H_
