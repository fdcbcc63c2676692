// Brandenburg and Anderson's phase-fair ticket lock, with sleeping. Readers and
// writers alternate, and writers go in order: a reader waits for at most one
// writer. Like any lock that picks its next holder, it stalls when that thread
// has no core.
//
// A reader that waited only for "no writer" could miss the gap between two. So
// writers leave alternate marks, and a reader waits for the mark to change.

#ifndef LWSIM_LOCKS_PHASE_FAIR_LOCK_H_
#define LWSIM_LOCKS_PHASE_FAIR_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim {

// Each release pairs with the acquire in Await on the same word.
template <Platform P>
class PhaseFairLock {
 public:
  static constexpr bool kIsFair = true;

  void lock() {
    const uint32_t ticket = writers_in_.fetch_add(1, std::memory_order_relaxed);
    Await(writers_out_, [ticket](uint32_t out) { return out == ticket; });
    const uint32_t readers = readers_in_.fetch_add(kPresent | (ticket & 1),
                                                   std::memory_order_relaxed);
    Await(readers_out_, [readers](uint32_t out) { return out == readers; });
  }
  void unlock() {
    readers_in_.fetch_and(~kMark, std::memory_order_release);
    readers_in_.notify_all();
    writers_out_.fetch_add(1, std::memory_order_release);
    writers_out_.notify_all();
  }

  void lock_shared() {
    const uint32_t mark =
        readers_in_.fetch_add(kReader, std::memory_order_acquire) & kMark;
    if (mark != 0)
      Await(readers_in_, [mark](uint32_t in) { return (in & kMark) != mark; });
  }
  void unlock_shared() {
    readers_out_.fetch_add(kReader, std::memory_order_release);
    readers_out_.notify_one();
  }

 private:
  static constexpr uint32_t kPresent = 2;
  static constexpr uint32_t kMark = 3;
  static constexpr uint32_t kReader = 4;
  static constexpr int kSpins = 100;

  template <class Condition>
  static void Await(const Atomic<P, uint32_t>& word, Condition is_met) {
    int spins = 0;
    for (uint32_t seen; !is_met(seen = word.load(std::memory_order_acquire));
         ++spins) {
      spins < kSpins ? P::Pause() : word.wait(seen, std::memory_order_relaxed);
    }
  }

  Atomic<P, uint32_t> readers_in_{0};
  Atomic<P, uint32_t> readers_out_{0};
  Atomic<P, uint32_t> writers_in_{0};
  Atomic<P, uint32_t> writers_out_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_PHASE_FAIR_LOCK_H_
