// One lock under one mix of holds, on real threads or on a simulated machine.

#ifndef LWSIM_LIB_STUDIES_BENCH_LOCK_BENCH_H_
#define LWSIM_LIB_STUDIES_BENCH_LOCK_BENCH_H_

#include <chrono>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lwsim/internal/lock_load.h"
#include "lwsim/internal/lock_ops.h"

namespace lwsim::internal {

struct BenchPoint {
  std::string on;  // "native", or a machine.
  int threads = 1;
  LockMix mix;
  std::chrono::nanoseconds length{};
};

struct BenchFigures {
  double per_second = 0;
  double fairness = 0;  // Jain's index.
  // By LockMode. Empty if nobody asked for that mode.
  std::array<std::optional<std::chrono::nanoseconds>, 2> worst_wait;
};

// `lock` must be for the point's platform. It fails if two holds overlap.
absl::StatusOr<BenchFigures> BenchLock(const LockOps& lock,
                                       const BenchPoint& point);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_BENCH_LOCK_BENCH_H_
