// What comes of `--lock`.

#ifndef LWSIM_RUN_LOCK_OPTIONS_H_
#define LWSIM_RUN_LOCK_OPTIONS_H_

#include <string>

#include "absl/status/status.h"
#include "run/options.h"

namespace lwsim::internal {

// Fills in the workload's locks. Requires that the settings are resolved.
absl::Status ResolveLocks(ResolvedRun& run);

// Why the design cannot be this lock in that run, or "" if it can.
std::string Unfitness(const ResolvedRun& run, const LockKind& kind,
                      const LockDesign& design);

}  // namespace lwsim::internal

#endif  // LWSIM_RUN_LOCK_OPTIONS_H_
