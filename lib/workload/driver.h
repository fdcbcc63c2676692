#ifndef LWSIM_LIB_WORKLOAD_DRIVER_H_
#define LWSIM_LIB_WORKLOAD_DRIVER_H_

#include "absl/status/statusor.h"
#include "lwsim/platform.h"
#include "lwsim/result.h"
#include "lwsim/run_hooks.h"
#include "workload/workload.h"

namespace lwsim::internal {

// Loads the tables, runs the clients and the background processes, and checks
// the outcome. Fills in what was measured: not `source`, `config` or `cores`.
// `on_start` is called as the measured part begins.
template <Platform P>
absl::StatusOr<Result> RunWorkload(const Workload& workload,
                                   const RunHooks& hooks,
                                   void (*on_start)() = nullptr);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_DRIVER_H_
