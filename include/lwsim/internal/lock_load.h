#ifndef LWSIM_INTERNAL_LOCK_LOAD_H_
#define LWSIM_INTERNAL_LOCK_LOAD_H_

#include <chrono>
#include <cstdint>

#include "lwsim/internal/lock_traits.h"
#include "lwsim/internal/random.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

struct LockMix {
  uint32_t write_one_in = 1;  // At random. 0: never.
  std::chrono::nanoseconds hold{};
  // Between holds, give or take a half, or the threads would fall into step.
  std::chrono::nanoseconds think{};
};

// One acquisition, and the think time after it.
template <Platform P, class Lock>
[[gnu::always_inline]] inline void UseLock(Lock& lock, const LockMix& mix,
                                           Random& random) {
  const auto hold = [&] {
    if (mix.hold.count() > 0) P::Work(mix.hold);
  };
  if (mix.write_one_in == 1 ||
      (mix.write_one_in != 0 &&
       (random.Next() >> 32) * mix.write_one_in >> 32 == 0)) {
    lock.lock();
    hold();
    lock.unlock();
  } else {
    LockShared(lock);
    hold();
    UnlockShared(lock);
  }
  if (mix.think.count() > 0) {
    P::Work(mix.think / 2 + mix.think * random.Below(1024) / 1024);
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_LOAD_H_
