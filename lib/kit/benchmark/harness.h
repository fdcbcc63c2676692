// What every case shares: how it is registered, and its counters.

#ifndef LWSIM_LIB_KIT_BENCHMARK_HARNESS_H_
#define LWSIM_LIB_KIT_BENCHMARK_HARNESS_H_

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/internal/window.h"
#include "lwsim/lock_stats.h"

namespace lwsim::internal {

struct Outcome {
  Measurement measurement;
  std::vector<LockCounts> locks = {};
  std::string lwlock_lines = {};
  uint64_t bytes_allocated = 0;
  std::string label = {};
};

// Sets the time of a step and the counters, and keeps the lines for the
// reporter; or else fails the case. Call it from one thread: Google Benchmark
// sums counters over the threads.
void Publish(benchmark::State& state, const std::string& name,
             const absl::StatusOr<Outcome>& outcome);

// Every thread runs `body`. Its one iteration is a whole window: Google
// Benchmark would give every thread the same count, and insists that
// repetitions have it too.
void RegisterWindowed(const std::string& name,
                      const std::vector<int>& thread_counts,
                      const std::function<void(benchmark::State&)>& body);

// The condition of that body's loop. A warm-up asks for many iterations, but a
// window is run only once.
inline bool RunOnce(benchmark::State& state) {
  return state.KeepRunningBatch(state.max_iterations);
}

// For a case that starts its own threads, real or simulated. Google Benchmark's
// threads wait meanwhile.
void RegisterHosted(
    const std::string& name, const std::vector<int>& thread_counts,
    const std::function<absl::StatusOr<Outcome>(int threads)>& run);

// The status of `work`, or of what it threw, so that a case which runs out of
// memory fails alone.
absl::Status Guarded(const std::function<absl::Status()>& work);

// Empty unless a few of the threads made nearly all the steps.
std::string DescribeMonopoly(const Measurement& measurement);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_HARNESS_H_
