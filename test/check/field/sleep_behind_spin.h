// Readers and writers. In one loop, a writer spins for as long as there are
// readers, but only 100 times for another writer. Then it asks to be woken, and
// sleeps. Fault: it asks only once. If it is woken and finds the lock taken
// again, it sleeps without asking. Two writers, of which one acquires twice,
// and two preemptions.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class SleepBehindSpin {
 public:
  void lock() {
    bool has_asked = false;
    for (int turns = 0;; ++turns) {
      int32_t seen = 0;
      if (word_.compare_exchange_strong(seen, kHeld)) return;
      if (seen < 0 || turns < 100) {
        P::Pause();
      } else if (has_asked && !kSound) {
        word_.wait(seen);
      } else if (word_.compare_exchange_strong(seen, kWakeMe)) {
        has_asked = true;
        word_.wait(kWakeMe);
      }
    }
  }
  void unlock() {
    if (word_.exchange(0) == kWakeMe) word_.notify_all();
  }
  void lock_shared() {
    for (;; P::Pause()) {
      int32_t seen = word_.load();
      if (seen <= 0 && word_.compare_exchange_strong(seen, seen - 1)) return;
    }
  }
  void unlock_shared() { word_.fetch_add(1); }

 private:
  static constexpr int32_t kHeld = 1, kWakeMe = 2;
  lwsim::Atomic<P, int32_t> word_{0};  // Or minus the readers.
};

}  // namespace cases
