// What every case shares: the counters and the lwlock lines.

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

// Sets the time of a step and the counters, and keeps the lines for
// LockLinesReporter. Call it from one thread: Google Benchmark sums counters
// over the threads.
void Publish(benchmark::State& state, const std::string& name,
             const Outcome& outcome);

// Takes ownership. Its one iteration is a whole window: Google Benchmark would
// give every thread the same count, and insists that repetitions have it too.
void RegisterFixture(benchmark::Fixture* fixture,
                     const std::vector<int>& thread_counts);

// The condition of a fixture's loop. A warm-up asks for many iterations, but a
// window is run only once.
inline bool RunOnce(benchmark::State& state) {
  return state.KeepRunningBatch(state.max_iterations);
}

// For a case that starts its own threads, real or simulated. Google Benchmark's
// threads wait meanwhile.
void RegisterHosted(const std::string& name,
                    const std::vector<int>& thread_counts,
                    std::function<absl::StatusOr<Outcome>(int threads)> run);

// The variation of a counter that is always 0 is NaN, which is not JSON.
std::vector<benchmark::BenchmarkReporter::Run> WithoutNan(
    std::vector<benchmark::BenchmarkReporter::Run> runs);

// Passes everything on, and then prints the lines of the runs that are being
// reported, and not those of warm-ups, on standard error.
class LockLinesReporter : public benchmark::BenchmarkReporter {
 public:
  explicit LockLinesReporter(benchmark::BenchmarkReporter& display)
      : display_(display) {}

  bool ReportContext(const Context& context) override {
    return display_.ReportContext(context);
  }
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override { display_.Finalize(); }

  bool has_errors() const { return has_errors_; }

 private:
  benchmark::BenchmarkReporter& display_;
  bool has_errors_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_HARNESS_H_
