// The subcommands, with their arguments already split. Only main.cc knows the
// parser, which is slow to compile.

#ifndef LWSIM_LIB_CLI_COMMANDS_H_
#define LWSIM_LIB_CLI_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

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
  std::vector<std::string> scripts;
  std::vector<std::string> settings;
  std::vector<std::string> locks;
  bool simple_update = false;
  bool select_only = false;
  bool unlogged_tables = false;
  bool log = false;
};

struct ValidateArguments {
  std::vector<std::string> cases;
  std::optional<std::string> fit;
  bool quick = false;
};

struct CalibrateArguments {
  std::optional<std::string> on;
  std::optional<std::string> output;
  bool host = false;
  bool quick = false;
};

// Each writes to standard output. kInvalidArgument means bad input.
absl::Status RunCommand(const RunArguments& arguments);
absl::Status ValidateCommand(const ValidateArguments& arguments);
absl::Status CalibrateCommand(const CalibrateArguments& arguments);
absl::Status ListCommand(const std::vector<std::string>& topics);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_COMMANDS_H_
