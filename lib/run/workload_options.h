// The options that say what a run does: its scripts, schema and variables.

#ifndef LWSIM_LIB_RUN_WORKLOAD_OPTIONS_H_
#define LWSIM_LIB_RUN_WORKLOAD_OPTIONS_H_

#include <string>

#include "absl/status/statusor.h"
#include "run/options.h"

namespace lwsim::internal {

// Its whole name. As in pgbench, any unambiguous prefix names a script.
absl::StatusOr<std::string> FindBuiltInScript(const std::string& name);

// Reads the files, leaves their texts in the config, and gives the workload its
// program. The protocol and the settings must be resolved already.
absl::Status ResolveWorkload(ResolvedRun& run);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_WORKLOAD_OPTIONS_H_
