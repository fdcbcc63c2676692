#include "kit/benchmark/harness.h"

#include <algorithm>
#include <cmath>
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
    absl::StatusOr<Outcome> outcome;
    while (RunOnce(state)) {
      if (state.thread_index() == 0) outcome = run_(state.threads());
    }
    if (state.thread_index() != 0) return;
    if (outcome.ok()) return Publish(state, name_, *outcome);
    state.SkipWithError(std::string(outcome.status().message()).c_str());
  }

  const std::string name_;
  const std::function<absl::StatusOr<Outcome>(int)> run_;
};

}  // namespace

void Publish(benchmark::State& state, const std::string& name,
             const Outcome& outcome) {
  for (const auto& [counter, member] :
       {std::pair("shacq", &LockCounts::shacq),
        std::pair("exacq", &LockCounts::exacq),
        std::pair("blk", &LockCounts::blk),
        std::pair("spindelay", &LockCounts::spindelay),
        std::pair("uncounted", &LockCounts::uncounted_exacq),
        std::pair("followers", &LockCounts::followers)}) {
    uint64_t sum = 0;
    for (const LockCounts& lock : outcome.locks) sum += lock.*member;
    state.counters[counter] = static_cast<double>(sum);
  }
  // It averages this over the threads, and then divides by their iterations.
  state.SetIterationTime(static_cast<double>(state.max_iterations) *
                         state.threads() * state.threads() /
                         outcome.measurement.Throughput());
  state.counters["steps"] = static_cast<double>(outcome.measurement.Steps());
  state.counters["throughput"] = outcome.measurement.Throughput();
  state.counters["fairness"] = outcome.measurement.Fairness();
  state.counters["bytes_allocated"] =
      static_cast<double>(outcome.bytes_allocated);
  state.SetLabel(outcome.label);
  PendingLines()[{name, state.threads()}].push_back(outcome.lwlock_lines);
}

void RegisterFixture(benchmark::Fixture* fixture,
                     const std::vector<int>& thread_counts) {
  benchmark::internal::RegisterBenchmarkInternal(fixture)
      ->Iterations(1)
      ->UseManualTime();
  for (const int threads : thread_counts) fixture->Threads(threads);
}

void RegisterHosted(const std::string& name,
                    const std::vector<int>& thread_counts,
                    std::function<absl::StatusOr<Outcome>(int threads)> run) {
  RegisterFixture(new HostedFixture(name, std::move(run)), thread_counts);
}

std::vector<benchmark::BenchmarkReporter::Run> WithoutNan(
    std::vector<benchmark::BenchmarkReporter::Run> runs) {
  for (auto& run : runs) {
    for (auto& [name, counter] : run.counters) {
      if (std::isnan(counter.value)) counter.value = 0;
    }
  }
  return runs;
}

void LockLinesReporter::ReportRuns(const std::vector<Run>& runs) {
  display_.ReportRuns(WithoutNan(runs));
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
