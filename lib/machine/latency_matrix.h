#ifndef LWSIM_LIB_MACHINE_LATENCY_MATRIX_H_
#define LWSIM_LIB_MACHINE_LATENCY_MATRIX_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "machine/latency_table.h"
#include "machine/machine.h"

namespace lwsim::internal {

// `machine`, with the shape and the transfer times that the matrix shows.
// Hardware threads of one core become one core.
Machine WithLatencies(Machine machine, const LatencyMatrix& matrix,
                      std::string_view source);

// The machine of the text's first table.
absl::StatusOr<Machine> ParseLatencyMatrix(std::string_view text,
                                           const Machine& base);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_MACHINE_LATENCY_MATRIX_H_
