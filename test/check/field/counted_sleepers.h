// Readers and writers. A writer that finds another counts itself in the lock's
// word, and sleeps as on a futex. A release clears the count, and wakes as many
// as it found. Fault: a writer that was counted before an earlier release may
// fall asleep later, on the same value as a newcomer. Two then sleep under a
// count of one. Three writers, three preemptions.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class CountedSleepers {
 public:
  void lock() {
    for (;;) {
      uint32_t seen = word_.load();
      if (seen == 0) {
        if (word_.compare_exchange_strong(seen, kWriter)) return;
      } else if ((seen & kWriter) == 0) {
        P::Pause();
      } else if (word_.compare_exchange_strong(seen, seen + kSleeper)) {
        SleepIf(seen + kSleeper);
      }
    }
  }
  void unlock() {
    const uint32_t sleepers = word_.exchange(0) / kSleeper;
    if (sleepers != 0) Wake(/*all=*/kSound || sleepers > 1);
  }
  void lock_shared() {
    for (;; P::Pause()) {
      uint32_t seen = word_.load();
      if ((seen & kWriter) == 0 &&
          word_.compare_exchange_strong(seen, seen + kReader))
        return;
    }
  }
  void unlock_shared() { word_.fetch_sub(kReader); }

 private:
  // The futex. Unlike Atomic::wait, it returns at a wake-up whatever the value
  // is by then.
  void SleepIf(uint32_t expected) {
    const int me = P::ThreadIndex() % 16;  // Enough for the checker.
    while (guard_.exchange(true)) P::Pause();
    const bool sleeps = word_.load() == expected;
    if (sleeps) asleep_.set(asleep_.get() | 1u << me);
    guard_.store(false);
    if (sleeps) beds_[me].Wait();
  }
  void Wake(bool all) {
    while (guard_.exchange(true)) P::Pause();
    const uint32_t woken = all ? asleep_.get() : asleep_.get() & -asleep_.get();
    asleep_.set(asleep_.get() - woken);
    guard_.store(false);
    for (int thread = 0; thread < 16; ++thread) {
      if ((woken >> thread & 1) != 0) beds_[thread].Post();
    }
  }

  static constexpr uint32_t kWriter = 1, kReader = 2, kSleeper = 1 << 16;
  lwsim::Atomic<P, uint32_t> word_{0};
  lwsim::Atomic<P, bool> guard_{false};
  lwsim::Plain<P, uint32_t> asleep_;
  typename P::Semaphore beds_[16];
};

}  // namespace cases
