// The numbers on each line of a latency table, whatever stands around them.

#ifndef LWSIM_LIB_MACHINE_LATENCY_ROWS_H_
#define LWSIM_LIB_MACHINE_LATENCY_ROWS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

struct NumberRow {
  size_t line = 0;
  bool follows_text = false;
  std::vector<double> numbers = {};
  size_t words = 0;  // Cells that are neither numbers nor blank.
  std::string first_word = {};
  size_t its_column = 0;
};
using NumberRows = std::vector<NumberRow>;

// Lines of text are passed over, but a word among a row's numbers is an error.
absl::StatusOr<NumberRows> RowsOfNumbers(std::string_view text);

// Whether they are whole and rising.
bool AreCpuNumbers(const std::vector<double>& numbers);

// "line N", and then `fault`.
absl::Status BadLine(size_t line, const std::string& fault);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_MACHINE_LATENCY_ROWS_H_
