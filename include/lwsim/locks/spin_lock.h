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
  void lock() {
    if (!try_lock()) [[unlikely]] {
      LockSlow();
    }
  }

  // The acquire pairs with the release in unlock.
  bool try_lock() { return held_.exchange(1, std::memory_order_acquire) == 0; }

  void unlock() { held_.store(0, std::memory_order_release); }

 private:
  friend internal::SpinMeter<P>;

  [[gnu::noinline]] void LockSlow() {
    SpinDelay<P, Policy> delay;
    while (
        (Policy::kTestsFirst && held_.load(std::memory_order_relaxed) != 0) ||
        !try_lock()) {
      delay.Wait();
    }
    delay.Finish();
  }

  Atomic<P, uint8_t> held_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_LOCK_H_
