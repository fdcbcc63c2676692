#ifndef LWSIM_LIB_RUN_RUN_RESOLVED_H_
#define LWSIM_LIB_RUN_RUN_RESOLVED_H_

#include "absl/status/statusor.h"
#include "lwsim/run.h"
#include "run/options.h"

namespace lwsim::internal {

// Run, after Resolve.
absl::StatusOr<Result> RunResolved(const ResolvedRun& run,
                                   const RunHooks& hooks);

// Run, but an interrupted one is kCancelled. See Resolve for `machine`.
absl::StatusOr<Result> RunWhole(const RunOptions& options,
                                const RunHooks& hooks,
                                std::optional<Machine> machine = std::nullopt);

// The memory that the tables and buffers of a run take after so many
// transactions. It follows the pages that they visit.
size_t BytesNeeded(const Workload& workload, double transactions);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_RUN_RESOLVED_H_
