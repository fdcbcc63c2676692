#ifndef LWSIM_LIB_RUN_PARALLEL_H_
#define LWSIM_LIB_RUN_PARALLEL_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "base/reservation.h"
#include "native/host.h"

namespace lwsim::internal {

struct ParallelLimits {
  size_t jobs = static_cast<size_t>(HostCores());
  size_t bytes_each = size_t{512} << 20;  // Enough for a usual simulation.
};

// Calls job(0) to job(count - 1), started in that order, as many at once as the
// limits and the host's memory allow.
inline void InParallel(size_t count, const std::function<void(size_t)>& job,
                       ParallelLimits limits = {}) {
  const size_t workers =
      std::min({count, limits.jobs, AvailableMemory() / limits.bytes_each});
  std::atomic<size_t> next{0};
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) job(i);
  };
  std::vector<std::jthread> others;
  for (size_t i = 1; i < workers; ++i) others.emplace_back(work);
  work();
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_PARALLEL_H_
