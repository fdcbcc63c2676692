#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "families.h"
#include "native/host.h"
#include "platform/text.h"
#include "sim/machine_file.h"

namespace lwsim::bench {
namespace {

constexpr std::string_view kMinTimeFlag = "--benchmark_min_time=";
constexpr std::string_view kMachineFlag = "--lwsim_machine=";

void PrintHelp() {
  benchmark::PrintDefaultHelp();
  std::puts(
      "          [--lwsim_machine=<machine or file, for the simulated cases>]");
}

// Takes out ours. Google Benchmark keeps its own minimum time to itself.
absl::StatusOr<Flags> ReadFlags(int& argc, char** argv) {
  Flags flags;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread so far.
  const char* min_time = std::getenv("BENCHMARK_MIN_TIME");
  char** end =
      std::remove_if(argv + 1, argv + argc, [&](std::string_view argument) {
        if (argument.starts_with(kMinTimeFlag))
          min_time = &argument.data()[kMinTimeFlag.size()];
        if (!argument.starts_with(kMachineFlag)) return false;
        flags.machine = argument.substr(kMachineFlag.size());
        return true;
      });
  argc = static_cast<int>(end - argv);
  if (min_time != nullptr) {
    double seconds = 0;
    if (!absl::SimpleAtod(min_time, &seconds) ||
        !(seconds >= 0 && seconds <= 1e6)) {
      return absl::InvalidArgumentError(
          "--benchmark_min_time must be a bare number of seconds, not " +
          internal::Quoted(min_time));
    }
    flags.window =
        std::chrono::nanoseconds(std::llround(std::max(seconds, 1e-3) * 1e9));
  }
  const absl::StatusOr<internal::Machine> machine =
      internal::LoadMachine(flags.machine);
  if (!machine.ok()) return machine.status();
  flags.machine_name = machine->name;
  return flags;
}

}  // namespace
}  // namespace lwsim::bench

int main(int argc, char** argv) {
  namespace bench = lwsim::bench;
  const absl::StatusOr<bench::Flags> flags = bench::ReadFlags(argc, argv);
  if (!flags.ok()) {
    absl::FPrintF(stderr, "bench_lwlock: %s\n", flags.status().message());
    return 2;
  }
  benchmark::Initialize(&argc, argv, bench::PrintHelp);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext(
      "lwsim", absl::StrFormat(
                   "with more than %d real threads, blk reflects preemption; "
                   "simulated cases are in virtual time",
                   lwsim::internal::HostCores()));
  for (const auto family :
       {bench::RegisterLWLock, bench::RegisterSpinDelay,
        bench::RegisterProcArray, bench::RegisterClog, bench::RegisterWalInsert,
        bench::RegisterPgbench, bench::RegisterSimulator}) {
    family(*flags);
  }
  bench::LockLinesReporter reporter(*benchmark::CreateDefaultDisplayReporter());
  const size_t matched = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return matched == 0 ? 2 : reporter.has_errors() ? 1 : 0;
}
