// What every case shares: the flags, the counters and the lwlock lines.

#ifndef LWSIM_BENCH_HARNESS_H_
#define LWSIM_BENCH_HARNESS_H_

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/lock_stats.h"
#include "workload/window.h"

namespace lwsim::bench {

struct Flags {
  // --benchmark_min_time: the length of a native case.
  std::chrono::nanoseconds window = std::chrono::milliseconds(500);
  // --lwsim_machine, and what it calls itself.
  std::string machine = "opteron-32";
  std::string machine_name;
};

// Of a simulated case, in virtual time: some 70 time slices.
inline constexpr std::chrono::milliseconds kSimulatedWindow(200);

struct Outcome {
  internal::Measurement measurement;
  std::vector<LockCounts> locks = {};
  std::string lwlock_lines = {};
  uint64_t bytes_allocated = 0;
  std::string label = {};
};

// Sets the counters, and keeps the lines for LockLinesReporter. Call it from
// one thread: Google Benchmark sums counters over the threads.
void Publish(benchmark::State& state, const std::string& name,
             const Outcome& outcome);

// For a case that starts its own threads, real or simulated. Google Benchmark's
// threads wait meanwhile, and then each reports the steps of one of those.
void RegisterHosted(const std::string& name,
                    const std::vector<int>& thread_counts,
                    std::function<absl::StatusOr<Outcome>(int threads)> run);

std::string SimulatedName(const std::string& name, const Flags& flags);

inline const std::vector<int> kNativeThreads = {1, 2, 8, 32, 80};
inline const std::vector<int> kSimulatedThreads = {1, 8, 32, 80};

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

}  // namespace lwsim::bench

#endif  // LWSIM_BENCH_HARNESS_H_
