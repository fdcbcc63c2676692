// How PostgreSQL waits for a spinlock (s_lock.c, July 2011).
//
// Spinning pays if the holder is running on another CPU, and is pure waste if
// the holder has been preempted, perhaps by the spinner. A waiter cannot tell
// which, so it spins for a while and then sleeps, and each thread learns how
// long a while should be:
//
//  1. After spins_per_delay failed tries, sleep. The first sleep is 1 ms, each
//     next one is 1 to 2 times as long, and past a second it is 1 ms again.
//  2. Success without a sleep adds 100 to spins_per_delay, up to 1,000.
//     Success after a sleep takes 1 off, down to 10.
//  3. After 1,000 sleeps, about two minutes, the lock is declared stuck.
//
// A SpinPolicy gives the other ways that were tried.

#ifndef LWSIM_LOCKS_SPIN_DELAY_H_
#define LWSIM_LOCKS_SPIN_DELAY_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "lwsim/locks/spin_policy.h"
#include "lwsim/platform.h"

namespace lwsim {

// One contended acquisition:
//
//   lwsim::SpinDelay<P> delay;
//   while (!TryIt()) delay.Wait();
//   delay.Finish();
template <Platform P, class Policy = SpinPolicy<>>
class SpinDelay {
 public:
  // perform_spin_delay. Call after each failed try.
  void Wait() {
    P::Pause();
    if (++spins_ < SpinsBeforeRest()) return;
    spins_ = 0;
    ++sleeps_;
    if constexpr (Policy::kRest == SpinRest::kYield) return P::Yield();
    if (sleeps_ > kMaxSleeps)
      P::Fail("stuck spinlock: still held after a minute or more of sleeps");
    if constexpr (!kAdapts) return P::Sleep(std::chrono::milliseconds(10));
    P::Sleep(std::chrono::milliseconds(sleep_ms_));
    // A random fraction of the last sleep, rounded to whole milliseconds.
    const uint64_t fraction = P::Random() >> 32;
    sleep_ms_ += static_cast<uint32_t>(
        (sleep_ms_ * fraction + (uint64_t{1} << 31)) >> 32);
    if (sleep_ms_ > kMaxSleepMs) sleep_ms_ = kMinSleepMs;
  }

  // As Wait, for a loop whose try is a load of `word` that finds `bit` clear.
  // A simulator makes the next tries itself, which is quicker and gives the
  // same result. Returns true if one of them has succeeded.
  template <class Word, class T>
  bool WaitForClear([[maybe_unused]] const Word& word, [[maybe_unused]] T bit) {
    if constexpr (requires { word.SpinOnLoad(bit, 0, spins_); }) {
      if (word.SpinOnLoad(bit, SpinsBeforeRest() - spins_ - 1, spins_))
        return true;
    }
    Wait();
    return false;
  }
  // Likewise, if the try is an exchange(1) that returns 0, and not 1.
  template <class Word>
  bool WaitToSet([[maybe_unused]] Word& word) {
    if constexpr (requires { word.SpinOnExchange(0, spins_); }) {
      if (word.SpinOnExchange(SpinsBeforeRest() - spins_ - 1, spins_))
        return true;
    }
    Wait();
    return false;
  }

  // finish_spin_delay. Call once the lock is held.
  void Finish() {
    budget_.spins_per_delay =
        std::clamp(budget_.spins_per_delay + (sleeps_ == 0 ? 100 : -1),
                   kMinSpins, kMaxSpins);
  }

  // What the calling thread has learned so far.
  static int SpinsPerDelay() {
    return P::template Local<Budget>().spins_per_delay;
  }

 private:
  static constexpr bool kAdapts = Policy::kSpins == 0;
  static constexpr int kMinSpins = 10;
  static constexpr int kMaxSpins = 1000;
  static constexpr int kMaxSleeps = kAdapts ? 1000 : 6000;
  static constexpr uint32_t kMinSleepMs = 1;
  static constexpr uint32_t kMaxSleepMs = 1000;

  struct Budget {
    int spins_per_delay = 100;
  };

  int SpinsBeforeRest() const {
    return kAdapts ? budget_.spins_per_delay : Policy::kSpins;
  }

  Budget& budget_ = P::template Local<Budget>();
  int spins_ = 0;
  int sleeps_ = 0;
  uint32_t sleep_ms_ = kMinSleepMs;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_DELAY_H_
