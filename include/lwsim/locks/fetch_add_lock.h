// Readers enter with one fetch-and-add, which cannot fail and retry as a
// compare-and-swap does. One that finds a writer keeps its count while it
// waits, and so comes next. Readers can starve writers.

#ifndef LWSIM_LOCKS_FETCH_ADD_LOCK_H_
#define LWSIM_LOCKS_FETCH_ADD_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/internal/sleeper_bit.h"
#include "lwsim/platform.h"

namespace lwsim {

// Each acquire pairs with the releases in the two unlocks.
template <Platform P>
class FetchAddLock {
 public:
  void lock() {
    for (uint32_t state = 0; !Admit(state, ~kSleepers, kWriter);) {
      state = internal::SleepOn<P>(state_, state);
    }
  }
  bool try_lock() {
    uint32_t state = 0;
    return Admit(state, ~kSleepers, kWriter);
  }
  void unlock() {
    if ((state_.fetch_sub(kWriter, std::memory_order_release) & kSleepers) !=
        0) {
      internal::WakeSleepers<P>(state_);
    }
  }

  void lock_shared() {
    uint32_t state = state_.fetch_add(1, std::memory_order_acquire) + 1;
    while ((state & kWriter) != 0) state = internal::SleepOn<P>(state_, state);
  }
  bool try_lock_shared() {
    uint32_t state = 0;
    return Admit(state, kWriter, 1);
  }
  void unlock_shared() {
    if (state_.fetch_sub(1, std::memory_order_release) == (kSleepers | 1)) {
      internal::WakeSleepers<P>(state_);
    }
  }

 private:
  static constexpr uint32_t kWriter = 1 << 30;  // Below it, the readers.
  static constexpr uint32_t kSleepers = internal::kSleeperBit;

  bool Admit(uint32_t& state, uint32_t conflicts, uint32_t holder) {
    while ((state & conflicts) == 0) {
      if (state_.compare_exchange_weak(state, state + holder,
                                       std::memory_order_acquire,
                                       std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  Atomic<P, uint32_t> state_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_FETCH_ADD_LOCK_H_
