#ifndef LWSIM_RUN_H_
#define LWSIM_RUN_H_

#include "absl/status/statusor.h"
#include "lwsim/result.h"
#include "lwsim/run_hooks.h"
#include "lwsim/run_options.h"

namespace lwsim {

// Loads pgbench's tables into a fresh server, runs the workload, and checks
// what it left. Several runs may share a process.
//
// Fails with kInvalidArgument, before any work, for bad options; with
// kResourceExhausted if memory, threads or XIDs run out; with kAborted if a
// hook throws; and with kInternal if a self-check fails.
absl::StatusOr<Result> Run(const RunOptions& options,
                           const RunHooks& hooks = {});

}  // namespace lwsim

#endif  // LWSIM_RUN_H_
