#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/latency_log.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "cli/trace_file.h"
#include "lwsim/run.h"
#include "platform/status_macros.h"
#include "report/csv.h"
#include "report/fit_range.h"
#include "run/options.h"
#include "run/parallel.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

double Seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

// With an interval, pgbench's lines; without, a status line.
class ProgressDisplay {
 public:
  ProgressDisplay(const RunOptions& config, std::optional<double> interval)
      : config_(config), interval_(interval) {}

  void Show(const Progress& now) {
    const double seconds = Seconds(now.elapsed);
    const auto done = static_cast<double>(now.transactions);
    if (seconds == 0) {
      line_.Show("Ageing the tables");
    } else if (!interval_) {
      line_.Show(absl::StrFormat("%.0f%%: %.1f s, %s transactions, %.0f tps",
                                 100 * FractionDone(config_, now), seconds,
                                 WithCommas(now.transactions), done / seconds));
    } else if (seconds >= *interval_ * (reports_ + 1)) {
      absl::FPrintF(stderr, "progress: %.1f s, %.1f tps\n", seconds,
                    (done - static_cast<double>(last_.transactions)) /
                        Seconds(now.elapsed - last_.elapsed));
      last_ = now;
      ++reports_;
    }
  }

 private:
  const RunOptions& config_;
  const std::optional<double> interval_;
  StatusLine line_;
  Progress last_;
  int reports_ = 0;
};

RunHooks HooksFor(ProgressDisplay* display) {
  RunHooks hooks;
  hooks.on_progress = [display](const Progress& progress) {
    if (display != nullptr) display->Show(progress);
    return !Interrupted();
  };
  return hooks;
}

std::string Formatted(const Result& result, Format format) {
  if (format == kText) return ToText(result);
  if (format == kJson) return ToJson(result);
  return format == kCsv ? ToCsv({&result, 1}) : ToLwlockStats(result);
}

absl::Status RunOnce(const RunArguments& arguments, ResolvedRun run,
                     std::optional<double> interval, Format format) {
  auto display = std::make_unique<ProgressDisplay>(run.config, interval);
  RunHooks hooks = HooksFor(display.get());
  const auto prefix = ReadLogPrefix(arguments);
  if (!prefix.ok()) return prefix.status();
  absl::StatusOr<std::unique_ptr<LatencyLog>> log = nullptr;
  if (*prefix) log = LatencyLog::Create(**prefix, run.config, hooks);
  if (!log.ok()) return log.status();
  const auto trace = TraceFile::Create(arguments, run, hooks);
  if (!trace.ok()) return trace.status();
  absl::StatusOr<Result> result = RunResolved(run, hooks);
  display.reset();
  if (!result.ok()) return result.status();

  if (*trace) (*trace)->Amend(*result);
  LWSIM_RETURN_IF_ERROR(Print(Formatted(*result, format)));
  if (format == kLwlockStats || format == kCsv) {  // They have no place for it.
    for (const std::string& note : result->notes)
      absl::FPrintF(stderr, "Note: %s\n", note);
  }
  absl::Status status = *log ? (*log)->Finish() : absl::OkStatus();
  if (*trace) status.Update((*trace)->Write(*result));
  return status;
}

absl::Status RunEachFit(const RunOptions& options, const Machine& machine,
                        std::optional<double> interval, Format format) {
  std::vector<absl::StatusOr<Result>> outcomes(
      std::max<size_t>(machine.fits.size(), 1));
  {
    ProgressDisplay display(options, interval);
    InParallel(outcomes.size(), [&](size_t index) {
      RunOptions one = options;
      one.fit = static_cast<int>(index) + 1;
      // The last to start is the one to wait for.
      const bool is_shown = index + 1 == outcomes.size();
      outcomes[index] = RunWhole(one, HooksFor(is_shown ? &display : nullptr));
    });
  }
  std::vector<Result> results;
  std::string json;
  for (absl::StatusOr<Result>& outcome : outcomes) {
    if (!outcome.ok()) return outcome.status();
    json += ToJson(results.emplace_back(*std::move(outcome)));
  }
  if (format == kCsv) return Print(ToCsv(results));
  return Print(format == kJson
                   ? json
                   : ToText(results.front()) + "\n" + FormatFitRange(results));
}

