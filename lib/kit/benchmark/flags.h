#ifndef LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_
#define LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace lwsim::internal {

inline constexpr std::string_view kMachineFlag = "--lwsim_machine=";

// Read from the process's own command line. Cases are registered before main,
// and Google Benchmark keeps its minimum time to itself.
struct BenchmarkFlags {
  static const BenchmarkFlags& Get();

  absl::Status status;
  std::chrono::nanoseconds window = std::chrono::milliseconds(500);
  std::optional<std::string> machine;
  std::optional<std::string> machine_name;  // What it calls itself.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_FLAGS_H_
