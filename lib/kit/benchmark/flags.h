#ifndef LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_
#define LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "lwsim/internal/lock_load.h"

namespace lwsim::internal {

// Our own flags, and those of Google Benchmark's that it keeps to itself.
struct BenchmarkFlags {
  // From the process's own command line, since cases are registered before
  // main.
  static const BenchmarkFlags& Get();
  static BenchmarkFlags Parse(std::span<const std::string> arguments);

  // A lock's mix, with what the flags change. A case that only reads or only
  // writes is named for that, and stays so.
  LockMix Applied(const LockMix& mix) const {
    const bool is_mixed = mix.writes.part % mix.writes.whole != 0;
    return {is_mixed ? writes.value_or(mix.writes) : mix.writes,
            hold.value_or(mix.hold), think.value_or(mix.think)};
  }

  absl::Status status;
  std::chrono::nanoseconds window = std::chrono::milliseconds(500);
  std::optional<std::string> machine;
  std::optional<std::string> machine_name;  // What it calls itself.
  std::optional<std::chrono::nanoseconds> hold;
  std::optional<std::chrono::nanoseconds> think;
  std::optional<Share> writes;
  std::string pacing;  // Those three, as they were typed.
};

// What --help adds to Google Benchmark's.
extern const char* const kBenchmarkFlagsHelp;

// The value of --NAME=VALUE, the last if there are several. Like Google
// Benchmark, it falls back on the environment variable NAME in capitals.
std::optional<std::string> LibraryFlag(std::span<const std::string> arguments,
                                       const std::string& name);

// Without our flags, and with the minimum time as this release wants it.
std::vector<std::string> ArgumentsForLibrary(
    std::span<const std::string> arguments);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_
