// The options with which `stats` and `compare` read a server's log.

#ifndef LWSIM_LIB_CLI_LOG_ARGUMENTS_H_
#define LWSIM_LIB_CLI_LOG_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "logs/log_reader.h"

namespace lwsim::internal {

struct LogArguments {
  std::optional<std::string> server;
  std::vector<std::string> settings;
  std::vector<std::string> pgbench;
  std::vector<std::string> transactions;
  bool merge = false;
};

void DeclareLogArguments(Grammar& grammar, LogArguments& arguments);

absl::StatusOr<LogOptions> ToLogOptions(const LogArguments& arguments);

// The runs, with what pgbench's output in the same files says of them. Damaged
// lines are reported on standard error.
absl::StatusOr<std::vector<LogRun>> FinishReading(LogReader& reader);

// Applies --pgbench and --transactions.
absl::Status GiveTransactions(const LogArguments& arguments,
                              std::vector<LogRun>& runs);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_LOG_ARGUMENTS_H_
