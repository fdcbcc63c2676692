#ifndef LWSIM_LIB_CLI_RUN_ARGUMENTS_H_
#define LWSIM_LIB_CLI_RUN_ARGUMENTS_H_

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "lwsim/run_hooks.h"
#include "lwsim/run_options.h"
#include "platform/text.h"
#include "run/config_file.h"

namespace lwsim::internal {

// Numbers are still text, so that their errors read alike.
struct RunArguments {
  std::optional<std::string> clients;
  std::optional<std::string> scale;
  std::optional<std::string> seconds;
  std::optional<std::string> transactions;
  std::optional<std::string> rate;
  std::optional<std::string> random_seed;
  std::optional<std::string> progress;
  std::optional<std::string> protocol;
  std::optional<std::string> on;
  std::optional<std::string> cores;
  std::optional<std::string> fits;
  std::optional<std::string> server;
  std::optional<std::string> format;
  std::optional<std::string> log_prefix;
  std::optional<std::string> trace;
  std::optional<std::string> trace_start;
  std::optional<std::string> trace_length;
  std::vector<std::string> scripts;
  std::vector<std::string> configs;
  std::vector<std::string> settings;
  std::vector<std::string> locks;
  bool simple_update = false;
  bool select_only = false;
  bool unlogged_tables = false;
  bool log = false;
};

// Stores a T in `out` if there is any text.
template <class T, class Out>
absl::Status ReadNumber(const char* name,
                        const std::optional<std::string>& text, Out& out) {
  if (!text) return absl::OkStatus();
  T value{};
  if constexpr (std::is_integral_v<T>) {
    if (!absl::SimpleAtoi(*text, &value)) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " must be a whole number within its limits, not ",
                       Quoted(*text)));
    }
  } else if (!absl::SimpleAtod(*text, &value)) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " must be a number, not ", Quoted(*text)));
  }
  out = value;
  return absl::OkStatus();
}

enum Format : size_t { kText, kJson, kCsv, kLwlockStats };

absl::StatusOr<Format> ReadFormat(const RunArguments& arguments);

// The seconds between lines of progress, if any are asked for.
absl::StatusOr<std::optional<double>> ReadInterval(
    const RunArguments& arguments);

// How the names of logs of latencies begin, if any are asked for.
absl::StatusOr<std::optional<std::string>> ReadLogPrefix(
    const RunArguments& arguments);

// How much of a run with these options is over, from 0 to about 1.
double FractionDone(const RunOptions& options, const Progress& progress);

// One spelling for all the names of a lock in --lock.
std::string CanonicalLock(std::string_view name);

// Checks only the syntax, and the files of --config; Run checks the values. It
// says on standard error what comes of those files.
absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments);

// The same in silence, with those files already read. Null if there are none.
absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments,
                                        const ServerConfig* config);

void DeclareRun(Grammar& grammar, RunArguments& arguments);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_RUN_ARGUMENTS_H_
