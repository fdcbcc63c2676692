// --one-client-tps: the statement_cost at which one client makes that rate.

#ifndef LWSIM_LIB_RUN_ONE_CLIENT_H_
#define LWSIM_LIB_RUN_ONE_CLIENT_H_

#include "absl/status/statusor.h"
#include "lwsim/run_hooks.h"
#include "run/options.h"

namespace lwsim::internal {

// Returns the run with that cost, which pilot runs find: the same run with one
// client, and with no rate and no what-if. Requires the option. Only the hook
// for progress is used, and kCancelled means that it asked to stop.
absl::StatusOr<ResolvedRun> WithOneClientCost(ResolvedRun run,
                                              const RunHooks& hooks);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_ONE_CLIENT_H_
