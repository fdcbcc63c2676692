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
#include "base/text.h"
#include "cli/commands.h"
#include "config/config_file.h"
#include "config/option_table.h"
#include "lwsim/run_hooks.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

// What was given for one RunOption, in the member that suits it.
struct OptionText {
  bool flag = false;
  std::optional<std::string> value;
  std::vector<std::string> values;
};

// Numbers are still text, so that their errors read alike.
struct RunArguments {
  OptionText& operator[](RunOption::Member member) {
    return options[IndexOfOption(member)];
  }
  const OptionText& operator[](RunOption::Member member) const {
    return options[IndexOfOption(member)];
  }

  std::array<OptionText, kRunOptions.size()> options;
  // The rest belong to the command, and not to the run.
  std::optional<std::string> progress;
  std::optional<std::string> format;
  std::optional<std::string> log_prefix;
  std::optional<std::string> trace;
  std::optional<std::string> trace_start;
  std::optional<std::string> trace_length;
  std::vector<std::string> configs;
  bool simple_update = false;
  bool select_only = false;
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

// For an option of NAME=VALUE: one spelling for all the ways to write a name.
std::string CanonicalName(const RunOption& option, std::string_view name);

// Checks only the syntax, and the files of --config; Run checks the values. It
// says on standard error what comes of those files.
absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments);

// The same in silence, with those files already read. Null if there are none.
absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments,
                                        const ServerConfig* config);

// The rows of kRunOptions, with -N and -S. For a sweep, values are lists.
void DeclareRunOptions(Grammar& grammar, RunArguments& arguments,
                       bool are_lists);

void DeclareRun(Grammar& grammar, RunArguments& arguments);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_RUN_ARGUMENTS_H_
