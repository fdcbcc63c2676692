#ifndef LWSIM_LIB_RUN_OPTIONS_H_
#define LWSIM_LIB_RUN_OPTIONS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/run_options.h"
#include "machine/machine.h"
#include "workload/workload.h"

namespace lwsim::internal {

inline constexpr int64_t kDefaultTransactions = 10;

struct ResolvedRun {
  Workload workload;
  // With names in their own spelling, every default, the text of every file,
  // and no setting that is not modelled.
  RunOptions config;
  std::optional<Machine> machine;  // With its fit and its size; none if native.
  std::vector<std::string> notes;
};

// Checks a user's options. Every failure is kInvalidArgument.
// A `machine` stands in for the one that `options.on` names.
absl::StatusOr<ResolvedRun> Resolve(
    const RunOptions& options, std::optional<Machine> machine = std::nullopt);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_OPTIONS_H_
