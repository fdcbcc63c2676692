#include <filesystem>

#include "absl/strings/match.h"
#include "cli/commands.h"
#include "cli/sweep_arguments.h"
#include "cli/sweep_session.h"
#include "native/host.h"
#include "platform/status_macros.h"
#include "platform/text_file.h"

namespace lwsim::internal {
namespace {

void DeclareSweep(Grammar& grammar, SweepArguments& arguments) {
  grammar.Footer(
      "A LIST is values with commas between them, and every combination is "
      "run.\n\n"
      "Example:\n  lwsim sweep --on opteron-32 -T 5 -c 1,8,32,80 "
      "--server pg2011,pg18 \\\n"
      "    --set group_clear=on,off --seeds 3 -o results.jsonl");
  // clang-format off
  grammar.Value("-c,--client", "LIST", arguments.clients, "Clients, up to 4096 [1]");
  grammar.Value("-s,--scale", "LIST", arguments.scale, "Scales, up to 10000 [100]");
  grammar.Value("-T,--time", "LIST", arguments.seconds, "Seconds for each run");
  grammar.Value("-t,--transactions", "LIST", arguments.transactions, "Transactions for each client [10]");
  grammar.Values("-b,--builtin", "LIST", arguments.scripts, "tpcb-like, simple-update or select-only; a second -b mixes");
  grammar.Flag("-N,--skip-some-updates", arguments.simple_update, "The same as -b simple-update");
  grammar.Flag("-S,--select-only", arguments.select_only, "The same as -b select-only");
  grammar.Value("-M,--protocol", "LIST", arguments.protocol, "simple, extended or prepared [simple]");
  grammar.Value("-R,--rate", "LIST", arguments.rate, "Mean rates at which to start transactions");
  grammar.Value("--tables", "LIST", arguments.tables, "permanent or unlogged [permanent]");
  grammar.Flag("--unlogged-tables", arguments.unlogged_tables, "The same as --tables unlogged");
  grammar.Value("--on", "LIST", arguments.on, "native, machines or machines' files [native]");
  grammar.Value("--cores", "LIST", arguments.cores, "Sizes for the machines, up to 1024");
  grammar.Value("--server", "LIST", arguments.server, "PostgreSQL versions [pg2011]");
  grammar.Values("--set", "NAME=LIST", arguments.settings, "Values of a setting; see `lwsim list settings`");
  grammar.Values("--lock", "LOCK=LIST", arguments.locks, "Designs for one lock, or for all");
  grammar.Value("--fits", "LIST|all", arguments.fits, "Repeat over these fits of each machine [1]");
  grammar.Value("--seeds", "N", arguments.seeds, "Repeat over so many seeds, from --random-seed on [1]");
  grammar.Value("--random-seed", "LIST", arguments.random_seed, "Repeat over these seeds [1]");
  grammar.Value("-o,--output", "FILE", arguments.output, "Append each result as JSON, and skip those that are there");
  grammar.Value("--format", "FORMAT", arguments.format, "Of standard output: text, json, csv or lwlock-stats [text]");
  grammar.Value("-j,--jobs", "N", arguments.jobs, "Simulations at once [the cores, as memory allows]");
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print the time left this often");
  grammar.Flag("-l,--log", arguments.log, "Write pgbench's log of latencies for each point");
  grammar.Value("--log-prefix", "PREFIX", arguments.log_prefix, "Of those logs' names [pgbench_log]");
  grammar.Flag("--print-commands", arguments.print_commands, "Run nothing; print a command for each point");
  // clang-format on
}

absl::Status CheckOutput(const std::string& path, Format format) {
  if (format == kLwlockStats) {
    return absl::InvalidArgumentError(
        "--format lwlock-stats cannot go with -o, whose results do not keep "
        "each client's lines");
  }
  if (path == "-" || absl::EndsWithIgnoreCase(path, ".csv")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-o names a file of JSON to resume from, not ", Quoted(path),
        "; --format json or csv writes to standard output"));
  }
  return absl::OkStatus();
}

absl::StatusOr<SweepSession::Options> ReadOptions(
    const SweepArguments& arguments) {
  const absl::StatusOr<Format> format = ReadFormat(arguments);
  if (!format.ok()) return format.status();
  const auto interval = ReadInterval(arguments);
  if (!interval.ok()) return interval.status();
  const auto prefix = ReadLogPrefix(arguments);
  if (!prefix.ok()) return prefix.status();
  if (*prefix && !arguments.print_commands) {
    LWSIM_RETURN_IF_ERROR(CheckWritable(**prefix + "-1"));
  }
  int64_t jobs = HostCores();
  LWSIM_RETURN_IF_ERROR(ReadNumber<int64_t>("jobs (-j)", arguments.jobs, jobs));
  LWSIM_RETURN_IF_ERROR(CheckRange("jobs (-j)", jobs, 1, 4096));
  if (arguments.output) {
    LWSIM_RETURN_IF_ERROR(CheckOutput(*arguments.output, *format));
  }
  return SweepSession::Options{*format, static_cast<size_t>(jobs), *interval,
                               *prefix};
}

// It may not be on the PATH, and may have a user's own designs built in.
std::string ThisProgram() {
  std::error_code error;
  const auto path = std::filesystem::read_symlink("/proc/self/exe", error);
  return error ? "lwsim" : path.string();
}

absl::Status ExecuteSweep(const SweepArguments& arguments) {
  const absl::StatusOr<SweepSession::Options> options = ReadOptions(arguments);
  if (!options.ok()) return options.status();
  const absl::StatusOr<std::vector<RunOptions>> runs = ExpandLists(arguments);
  if (!runs.ok()) return runs.status();
  absl::StatusOr<std::vector<SweepPoint>> points = PlanSweep(*runs);
  if (!points.ok()) return points.status();

  SweepSession session(*std::move(points), *options);
  if (arguments.output)
    LWSIM_RETURN_IF_ERROR(session.Resume(*arguments.output));
  return arguments.print_commands ? session.PrintCommands(ThisProgram())
                                  : session.Run();
}

}  // namespace

Action SweepCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareSweep, ExecuteSweep);
}

}  // namespace lwsim::internal
