#ifndef LWSIM_LIB_SIM_LATENCY_MATRIX_H_
#define LWSIM_LIB_SIM_LATENCY_MATRIX_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/machine.h"

namespace lwsim::internal {

// Row i has the one-way hand-off times, in ns, from CPU i to the CPUs before
// it.
using LatencyMatrix = std::vector<std::vector<double>>;

// `machine`, with the shape and the transfer times that the matrix shows.
// Hardware threads of one core become one core.
Machine WithLatencies(Machine machine, const LatencyMatrix& matrix,
                      std::string_view source);

// Reads the CSV of the core-to-core-latency program.
absl::StatusOr<Machine> ParseLatencyMatrix(std::string_view csv,
                                           const Machine& base);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SIM_LATENCY_MATRIX_H_
