#include "kit/benchmark/harness.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "kit/benchmark/library_version.h"
#include "kit/benchmark/reporter.h"

namespace lwsim::internal {
namespace {

// Every case has them all, since CSV has one header.
void SetCounters(benchmark::State& state, const Outcome& outcome) {
  const auto steps = static_cast<double>(outcome.measurement.Steps());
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
  for (const std::string counter : {"shacq", "exacq", "blk"}) {
    state.counters[counter + "_per_txn"] = state.counters[counter] / steps;
  }
  state.counters["steps"] = steps;
  state.counters["throughput"] = outcome.measurement.Throughput();
  state.counters["fairness"] = outcome.measurement.Fairness();
  state.counters["bytes_allocated"] =
      static_cast<double>(outcome.bytes_allocated);
}

}  // namespace

void Publish(benchmark::State& state, const std::string& name,
             const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok()) {
    // NOLINTNEXTLINE(readability-redundant-string-cstr): 1.7 takes no string.
    return state.SkipWithError(std::string(outcome.status().message()).c_str());
  }
  SetCounters(state, *outcome);
  // The library divides this by all the threads' iterations.
  state.SetIterationTime(static_cast<double>(state.max_iterations) *
                         state.threads() *
                         (kLibraryAveragesThreads ? state.threads() : 1) /
                         outcome->measurement.Throughput());
  const std::string monopoly = DescribeMonopoly(outcome->measurement);
  const bool has_both = !monopoly.empty() && !outcome->label.empty();
  state.SetLabel(absl::StrCat(outcome->label, has_both ? "; " : "", monopoly));
  KeepLockLines(name, state.threads(), outcome->lwlock_lines);
}

void RegisterWindowed(const std::string& name,
                      const std::vector<int>& thread_counts,
                      const std::function<void(benchmark::State&)>& body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns
  // it.
  auto* const family = benchmark::RegisterBenchmark(name.c_str(), body);
  family->Iterations(1)->UseManualTime();
  for (const int threads : thread_counts) family->Threads(threads);
}

void RegisterHosted(
    const std::string& name, const std::vector<int>& thread_counts,
    const std::function<absl::StatusOr<Outcome>(int threads)>& run) {
  RegisterWindowed(name, thread_counts, [name, run](benchmark::State& state) {
    absl::StatusOr<Outcome> outcome;
    while (RunOnce(state)) {
      if (state.thread_index() != 0) continue;
      const absl::Status status =
          Guarded([&] { return (outcome = run(state.threads())).status(); });
      if (!status.ok()) outcome = status;
    }
    if (state.thread_index() == 0) Publish(state, name, outcome);
  });
}

absl::Status Guarded(const std::function<absl::Status()>& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory or address space");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

std::string DescribeMonopoly(const Measurement& measurement) {
  std::vector<uint64_t> steps = measurement.steps_by_thread;
  if (steps.size() < 2) return "";
  std::sort(steps.begin(), steps.end(), std::greater());
  const uint64_t all = measurement.Steps();
  // More than four times what any other made, and than all of them together.
  if (steps[0] > 4 * steps[1] && 2 * steps[0] > all) {
    return absl::StrCat("monopolised: one thread made ", 100 * steps[0] / all,
                        "% of the steps");
  }
  if (measurement.Fairness() >= 0.5) return "";
  size_t busiest = 0;
  for (uint64_t sum = 0; 4 * sum < 3 * all;) sum += steps[busiest++];
  return absl::StrCat("monopolised: ", busiest, " of the ", steps.size(),
                      " threads made three quarters of the steps");
}

}  // namespace lwsim::internal
