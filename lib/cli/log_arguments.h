// The options with which `stats`, `compare` and `report` read a server's files.

#ifndef LWSIM_LIB_CLI_LOG_ARGUMENTS_H_
#define LWSIM_LIB_CLI_LOG_ARGUMENTS_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "formats/csv.h"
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

// Calls `read` for each file, and each file of an archive. One that is named
// twice is read once.
using InputSink =
    std::function<absl::Status(const std::string& path, LineReader&)>;
absl::Status ForEachInput(const std::vector<std::string>& paths,
                          const InputSink& read);

// The runs, with what pgbench's output in the same files says of them. What was
// left out is reported on standard error.
absl::StatusOr<std::vector<LogRun>> FinishReading(LogReader& reader,
                                                  bool may_be_none = false);

// Applies --pgbench and --transactions.
absl::Status GiveTransactions(const LogArguments& arguments,
                              std::vector<LogRun>& runs);

// The rows that a CSV has by default. Says on standard error if they leave wait
// samples out.
CsvRows ChooseCsvRows(const std::vector<Result>& results);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_LOG_ARGUMENTS_H_
