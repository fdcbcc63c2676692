// The subcommands. Each declares its own options; only main.cc knows the
// parser, which is slow to compile.

#ifndef LWSIM_LIB_CLI_COMMANDS_H_
#define LWSIM_LIB_CLI_COMMANDS_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace lwsim::internal {

// One subcommand's options, and where their values go. Numbers stay text, so
// that their errors read alike.
class Grammar {
 public:
  virtual ~Grammar() = default;

  virtual void Flag(const char* flags, bool& value, const char* help) = 0;
  // The last one given counts.
  virtual void Value(const char* flags, const char* type,
                     std::optional<std::string>& value, const char* help) = 0;
  // Values with commas between them. Those of a repeated flag are joined.
  virtual void List(const char* flags, const char* type,
                    std::optional<std::string>& value, const char* help) = 0;
  virtual void Values(const char* flags, const char* type,
                      std::vector<std::string>& values, const char* help) = 0;
  virtual void Operands(const char* name, std::vector<std::string>& values,
                        const char* help) = 0;
  // What follows the options in --help. It has an example.
  virtual void Footer(const char* text) = 0;
};

// Runs a subcommand once its options are parsed. It writes to standard output,
// and kInvalidArgument means bad input.
using Action = std::function<absl::Status()>;

template <class Arguments>
Action MakeAction(Grammar& grammar, void (*declare)(Grammar&, Arguments&),
                  absl::Status (*execute)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  declare(grammar, *arguments);
  return [arguments, execute] { return execute(*arguments); };
}

Action RunCommand(Grammar& grammar);
Action SweepCommand(Grammar& grammar);
Action ExplainCommand(Grammar& grammar);
Action PlanCommand(Grammar& grammar);
Action CheckCommand(Grammar& grammar);
Action BenchCommand(Grammar& grammar);
Action StatsCommand(Grammar& grammar);
Action CompareCommand(Grammar& grammar);
Action ReportCommand(Grammar& grammar);
Action ValidateCommand(Grammar& grammar);
Action CalibrateCommand(Grammar& grammar);
Action ListCommand(Grammar& grammar);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_COMMANDS_H_
