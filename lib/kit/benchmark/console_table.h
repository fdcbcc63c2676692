#ifndef LWSIM_LIB_KIT_BENCHMARK_CONSOLE_TABLE_H_
#define LWSIM_LIB_KIT_BENCHMARK_CONSOLE_TABLE_H_

#include <benchmark/benchmark.h>

#include <cstddef>
#include <vector>

namespace lwsim::internal {

// Our cases as a table of at most 120 columns. Google Benchmark's console,
// which prints every counter, takes nearly 300; it still prints a user's other
// cases.
class ConsoleTable : public benchmark::BenchmarkReporter {
 public:
  explicit ConsoleTable(benchmark::BenchmarkReporter& standard)
      : standard_(standard) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;

 private:
  void PrintRow(const Run& run);

  benchmark::BenchmarkReporter& standard_;
  size_t name_width_ = 0;
  bool has_header_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_CONSOLE_TABLE_H_
