// Parses the command line, and hands it to a subcommand.

#include <CLI/CLI.hpp>
#include <map>
#include <new>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pgbench_words.h"
#include "cli/terminal.h"
#include "locks/designs.h"
#include "lwsim/cli.h"
#include "report/text/text_table.h"
#include "unmodified/designs.h"

namespace lwsim {
namespace internal {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(Grammar&);
  bool takes_pgbench_options = false;
};

// clang-format off
constexpr Command kCommands[] = {
    {"run", "Run a pgbench workload and print its lock counts", RunCommand, true},
    {"sweep", "Run every combination of lists of values", SweepCommand, true},
    {"explain", "Say what limits a workload, and what a remedy would gain", ExplainCommand, true},
    {"plan", "Print what each statement of a workload scans and locks", PlanCommand, true},
    {"check", "Search a lock's own source for races and lost wake-ups", CheckCommand},
    {"bench", "Measure and simulate a lock's own source, beside our designs", BenchCommand},
    {"stats", "Sum the LWLOCK_STATS lines of a server's log", StatsCommand},
    {"compare", "Set two results side by side, lock by lock", CompareCommand},
    {"report", "Plot results in one HTML file", ReportCommand},
    {"validate", "Rerun recorded cases, and print recorded, ours and error", ValidateCommand},
    {"calibrate", "Measure this machine, or fit one to curves of tps", CalibrateCommand},
    {"list", "Show the servers, machines, settings, figures, locks, designs and cases", ListCommand}};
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
  void List(const char* flags, const char* type,
            std::optional<std::string>& value, const char* help) override {
    const auto join = [&value](const std::vector<std::string>& lists) {
      value = absl::StrJoin(lists, ",");
    };
    command_.add_option_function<std::vector<std::string>>(flags, join, help)
        ->type_name(type)
        ->allow_extra_args(false);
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
absl::StatusOr<const Command*> FindCommand(std::string_view word) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (word == command.name) return &command;
    names.emplace_back(command.name);
  }
  names.emplace_back("help");
  return absl::InvalidArgumentError(
      absl::StrCat("unknown command ", Quoted(word), DidYouMean(word, names),
                   " `lwsim help` shows them all"));
}

std::vector<OwnOption> OptionsOf(const CLI::App& command) {
  std::vector<OwnOption> options;
  for (const CLI::Option* option : command.get_options()) {
    const std::vector<std::string>& letters = option->get_snames();
    for (const std::string& name : option->get_lnames()) {
      options.push_back({letters.empty() ? '\0' : letters.front().front(), name,
                         option->get_items_expected_max() > 0});
    }
  }
  return options;
}

// `lwsim help run` is `lwsim run --help`.
void RespellHelp(std::vector<std::string>& words) {
  if (words.front() != "help") return;
  if (words.size() == 1 || words[1] == "help") {
    words = {"--help"};
  } else {
    words = {words[1], "--help"};
  }
}

absl::Status Execute(CLI::App& app, std::vector<std::string> words,
                     const std::map<const CLI::App*, Action>& actions) {
  RespellHelp(words);
  PgbenchWords pgbench;
  if (!words.front().starts_with('-')) {
    LWSIM_ASSIGN_OR_RETURN(const Command* command, FindCommand(words.front()));
    if (command->takes_pgbench_options) {
      LWSIM_RETURN_IF_ERROR(SortPgbenchWords(
          std::span(words).subspan(1),
          OptionsOf(*app.get_subcommand(words.front())), pgbench));
      if (!pgbench.answer.empty()) return Print(pgbench.answer);
      words.resize(1);
      words.insert(words.end(), pgbench.own.begin(), pgbench.own.end());
    }
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));  // As it wants them.
  } catch (const CLI::Success& help) {
    app.exit(help);
    return absl::OkStatus();
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(std::string(error.what()) +
                                      "; --help shows the options");
  }
  if (const std::string note = pgbench.Note(); !note.empty())
    absl::FPrintF(stderr, "%s", Wrapped("Note: ", note));

  const SignalScope signals;
  return actions.at(app.get_subcommands().front())();
}

}  // namespace
}  // namespace internal

int Main(int argc, const char* const* argv) {
  CLI::App app("PostgreSQL's hot locks, measured and simulated in-process",
               "lwsim");
  internal::SetDesignLoader(internal::unmodified::LoadDesign);
  app.set_version_flag("--version", "lwsim " LWSIM_VERSION);
  app.require_subcommand(1);
  app.footer("`lwsim help COMMAND` shows a command's options.");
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
  try {
    return internal::ExitStatus(
        internal::Execute(app, {argv + 1, argv + argc}, actions));
  } catch (const std::bad_alloc&) {
    std::fputs("lwsim: out of memory or address space\n", stderr);
    return internal::kFailed;
  }
}

}  // namespace lwsim
