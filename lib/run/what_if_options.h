#ifndef LWSIM_LIB_RUN_WHAT_IF_OPTIONS_H_
#define LWSIM_LIB_RUN_WHAT_IF_OPTIONS_H_

#include "absl/status/status.h"
#include "run/options.h"

namespace lwsim::internal {

// Reads --what-if into the workload, and respells it in the config. The machine
// and the program must be resolved already.
absl::Status ResolveWhatIfs(ResolvedRun& run);

// The workload with its what-ifs put into its locks and its devices.
Workload WithWhatIfsApplied(Workload workload);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_WHAT_IF_OPTIONS_H_
