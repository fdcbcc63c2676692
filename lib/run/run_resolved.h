#ifndef LWSIM_LIB_RUN_RUN_RESOLVED_H_
#define LWSIM_LIB_RUN_RUN_RESOLVED_H_

#include "absl/status/statusor.h"
#include "lwsim/run.h"
#include "run/options.h"

namespace lwsim::internal {

// Run, after Resolve.
absl::StatusOr<Result> RunResolved(const ResolvedRun& run, const RunHooks& hooks);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_RUN_RESOLVED_H_
