#include "kit/benchmark/flags.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "absl/strings/numbers.h"
#include "platform/text.h"
#include "sim/machine_file.h"

namespace lwsim::internal {
namespace {

absl::Status ReadInto(BenchmarkFlags& flags) {
  constexpr std::string_view kMinTimeFlag = "--benchmark_min_time=";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
  const char* inherited = std::getenv("BENCHMARK_MIN_TIME");
  std::string min_time = inherited != nullptr ? inherited : "0.5";
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string one; std::getline(arguments, one, '\0');) {
    if (one.starts_with(kMinTimeFlag))
      min_time = one.substr(kMinTimeFlag.size());
    if (one.starts_with(kMachineFlag))
      flags.machine = one.substr(kMachineFlag.size());
  }
  double seconds = 0;
  if (!absl::SimpleAtod(min_time, &seconds) ||
      !(seconds >= 0 && seconds <= 1e6)) {
    return absl::InvalidArgumentError(
        "--benchmark_min_time must be a bare number of seconds, not " +
        Quoted(min_time));
  }
  flags.window =
      std::chrono::nanoseconds(std::llround(std::max(seconds, 1e-3) * 1e9));
  if (!flags.machine) return absl::OkStatus();
  const absl::StatusOr<Machine> machine = LoadMachine(*flags.machine);
  if (machine.ok()) flags.machine_name = machine->name;
  return machine.status();
}

}  // namespace

const BenchmarkFlags& BenchmarkFlags::Get() {
  static const BenchmarkFlags* const flags = [] {
    auto* read = new BenchmarkFlags();
    read->status = ReadInto(*read);
    return read;
  }();
  return *flags;
}

}  // namespace lwsim::internal
