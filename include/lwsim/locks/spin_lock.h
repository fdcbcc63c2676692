// PostgreSQL's spinlock as it was on x86-64 in July 2011: one byte, no queue,
// no fairness, and by default a locked exchange on every retry.

#ifndef LWSIM_LOCKS_SPIN_LOCK_H_
#define LWSIM_LOCKS_SPIN_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/locks/spin_delay.h"
#include "lwsim/platform.h"

namespace lwsim {
namespace internal {
template <Platform P>
class SpinMeter;
}  // namespace internal

template <Platform P, class Policy = SpinPolicy<>>
class SpinLock {
 public:
  [[gnu::always_inline]] void lock() {
    if (!try_lock()) [[unlikely]] {
      LockSlow();
    }
  }

  // The acquire pairs with the release in unlock.
  [[gnu::always_inline]] bool try_lock() {
    return held_.exchange(1, std::memory_order_acquire) == 0;
  }

  [[gnu::always_inline]] void unlock() {
    held_.store(0, std::memory_order_release);
  }

 private:
  friend internal::SpinMeter<P>;

  // s_lock.
  [[gnu::noinline]] void LockSlow() {
    SpinDelay<P, Policy> delay;
    if constexpr (Policy::kTestsFirst) {
      for (;; delay.Wait()) {
        while (held_.load(std::memory_order_relaxed) != 0 &&
               !delay.WaitForClear(held_, uint8_t{1})) {
        }
        if (try_lock()) break;
      }
    } else {
      while (!try_lock() && !delay.WaitToSet(held_)) {
      }
    }
    delay.Finish();
  }

  Atomic<P, uint8_t> held_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_LOCK_H_
