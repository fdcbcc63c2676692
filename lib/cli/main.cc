// The command line's grammar and help.

#include <CLI/CLI.hpp>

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

void AddValue(CLI::App& command, const char* flags, const char* type,
              std::optional<std::string>& value, const char* help) {
  command
      .add_option_function<std::string>(
          flags, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void AddValues(CLI::App& command, const char* flags, const char* type,
               std::vector<std::string>& values, const char* help) {
  command.add_option(flags, values, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

CLI::App* AddRun(CLI::App& app, RunArguments& arguments) {
  CLI::App& run = *app.add_subcommand(
      "run", "Run a pgbench workload and print its lock counts");
  run.footer(
      "Example:\n  lwsim run -c 32 -T 60 --unlogged-tables "
      "--set wal_writer_delay=20ms");
  // clang-format off
  AddValue(run, "-c,--client", "N", arguments.clients, "Clients, up to 4096 [1]");
  AddValue(run, "-s,--scale", "N", arguments.scale, "Scale, up to 10000 [100]");
  AddValue(run, "-T,--time", "SECONDS", arguments.seconds, "Length of the run");
  AddValue(run, "-t,--transactions", "N", arguments.transactions, "Transactions for each client [10]");
  AddValues(run, "-b,--builtin", "NAME[@W]", arguments.scripts, "tpcb-like, simple-update or select-only");
  run.add_flag("-N,--skip-some-updates", arguments.simple_update, "The same as -b simple-update");
  run.add_flag("-S,--select-only", arguments.select_only, "The same as -b select-only");
  AddValue(run, "-M,--protocol", "MODE", arguments.protocol, "simple, extended or prepared [simple]");
  AddValue(run, "-R,--rate", "TPS", arguments.rate, "Start transactions at this mean rate");
  AddValue(run, "-P,--progress", "SECONDS", arguments.progress, "Print progress this often");
  run.add_flag("-l,--log", arguments.log, "Write pgbench's log of latencies");
  AddValue(run, "--log-prefix", "PREFIX", arguments.log_prefix, "Of that log's name [pgbench_log]");
  run.add_flag("--unlogged-tables", arguments.unlogged_tables, "Log no changes to the tables");
  AddValue(run, "--random-seed", "SEED", arguments.random_seed, "A number, time or rand [1]");
  AddValue(run, "--on", "MACHINE", arguments.on, "native, a machine or a machine's file [native]");
  AddValue(run, "--cores", "N", arguments.cores, "Resize the machine, up to 1024");
  AddValue(run, "--fits", "N|all", arguments.fits, "One of the machine's fits, or the range over all [1]");
  AddValue(run, "--server", "NAME", arguments.server, "The PostgreSQL version [pg2011]");
  AddValues(run, "--set", "NAME=VALUE", arguments.settings, "A setting; see `lwsim list settings`");
  AddValues(run, "--lock", "LOCK=DESIGN", arguments.locks, "Another design for one lock, or for all");
  AddValue(run, "--format", "FORMAT", arguments.format, "text, json or lwlock-stats [text]");
  // clang-format on
  return &run;
}

CLI::App* AddValidate(CLI::App& app, ValidateArguments& arguments) {
  CLI::App* validate = app.add_subcommand(
      "validate", "Rerun recorded cases, and print recorded, ours and error");
  validate->footer(
      "All the cases take about 30 minutes, and want an idle machine. The "
      "exit\n"
      "status is 1 only for a miss that does not depend on timing.\n\n"
      "Example:\n  lwsim validate pg2011-p-c8-N");
  validate->add_option("cases", arguments.cases,
                       "Suites or cases; see `lwsim list cases` [all]");
  validate->add_flag("--quick", arguments.quick,
                     "Short runs, and only what those can decide");
  AddValue(*validate, "--fits", "N", arguments.fit,
           "Which fit of opteron-32 [1]");
  return validate;
}

CLI::App* AddCalibrate(CLI::App& app, CalibrateArguments& arguments) {
  CLI::App* calibrate = app.add_subcommand(
      "calibrate", "Measure this machine, or fit a machine to Haas 2011");
  calibrate->footer(
      "Measuring takes seconds. Fitting takes about an hour of CPU time.\n\n"
      "Example:\n  lwsim calibrate --host -o mine.json");
  calibrate->add_flag("--host", arguments.host, "Measure this machine");
  AddValue(*calibrate, "--on", "MACHINE", arguments.on,
           "The machine to fit [opteron-32]");
  calibrate->add_flag("--quick", arguments.quick,
                      "Search briefly, and confirm nothing");
  AddValue(*calibrate, "-o,--output", "FILE", arguments.output,
           "The file to write, or - [host.json or fitted.json]");
  return calibrate;
}

CLI::App* AddList(CLI::App& app, std::vector<std::string>& topics) {
  CLI::App* list = app.add_subcommand(
      "list", "Show the servers, machines, settings, locks, designs and cases");
  list->footer("Example:\n  lwsim list settings");
  list->add_option("topics", topics, "Only these");
  return list;
}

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
  internal::RunArguments run_arguments;
  internal::ValidateArguments validate_arguments;
  std::vector<std::string> topics;
  const CLI::App* run = internal::AddRun(app, run_arguments);
  const CLI::App* validate = internal::AddValidate(app, validate_arguments);
  internal::CalibrateArguments calibrate_arguments;
  const CLI::App* calibrate = internal::AddCalibrate(app, calibrate_arguments);
  internal::AddList(app, topics);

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
  return internal::ExitStatus(
      run->parsed()         ? internal::RunCommand(run_arguments)
      : validate->parsed()  ? internal::ValidateCommand(validate_arguments)
      : calibrate->parsed() ? internal::CalibrateCommand(calibrate_arguments)
                            : internal::ListCommand(topics));
}

}  // namespace lwsim
