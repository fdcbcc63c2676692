// Parses the command line, and hands it to a subcommand.

#include <CLI/CLI.hpp>
#include <map>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "lwsim/cli.h"
#include "platform/text.h"

namespace lwsim {
namespace internal {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(Grammar&);
};

// clang-format off
constexpr Command kCommands[] = {
    {"run", "Run a pgbench workload and print its lock counts", RunCommand},
    {"sweep", "Run every combination of lists of values", SweepCommand},
    {"stats", "Sum the LWLOCK_STATS lines of a server's log", StatsCommand},
    {"compare", "Set two results side by side, lock by lock", CompareCommand},
    {"report", "Plot results in one HTML file", ReportCommand},
    {"validate", "Rerun recorded cases, and print recorded, ours and error", ValidateCommand},
    {"calibrate", "Measure this machine, or fit a machine to Haas 2011", CalibrateCommand},
    {"list", "Show the servers, machines, settings, locks, designs and cases", ListCommand}};
// clang-format on

class ParserGrammar final : public Grammar {
 public:
  explicit ParserGrammar(CLI::App& command) : command_(command) {}

  void Flag(const char* flags, bool& value, const char* help) override {
    command_.add_flag(flags, value, help);
  }
  void Value(const char* flags, const char* type,
             std::optional<std::string>& value, const char* help) override {
    command_
        .add_option_function<std::string>(
            flags, [&value](const std::string& text) { value = text; }, help)
        ->type_name(type)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
  void Values(const char* flags, const char* type,
              std::vector<std::string>& values, const char* help) override {
    command_.add_option(flags, values, help)
        ->type_name(type)
        ->allow_extra_args(false);
  }
  void Operands(const char* name, std::vector<std::string>& values,
                const char* help) override {
    command_.add_option(name, values, help);
  }
  void Footer(const char* text) override { command_.footer(text); }

 private:
  CLI::App& command_;
};

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  absl::FPrintF(stderr, "lwsim: %s\n", status.message());
  return absl::IsInvalidArgument(status) ? kBadInput : kFailed;
}

// The parser would say only that a subcommand is required.
absl::Status CheckSubcommand(CLI::App& app, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  if (word.starts_with('-')) return absl::OkStatus();
  return FindName("command", word, names).status();
}

}  // namespace
}  // namespace internal

int Main(int argc, const char* const* argv) {
  CLI::App app("PostgreSQL's hot locks, measured and simulated in-process",
               "lwsim");
  app.set_version_flag("--version", "lwsim " LWSIM_VERSION);
  app.require_subcommand(1);
  std::map<const CLI::App*, internal::Action> actions;
  for (const internal::Command& command : internal::kCommands) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    internal::ParserGrammar grammar(*parser);
    actions[parser] = command.declare(grammar);
  }

  if (argc < 2) {
    absl::FPrintF(stderr, "%s", app.help());
    return internal::kBadInput;
  }
  if (const absl::Status known = internal::CheckSubcommand(app, argv[1]);
      !known.ok()) {
    return internal::ExitStatus(known);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return internal::ExitStatus(absl::InvalidArgumentError(
        std::string(error.what()) + "; --help shows the options"));
  }

  const internal::SignalScope signals;
  return internal::ExitStatus(actions[app.get_subcommands().front()]());
}

}  // namespace lwsim
