#include <algorithm>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "lwsim/benchmark.h"
#include "native/host.h"

namespace lwsim {

int BenchmarkMain(int argc, char** argv) {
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
  const size_t matched = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return matched == 0 ? 2 : reporter.has_errors() ? 1 : 0;
}

}  // namespace lwsim
