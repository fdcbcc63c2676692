// Sleeping on a lock's own word. A bit in it says that someone may be asleep,
// so that an uncontended release makes no system call.

#ifndef LWSIM_INTERNAL_SLEEPER_BIT_H_
#define LWSIM_INTERNAL_SLEEPER_BIT_H_

#include <atomic>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim::internal {

inline constexpr uint32_t kSleeperBit = uint32_t{1} << 31;

// Sleeps unless the word is no longer `seen`, and returns its new value.
// Setting the bit by compare-and-swap closes the race with a release, which
// either changes the word first or finds the bit.
template <Platform P>
uint32_t SleepOn(Atomic<P, uint32_t>& word, uint32_t seen) {
  if ((seen & kSleeperBit) != 0 ||
      word.compare_exchange_strong(seen, seen | kSleeperBit,
                                   std::memory_order_relaxed)) {
    word.wait(seen | kSleeperBit, std::memory_order_relaxed);
  }
  // The acquire pairs with the lock's releases.
  return word.load(std::memory_order_acquire);
}

// For a release that saw the bit. Whoever must still wait sets it again.
template <Platform P>
[[gnu::noinline]] void WakeSleepers(Atomic<P, uint32_t>& word) {
  word.fetch_and(~kSleeperBit, std::memory_order_relaxed);
  word.notify_all();
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SLEEPER_BIT_H_
