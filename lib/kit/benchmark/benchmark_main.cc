#include <algorithm>
#include <cstdio>
#include <span>

#include "absl/strings/str_format.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "lwsim/benchmark.h"
#include "native/host.h"

namespace lwsim {

namespace {

class JsonFileReporter : public benchmark::JSONReporter {
 public:
  void ReportRuns(const std::vector<Run>& runs) override {
    JSONReporter::ReportRuns(internal::WithoutNan(runs));
  }
};

bool WritesJsonFile(std::span<char*> arguments) {
  bool has_file = false;
  bool is_json = true;
  for (const std::string_view one : arguments) {
    if (one.starts_with("--benchmark_out=")) has_file = !one.ends_with('=');
    if (one.starts_with("--benchmark_out_format="))
      is_json = one.ends_with("=json");
  }
  return has_file && is_json;
}

}  // namespace

int BenchmarkMain(int argc, char** argv) {
  const bool writes_json_file =
      WritesJsonFile({argv, static_cast<size_t>(argc)});
  if (const absl::Status& status = internal::BenchmarkFlags::Get().status;
      !status.ok()) {
    absl::FPrintF(stderr, "%s: %s\n", argv[0], status.message());
    return 2;
  }
  argc = static_cast<int>(std::remove_if(argv, argv + argc,
                                         [](std::string_view argument) {
                                           return argument.starts_with(
                                               internal::kMachineFlag);
                                         }) -
                          argv);
  benchmark::Initialize(&argc, argv, [] {
    benchmark::PrintDefaultHelp();
    std::puts(
        "          [--lwsim_machine=<machine or file, for the simulated "
        "cases>]");
  });
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext(
      "lwsim", absl::StrFormat(
                   "with more than %d real threads, blk reflects preemption; "
                   "simulated cases are in virtual time",
                   internal::HostCores()));
  internal::LockLinesReporter reporter(
      *benchmark::CreateDefaultDisplayReporter());
  JsonFileReporter file;
  const size_t matched = benchmark::RunSpecifiedBenchmarks(
      &reporter, writes_json_file ? &file : nullptr);
  benchmark::Shutdown();
  return matched == 0 ? 2 : reporter.has_errors() ? 1 : 0;
}

}  // namespace lwsim
