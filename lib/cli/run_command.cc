#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/latency_log.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "cli/trace_file.h"
#include "formats/csv.h"
#include "lwsim/run.h"
#include "report/text/fit_range.h"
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
      line_.Show(now.unmeasured_transactions == 0
                     ? "Ageing the tables"
                     : "Settling: " + WithCommas(now.unmeasured_transactions) +
                           " transactions");
    } else if (!interval_ && config_.steady) {
      line_.Show(absl::StrFormat("Measuring: %s transactions, %.0f tps",
                                 WithCommas(now.transactions), done / seconds));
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
  LWSIM_ASSIGN_OR_RETURN(const auto prefix, ReadLogPrefix(arguments));
  absl::StatusOr<std::unique_ptr<LatencyLog>> log = nullptr;
  if (prefix) log = LatencyLog::Create(*prefix, run.config, hooks);
  if (!log.ok()) return log.status();
  LWSIM_ASSIGN_OR_RETURN(const auto trace,
                         TraceFile::Create(arguments, run, hooks));
  absl::StatusOr<Result> result = RunResolved(run, hooks);
  display.reset();
  if (!result.ok()) return result.status();

  if (trace) trace->Amend(*result);
  // Each output is finished, however another fails. The files come first, since
  // a stream can block.
  absl::Status status = *log ? (*log)->Finish() : absl::OkStatus();
  if (trace) status.Update(trace->Write(*result));
  status.Update(Print(Formatted(*result, format)));
  if (format == kLwlockStats || format == kCsv) {  // They have no place for it.
    for (const std::string& note : result->notes)
      absl::FPrintF(stderr, "Note: %s\n", note);
  }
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

absl::Status ExecuteRun(const RunArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const Format format, ReadFormat(arguments));
  LWSIM_ASSIGN_OR_RETURN(const auto interval, ReadInterval(arguments));
  LWSIM_ASSIGN_OR_RETURN(RunOptions options, ToRunOptions(arguments));
  LWSIM_ASSIGN_OR_RETURN(const ResolvedRun run, Resolve(options));
  if (arguments[&RunOptions::fit].value != "all") {
    return RunOnce(arguments, run, interval, format);
  }
  if (!run.machine || arguments.log || arguments.trace ||
      format == kLwlockStats) {
    return absl::InvalidArgumentError(
        "--fits all needs a simulated machine and text, json or csv, without "
        "-l or --trace");
  }
  options.texts = run.config.texts;  // A pipe can be read only once.
  return RunEachFit(options, *run.machine, interval, format);
}

}  // namespace

Action RunCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareRun, ExecuteRun);
}

}  // namespace lwsim::internal
