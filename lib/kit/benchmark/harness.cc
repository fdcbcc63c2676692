#include "kit/benchmark/harness.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>
#include <utility>

namespace lwsim::internal {
namespace {

// By case and number of threads, oldest first.
std::map<std::pair<std::string, int64_t>, std::vector<std::string>>&
PendingLines() {
  static std::map<std::pair<std::string, int64_t>, std::vector<std::string>>
      lines;
  return lines;
}

class HostedFixture : public benchmark::Fixture {
 public:
  HostedFixture(std::string name,
                std::function<absl::StatusOr<Outcome>(int)> run)
      : name_(std::move(name)), run_(std::move(run)) {
    SetName(name_.c_str());
  }

 private:
  void BenchmarkCase(benchmark::State& state) override {
    if (state.thread_index() == 0) outcome_ = run_(state.threads());
    state.end();  // The barrier at the start of the loop.
    if (!outcome_.ok()) {
      return state.SkipWithError(
          std::string(outcome_.status().message()).c_str());
    }
    const Measurement& measured = outcome_->measurement;
    const auto steps = static_cast<benchmark::IterationCount>(
        measured.steps_by_thread[static_cast<size_t>(state.thread_index())]);
    state.SetIterationTime(measured.seconds);
    if (state.thread_index() == 0) Publish(state, name_, *outcome_);
    while (
        state.KeepRunningBatch(std::max<benchmark::IterationCount>(steps, 1))) {
    }
  }

  const std::string name_;
  const std::function<absl::StatusOr<Outcome>(int)> run_;
  absl::StatusOr<Outcome> outcome_;
};

}  // namespace

void Publish(benchmark::State& state, const std::string& name,
             const Outcome& outcome) {
  for (const auto& [counter, member] :
       {std::pair("shacq", &LockCounts::shacq),
        std::pair("exacq", &LockCounts::exacq),
        std::pair("blk", &LockCounts::blk),
        std::pair("spindelay", &LockCounts::spindelay)}) {
    uint64_t sum = 0;
    for (const LockCounts& lock : outcome.locks) sum += lock.*member;
    state.counters[counter] = static_cast<double>(sum);
  }
  state.counters["throughput"] = outcome.measurement.Throughput();
  state.counters["fairness"] = outcome.measurement.Fairness();
  state.counters["bytes_allocated"] =
      static_cast<double>(outcome.bytes_allocated);
  state.SetLabel(outcome.label);
  PendingLines()[{name, state.threads()}].push_back(outcome.lwlock_lines);
}

void RegisterHosted(const std::string& name,
                    const std::vector<int>& thread_counts,
                    std::function<absl::StatusOr<Outcome>(int threads)> run) {
  auto* fixture = benchmark::internal::RegisterBenchmarkInternal(
      new HostedFixture(name, std::move(run)));
  fixture->Iterations(1)->UseManualTime();
  for (const int threads : thread_counts) fixture->Threads(threads);
}

void LockLinesReporter::ReportRuns(const std::vector<Run>& runs) {
  display_.ReportRuns(runs);
  display_.GetOutputStream().flush();
  for (const Run& run : runs) {
    has_errors_ |= run.error_occurred;
    auto pending =
        PendingLines().extract({run.run_name.function_name, run.threads});
    if (pending.empty()) continue;
    const std::vector<std::string>& lines = pending.mapped();
    const auto reported =
        std::clamp<int64_t>(run.repetitions, 1, std::ssize(lines));
    std::for_each(lines.end() - reported, lines.end(),
                  [](const std::string& text) { std::cerr << text; });
  }
}

}  // namespace lwsim::internal
