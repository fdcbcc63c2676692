#include "cli/sweep_session.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "cli/latency_log.h"
#include "config/command_line.h"
#include "formats/csv.h"
#include "report/cases.h"
#include "report/text/sweep_summary.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

double Now() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace

SweepSession::SweepSession(std::vector<SweepPoint> points, Options options)
    : points_(std::move(points)),
      options_(std::move(options)),
      results_(points_.size()) {}

absl::Status SweepSession::Resume(const std::string& path) {
  std::vector<Result> stored;  // With only what tells their runs apart.
  auto file = SweepFile::Open(path, [&](Result result) {
    if (!result.interrupted && !result.machine.empty()) {
      stored.emplace_back().config = std::move(result.config);
      stored.back().machine = std::move(result.machine);
    }
    return absl::OkStatus();
  });
  LWSIM_ASSIGN_OR_RETURN(file_, std::move(file));
  for (const std::string& name : KeepEarlierMachines(stored, points_)) {
    absl::FPrintF(stderr,
                  "Note: %s has been refitted since %s was begun. This sweep "
                  "keeps the earlier figures; a new file gets today's.\n",
                  name, Quoted(path));
  }
  std::unordered_map<std::string_view, size_t> wanted;
  for (size_t i = 0; i < points_.size(); ++i) wanted[points_[i].key] = i;
  const auto take = [&](Result result) {
    const auto found = wanted.find(KeyOf(result));
    if (found == wanted.end() || result.interrupted) return absl::OkStatus();
    const size_t index = wanted.extract(found).mapped();
    LWSIM_RETURN_IF_ERROR(CheckSameMachine(points_[index], result));
    if (options_.format == kJson) resumed_json_ += ToJson(result);
    Keep(index, std::move(result));
    return absl::OkStatus();
  };
  LWSIM_RETURN_IF_ERROR(file_->Read(take));
  if (file_->had_torn_line()) {
    absl::FPrintF(stderr, "Removed a half-written result from the end of %s\n",
                  Quoted(path));
  }
  if (wanted.size() < points_.size()) {
    absl::FPrintF(stderr, "%s already has %d of the %d points\n", Quoted(path),
                  points_.size() - wanted.size(), points_.size());
  }
  return absl::OkStatus();
}

absl::Status SweepSession::Run() {
  print_status_ = Print(std::exchange(resumed_json_, {}));
  progress_.emplace(points_, Pending(), last_shown_ = Now());
  ForEachPoint(points_, Pending(), options_.jobs,
               [this](size_t index) { RunPoint(index); });
  line_.Clear();

  const size_t missing = Pending().size();
  print_status_.Update(PrintAll());
  absl::Status status = write_status_;
  status.Update(print_status_);
  if (missing == 0) return status;
  return absl::UnavailableError(absl::StrCat(
      !status.ok()    ? status.message()
      : Interrupted() ? "interrupted"
                      : "not every run succeeded",
      "; ", missing, " of ", points_.size(), " points have no result",
      file_ ? ". The same command runs only those"
            : ". With -o FILE a sweep can resume"));
}

absl::Status SweepSession::PrintCommands(const std::string& program) const {
  std::string text;
  bool has_native = false;
  for (const size_t index : Pending()) {
    RunOptions options = points_[index].options;
    if (const std::optional<Machine> earlier = points_[index].machine()) {
      for (const Figure& figure : Figures().subspan(1)) {  // All but `cores`.
        options.settings.emplace(figure.name,
                                 absl::StrJoin(figure.In(*earlier), "/"));
      }
    }
    std::string command = CommandLineFor(options, program);
    if (options_.log_prefix) {
      command += " -l --log-prefix " + ShellWord(LogPrefixOf(index));
    }
    if (std::any_of(command.begin(), command.end(), absl::ascii_iscntrl)) {
      return absl::InvalidArgumentError(
          "a control character cannot go in a command of one line: " +
          Quoted(command));
    }
    text += command + " --format json\n";
    has_native = has_native || !points_[index].is_simulated;
  }
  if (has_native) {
    absl::FPrintF(stderr,
                  "Note: a native point measures its host, so run nothing "
                  "beside it (parallel -j1, sbatch --exclusive).\n");
  }
  return Print(text);
}

