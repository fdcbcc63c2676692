// No reader enters while a writer waits. That bounds a writer's wait for
// readers, but writers can starve readers, and one another.

#ifndef LWSIM_LOCKS_WRITER_PREFERRING_LOCK_H_
#define LWSIM_LOCKS_WRITER_PREFERRING_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/internal/sleeper_bit.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P>
class WriterPreferringLock {
 public:
  void lock() {
    if (try_lock()) return;
    state_.fetch_add(kOneWaiting, std::memory_order_relaxed);
    Enter(kHolders, kWriter - kOneWaiting, /*may_wait=*/true);
  }
  bool try_lock() { return Enter(kHolders, kWriter, /*may_wait=*/false); }
  void unlock() { Leave(kWriter); }

  void lock_shared() { Enter(kWriter | kWaiting, 1, /*may_wait=*/true); }
  bool try_lock_shared() {
    return Enter(kWriter | kWaiting, 1, /*may_wait=*/false);
  }
  void unlock_shared() { Leave(1); }

 private:
  // From the bottom: 15 bits of readers, the writer, and 15 of waiting writers.
  static constexpr uint32_t kWriter = 1 << 15;
  static constexpr uint32_t kHolders = 2 * kWriter - 1;
  static constexpr uint32_t kOneWaiting = 2 * kWriter;
  static constexpr uint32_t kWaiting = ~(kHolders | internal::kSleeperBit);

  // The acquire pairs with the release in Leave.
  bool Enter(uint32_t conflicts, uint32_t change, bool may_wait) {
    for (uint32_t state = state_.load(std::memory_order_relaxed);;) {
      if ((state & conflicts) != 0) {
        if (!may_wait) return false;
        state = internal::SleepOn<P>(state_, state);
      } else if (state_.compare_exchange_weak(state, state + change,
                                              std::memory_order_acquire,
                                              std::memory_order_relaxed)) {
        return true;
      }
    }
  }

  void Leave(uint32_t holder) {
    const uint32_t state =
        state_.fetch_sub(holder, std::memory_order_release) - holder;
    if ((state & (kHolders | internal::kSleeperBit)) == internal::kSleeperBit) {
      internal::WakeSleepers<P>(state_);
    }
  }

  Atomic<P, uint32_t> state_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_WRITER_PREFERRING_LOCK_H_
