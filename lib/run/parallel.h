#ifndef LWSIM_LIB_RUN_PARALLEL_H_
#define LWSIM_LIB_RUN_PARALLEL_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "native/host.h"
#include "platform/reservation.h"

namespace lwsim::internal {

// Calls job(0) to job(count - 1), started in that order, on as many of the
// host's cores as there is memory for a simulation on each.
inline void InParallel(size_t count, const std::function<void(size_t)>& job) {
  constexpr size_t kBytesEach = size_t{512} << 20;
  const size_t workers = std::min({count, static_cast<size_t>(HostCores()),
                                   AvailableMemory() / kBytesEach});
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
