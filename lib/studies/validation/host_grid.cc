// A blind test: measures the host's parts, predicts from them the throughput of
// an LWLock over a grid of loads, and then runs that grid for real.

#include <cmath>

#include "absl/strings/str_format.h"
#include "base/statistics.h"
#include "base/status_macros.h"
#include "lwsim/internal/lock_load.h"
#include "lwsim/internal/window.h"
#include "lwsim/locks/spin_lwlock.h"
#include "sim/simulation.h"
#include "studies/host/measure_host.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;

template <Platform P>
absl::Status MeasureThroughput(int threads, const LockMix& mix,
                               double& per_ms) {
  alignas(128) SpinLWLock<P> lock;
  Window<P> window(threads, milliseconds(100));
  LWSIM_RETURN_IF_ERROR(P::RunThreads(threads, [&](int thread) {
    Random random(1, static_cast<uint64_t>(thread));
    window.Run(thread, [&] { UseLock<P>(lock, mix, random); });
  }));
  per_ms = window.Finish().Throughput() / 1000;
  return absl::OkStatus();
}

absl::StatusOr<Comparison> ComparePoint(const Machine& machine, int threads,
                                        const LockMix& mix) {
  double predicted = 0;
  LWSIM_RETURN_IF_ERROR(SimulateOn(machine, {}, [&] {
                          return MeasureThroughput<Sim>(threads, mix,
                                                        predicted);
                        }).status());
  std::vector<double> measured(3);
  for (double& one : measured) {
    LWSIM_RETURN_IF_ERROR(MeasureThroughput<Native>(threads, mix, one));
  }
  const double reads = 100 - 100.0 * mix.writes.part / mix.writes.whole;
  return Comparison{
      absl::StrFormat("%.0f%% reads, %d/%d ns, %d threads", reads,
                      mix.hold.count(), mix.think.count(), threads),
      Median(measured), predicted, "predicted"};
}

std::vector<LockMix> Mixes() {
  std::vector<LockMix> mixes;
  for (const Share writes :
       {kAllWrites, Share{1, 2}, Share{1, 10}, kNoWrites}) {
    for (const int hold : {200, 2000}) {
      for (const int think : {500, 5000}) {
        mixes.push_back({writes, nanoseconds(hold), nanoseconds(think)});
      }
    }
  }
  return mixes;
}

absl::StatusOr<CaseOutcome> Validate(const ValidationOptions& options) {
  if (options.quick) return CaseOutcome();
  LWSIM_ASSIGN_OR_RETURN(const Machine machine, MeasureHost());
  CaseOutcome outcome = {
      "acquisitions per ms by hold/think time, on this machine and simulated",
      {}};
  std::vector<double> errors;
  for (const LockMix& mix : Mixes()) {
    for (const int threads : {1, 2, 4, 8}) {
      if (options.hooks.on_progress && !options.hooks.on_progress({})) {
        return absl::CancelledError("interrupted");
      }
      LWSIM_ASSIGN_OR_RETURN(const Comparison point,
                             ComparePoint(machine, threads, mix));
      errors.push_back(100 * std::abs(point.Error().value_or(1)));
      outcome.comparisons.push_back(point);
    }
  }
  outcome.comparisons.push_back({.measure = "median error in %",
                                 .recorded = std::nullopt,
                                 .ours = Median(errors),
                                 .basis = "predicted",
                                 .ceiling = 25});
  return outcome;
}

}  // namespace

std::vector<ValidationCase> HostCases() {
  return {{"host", "host-grid", Validate}};
}

}  // namespace lwsim::internal
