// Counts as the cells of a table. Each is "-" if it would divide by zero.

#ifndef LWSIM_LIB_REPORT_FIGURES_H_
#define LWSIM_LIB_REPORT_FIGURES_H_

#include <cstdint>
#include <string>

#include "absl/strings/str_format.h"

namespace lwsim::internal {

inline std::string Ratio(uint64_t part, uint64_t whole, int decimals) {
  if (whole == 0) return "-";
  return absl::StrFormat(
      "%.*f", decimals, static_cast<double>(part) / static_cast<double>(whole));
}

inline std::string Share(uint64_t part, uint64_t whole) {
  if (whole == 0) return "-";
  return absl::StrFormat(
      "%.1f%%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_FIGURES_H_