std::vector<size_t> SweepSession::Pending() const {
  std::vector<size_t> pending;
  for (size_t i = 0; i < results_.size(); ++i) {
    if (!results_[i]) pending.push_back(i);
  }
  return pending;
}

std::string SweepSession::LogPrefixOf(size_t index) const {
  return absl::StrCat(options_.log_prefix.value_or(""), "-", index + 1);
}

// Without the bulky parts, which neither the table nor the CSV has.
void SweepSession::Keep(size_t index, Result result) {
  result.lines_by_client.clear();
  if (result.timeline) {
    const TimeSummary latency = result.timeline->latency;
    result.timeline.emplace().latency = latency;
  }
  results_[index] = std::move(result);
}

void SweepSession::RunPoint(size_t index) {
  if (!OnProgress(index, {})) return;
  const RunOptions options = points_[index].OptionsWithTexts();
  RunHooks hooks;
  hooks.on_progress = [&](const Progress& progress) {
    return OnProgress(index, progress);
  };
  absl::StatusOr<std::unique_ptr<LatencyLog>> log = nullptr;
  if (options_.log_prefix) {
    log = LatencyLog::Create(LogPrefixOf(index), options, hooks);
  }
  if (!log.ok()) return OnFinish(index, log.status());
  absl::StatusOr<Result> result =
      RunWhole(options, hooks, points_[index].machine());
  if (result.ok() && *log) {
    const absl::Status written = (*log)->Finish();
    const std::lock_guard guard(mutex_);
    write_status_.Update(written);
  }
  OnFinish(index, std::move(result));
}

bool SweepSession::OnProgress(size_t index, const Progress& progress) {
  const std::lock_guard guard(mutex_);
  const double now = Now();
  progress_->Advance(index, FractionDone(points_[index].options, progress),
                     now);
  if (!options_.interval) {
    line_.Show(progress_->Describe());
  } else if (now - last_shown_ >= *options_.interval) {
    absl::FPrintF(stderr, "progress: %s\n", progress_->Describe());
    last_shown_ = now;
  }
  // With a file, results have somewhere to go even if the stream is broken.
  return write_status_.ok() && (print_status_.ok() || file_ != nullptr) &&
         !Interrupted();
}

void SweepSession::OnFinish(size_t index, absl::StatusOr<Result> result) {
  if (absl::IsCancelled(result.status())) return;
  const std::lock_guard guard(mutex_);
  const std::string command = CommandLineFor(points_[index].options);
  progress_->Finish(index, Now());
  line_.Clear();
  if (!result.ok()) {
    absl::FPrintF(stderr, "Failed: %s\n  %s\n", command,
                  result.status().message());
    return;
  }
  const std::string json = ToJson(*result);
  const absl::Status stored = file_ ? file_->Append(json) : absl::OkStatus();
  if (options_.format == kJson) print_status_.Update(Print(json));
  if (options_.format == kLwlockStats) {
    print_status_.Update(Print(command + "\n" + ToLwlockStats(*result)));
  }
  if (!stored.ok()) return write_status_.Update(stored);
  absl::FPrintF(stderr, "%s: %.1f tps from %s\n", progress_->Describe(),
                result->tps.value_or(0), command);
  Keep(index, *std::move(result));
}

absl::Status SweepSession::PrintAll() {
  std::vector<Result> results;
  for (std::optional<Result>& result : results_) {
    if (result) results.push_back(*std::move(result));
  }
  if (options_.format == kCsv) return Print(ToCsv(results));
  if (options_.format != kText) return absl::OkStatus();
  std::set<std::string> chosen;
  for (const SweepPoint& point : points_) {
    for (const auto& [name, value] : point.options.settings) {
      chosen.insert(absl::AsciiStrToLower(name));
    }
  }
  return Print(FormatSweep(GroupIntoCases(results, chosen)));
}

}  // namespace lwsim::internal