void DeclareRun(Grammar& grammar, RunArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim run -c 32 -T 60 --unlogged-tables "
      "--set wal_writer_delay=20ms");
  // clang-format off
  grammar.Value("-c,--client", "N", arguments.clients, "Clients, up to 4096 [1]");
  grammar.Value("-s,--scale", "N", arguments.scale, "Scale, up to 10000 [100]");
  grammar.Value("-T,--time", "SECONDS", arguments.seconds, "Length of the run");
  grammar.Value("-t,--transactions", "N", arguments.transactions, "Transactions for each client [10]");
  grammar.Values("-b,--builtin", "NAME[@W]", arguments.scripts, "tpcb-like, simple-update or select-only");
  grammar.Flag("-N,--skip-some-updates", arguments.simple_update, "The same as -b simple-update");
  grammar.Flag("-S,--select-only", arguments.select_only, "The same as -b select-only");
  grammar.Value("-M,--protocol", "MODE", arguments.protocol, "simple, extended or prepared [simple]");
  grammar.Value("-R,--rate", "TPS", arguments.rate, "Start transactions at this mean rate");
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print progress this often");
  grammar.Flag("-l,--log", arguments.log, "Write pgbench's log of latencies");
  grammar.Value("--log-prefix", "PREFIX", arguments.log_prefix, "Of that log's name [pgbench_log]");
  grammar.Flag("--unlogged-tables", arguments.unlogged_tables, "Log no changes to the tables");
  grammar.Value("--random-seed", "SEED", arguments.random_seed, "A number, time or rand [1]");
  grammar.Value("--on", "MACHINE", arguments.on, "native, a machine or a machine's file [native]");
  grammar.Value("--cores", "N", arguments.cores, "Resize the machine, up to 1024");
  grammar.Value("--fits", "N|all", arguments.fits, "One of the machine's fits, or the range over all [1]");
  grammar.Value("--server", "NAME", arguments.server, "The PostgreSQL version [pg2011]");
  grammar.Values("--set", "NAME=VALUE", arguments.settings, "A setting; see `lwsim list settings`");
  grammar.Values("--lock", "LOCK=DESIGN", arguments.locks, "Another design for one lock, or for all");
  grammar.Value("--format", "FORMAT", arguments.format, "text, json, csv or lwlock-stats [text]");
  grammar.Value("--trace", "FILE", arguments.trace, "Write holds, waits and wake-ups, for Perfetto");
  grammar.Value("--trace-start", "TIME", arguments.trace_start, "When that trace begins, as in 2s [0]");
  grammar.Value("--trace-length", "TIME", arguments.trace_length, "How long it lasts [50ms]");
  // clang-format on
}

absl::Status ExecuteRun(const RunArguments& arguments) {
  const absl::StatusOr<Format> format = ReadFormat(arguments);
  if (!format.ok()) return format.status();
  const auto interval = ReadInterval(arguments);
  if (!interval.ok()) return interval.status();
  const absl::StatusOr<RunOptions> options = ToRunOptions(arguments);
  if (!options.ok()) return options.status();
  const absl::StatusOr<ResolvedRun> run = Resolve(*options);
  if (!run.ok()) return run.status();
  if (arguments.fits != "all") {
    return RunOnce(arguments, *run, *interval, *format);
  }
  if (!run->machine || arguments.log || arguments.trace ||
      *format == kLwlockStats) {
    return absl::InvalidArgumentError(
        "--fits all needs a simulated machine and text, json or csv, without "
        "-l or --trace");
  }
  return RunEachFit(*options, *run->machine, *interval, *format);
}

}  // namespace

Action RunCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareRun, ExecuteRun);
}

}  // namespace lwsim::internal
