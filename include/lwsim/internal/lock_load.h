#ifndef LWSIM_INTERNAL_LOCK_LOAD_H_
#define LWSIM_INTERNAL_LOCK_LOAD_H_

#include <chrono>
#include <cstdint>

#include "lwsim/internal/lock_traits.h"
#include "lwsim/internal/random.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

// So many out of so many, at random.
struct Share {
  // None and all need no random number.
  bool Draw(Random& random) const {
    return part == whole ||
           (part != 0 && (random.Next() >> 32) * whole >> 32 < part);
  }

  uint32_t part = 1;
  uint32_t whole = 1;
};

inline constexpr Share kAllWrites = {1, 1};
inline constexpr Share kNoWrites = {0, 1};

struct LockMix {
  Share writes = kAllWrites;
  std::chrono::nanoseconds hold{};
  std::chrono::nanoseconds think{};  // Between holds.
};

// Works for `mean`, give or take a half, or the threads would fall into step.
template <Platform P>
[[gnu::always_inline]] inline void Think(std::chrono::nanoseconds mean,
                                         Random& random) {
  if (mean.count() > 0) P::Work(mean / 2 + mean * random.Below(1024) / 1024);
}

// One acquisition, and the think time after it.
template <Platform P, class Lock>
[[gnu::always_inline]] inline void UseLock(Lock& lock, const LockMix& mix,
                                           Random& random) {
  const auto hold = [&] {
    if (mix.hold.count() > 0) P::Work(mix.hold);
  };
  if (mix.writes.Draw(random)) {
    lock.lock();
    hold();
    lock.unlock();
  } else {
    LockShared(lock);
    hold();
    UnlockShared(lock);
  }
  Think<P>(mix.think, random);
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_LOAD_H_
