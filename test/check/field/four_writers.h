// Readers and writers. Sleeping writers count themselves in the lock's word, up
// to "many". A release broadcasts to a lone sleeper and to many, and wakes
// exactly two if it finds two. Fault: a third may be asleep under a count of
// two. It cannot happen with fewer than four writers.
#pragma once
#include <lwsim/platform.h>

#include <algorithm>

namespace cases {

template <class P, bool kSound>
class FourWriters {
 public:
  void lock() {
    for (int32_t seen = 0; !word_.compare_exchange_strong(seen, 1); seen = 0) {
      if (seen < 0) {
        P::Pause();
      } else if (const int32_t counted = std::min(seen + 1, kMany);
                 word_.compare_exchange_strong(seen, counted)) {
        word_.wait(counted);
      }
    }
  }
  void unlock() {
    const int32_t sleepers = word_.exchange(0) - 1;
    if (sleepers == 2 && !kSound) {
      word_.notify_one();
      word_.notify_one();
    } else if (sleepers != 0) {
      word_.notify_all();
    }
  }
  void lock_shared() {
    for (;; P::Pause()) {
      int32_t seen = word_.load();
      if (seen <= 0 && word_.compare_exchange_strong(seen, seen - 1)) return;
    }
  }
  void unlock_shared() { word_.fetch_add(1); }

 private:
  static constexpr int32_t kMany = 4;
  lwsim::Atomic<P, int32_t> word_{
      0};  // Minus the readers; or 1 for a writer, plus the sleepers.
};

}  // namespace cases
