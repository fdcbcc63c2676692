#ifndef LWSIM_LIB_MACHINE_LATENCY_TABLE_H_
#define LWSIM_LIB_MACHINE_LATENCY_TABLE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// Row i has the one-way hand-off times, in ns, from CPU i to the CPUs before
// it.
using LatencyMatrix = std::vector<std::vector<double>>;

// Each table of core-to-core latencies in a file or a pasted screen: one or
// more. docs/machines.md has the forms. Every failure is kInvalidArgument.
absl::StatusOr<std::vector<LatencyMatrix>> ReadLatencyTables(
    std::string_view text);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_MACHINE_LATENCY_TABLE_H_
