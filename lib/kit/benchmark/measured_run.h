// A whole run of the workload as a case. A step is a transaction.

#ifndef LWSIM_LIB_KIT_BENCHMARK_MEASURED_RUN_H_
#define LWSIM_LIB_KIT_BENCHMARK_MEASURED_RUN_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kit/benchmark/harness.h"
#include "lwsim/result.h"

namespace lwsim::internal {

struct MeasuredRun {
  static absl::StatusOr<MeasuredRun> Make(const RunOptions& options);

  // With the counts of one lock, or else of them all.
  Outcome ToOutcome(std::string_view lock = {}) const;

  Result result;
  std::vector<uint64_t> transactions_by_client = {};
  uint64_t bytes_allocated = 0;
};

absl::StatusOr<Outcome> MeasureRun(RunOptions options, int clients);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_MEASURED_RUN_H_
