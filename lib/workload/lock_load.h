#ifndef LWSIM_LIB_WORKLOAD_LOCK_LOAD_H_
#define LWSIM_LIB_WORKLOAD_LOCK_LOAD_H_

#include <chrono>
#include <cstdint>

#include "lwsim/internal/lock_traits.h"
#include "lwsim/internal/random.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

struct LockMix {
  uint32_t write_one_in = 1;  // At random. 0: never.
  std::chrono::nanoseconds hold{};
  std::chrono::nanoseconds think{};  // Between holds.
};

// One acquisition, and the think time after it.
template <Platform P, class Lock>
[[gnu::always_inline]] inline void UseLock(Lock& lock, const LockMix& mix, Random& random) {
  const auto work = [](std::chrono::nanoseconds time) {
    if (time.count() > 0) P::Work(time);
  };
  if (mix.write_one_in == 1 ||
      (mix.write_one_in != 0 && (random.Next() >> 32) * mix.write_one_in >> 32 == 0)) {
    lock.lock();
    work(mix.hold);
    lock.unlock();
  } else {
    LockShared(lock);
    work(mix.hold);
    UnlockShared(lock);
  }
  work(mix.think);
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_LOCK_LOAD_H_
