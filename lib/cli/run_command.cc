#include <unistd.h>

#include <array>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/latency_log.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "lwsim/run.h"
#include "platform/status_macros.h"
#include "run/options.h"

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
    if (!interval_) {
      const double fraction =
          config_.seconds ? seconds / *config_.seconds
                          : done / config_.clients /
                                static_cast<double>(config_.transactions.value_or(1));
      line_.Show(absl::StrFormat("%.0f%%: %.1f s, %s transactions, %.0f tps",
                                 100 * fraction, seconds,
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

absl::StatusOr<std::optional<double>> ReadInterval(const RunArguments& arguments) {
  std::optional<double> interval;
  LWSIM_RETURN_IF_ERROR(
      ReadNumber<double>("progress (-P)", arguments.progress, interval));
  if (interval && !(*interval >= 0.1)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "progress (-P) must be at least 0.1 seconds, not ", *interval));
  }
  return interval;
}

absl::StatusOr<std::unique_ptr<LatencyLog>> OpenLog(
    const RunArguments& arguments, const RunOptions& config) {
  if (!arguments.log) {
    if (!arguments.log_prefix) return nullptr;
    return absl::InvalidArgumentError("--log-prefix needs -l");
  }
  return LatencyLog::Create(
      absl::StrCat(arguments.log_prefix.value_or("pgbench_log"), ".", getpid()),
      std::chrono::system_clock::now().time_since_epoch(),
      config.rate.has_value());
}

absl::StatusOr<Result> RunWatched(const RunOptions& config,
                                  std::optional<double> interval,
                                  LatencyLog* log) {
  ProgressDisplay display(config, interval);
  RunHooks hooks;
  hooks.on_progress = [&](const Progress& progress) {
    display.Show(progress);
    return !Interrupted();
  };
  if (log != nullptr) {
    hooks.on_transaction = [log](const CompletedTransaction& transaction) {
      log->Add(transaction);
    };
  }
  return Run(config, hooks);
}

}  // namespace

absl::Status RunCommand(const RunArguments& arguments) {
  constexpr std::array kFormatters = {ToText, ToJson, ToLwlockStats};
  const absl::StatusOr<size_t> format =
      FindName("format", arguments.format.value_or("text"),
               {"text", "json", "lwlock-stats"});
  if (!format.ok()) return format.status();
  const auto interval = ReadInterval(arguments);
  if (!interval.ok()) return interval.status();
  const absl::StatusOr<RunOptions> options = ToRunOptions(arguments);
  if (!options.ok()) return options.status();
  const absl::StatusOr<ResolvedRun> run = Resolve(*options);
  if (!run.ok()) return run.status();
  const auto log = OpenLog(arguments, run->config);
  if (!log.ok()) return log.status();

  const absl::StatusOr<Result> result =
      RunWatched(run->config, *interval, log->get());
  if (!result.ok()) return result.status();
  LWSIM_RETURN_IF_ERROR(Print(kFormatters[*format](*result)));
  // The server's format has no place for them.
  for (const std::string& note : result->notes) {
    if (kFormatters[*format] != ToLwlockStats) break;
    absl::FPrintF(stderr, "Note: %s\n", note);
  }
  return *log ? (*log)->Finish() : absl::OkStatus();
}

}  // namespace lwsim::internal
