#ifndef LWSIM_LIB_CLI_SWEEP_ARGUMENTS_H_
#define LWSIM_LIB_CLI_SWEEP_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/run_arguments.h"

namespace lwsim::internal {

// Those of a run, in which a value may be a list.
struct SweepArguments : RunArguments {
  std::optional<std::string> tables;
  std::optional<std::string> seeds;
  std::optional<std::string> output;
  std::optional<std::string> jobs;
  bool print_commands = false;
};

// Every combination of the lists. Seeds change fastest, then fits, then
// clients. Checks only the syntax, and the number of points.
absl::StatusOr<std::vector<RunOptions>> ExpandLists(SweepArguments arguments);

void DeclareSweep(Grammar& grammar, SweepArguments& arguments);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_SWEEP_ARGUMENTS_H_
