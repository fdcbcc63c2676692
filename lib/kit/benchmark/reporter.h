// What a benchmark program prints, around Google Benchmark's own reporters.

#ifndef LWSIM_LIB_KIT_BENCHMARK_REPORTER_H_
#define LWSIM_LIB_KIT_BENCHMARK_REPORTER_H_

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "kit/benchmark/library_version.h"

namespace lwsim::internal {

// A run's lwlock lines, to be printed if the run is reported and is not a
// warm-up.
void KeepLockLines(const std::string& name, int threads, std::string lines);

// What `summarize` returns is printed once all the cases have run.
void SetSummary(std::function<std::string()> summarize);

// The variation of a counter that is always 0 is NaN, which is not JSON.
std::vector<ReportedRun> WithoutNan(std::vector<ReportedRun> runs);

// Passes everything on, and adds the lwlock lines and the summary. Those go to
// standard error wherever they would spoil JSON or CSV.
class Reporter : public benchmark::BenchmarkReporter {
 public:
  Reporter(benchmark::BenchmarkReporter& display, bool is_for_people)
      : display_(display), is_for_people_(is_for_people) {}

  bool ReportContext(const Context& context) override {
    return display_.ReportContext(context);
  }
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  bool has_errors() const { return has_errors_; }

 private:
  benchmark::BenchmarkReporter& display_;
  const bool is_for_people_;
  bool has_errors_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_REPORTER_H_
