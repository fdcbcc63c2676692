// Quantities as postgresql.conf writes them: "8GB", "200ms", "15min".

#ifndef LWSIM_LIB_BASE_UNITS_H_
#define LWSIM_LIB_BASE_UNITS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lwsim::internal {

struct Unit {
  std::string_view name;
  int64_t size;
};

// Ascending. Empty for a plain count.
using Units = std::span<const Unit>;

inline constexpr Unit kByteUnits[] = {{"B", 1},
                                      {"kB", int64_t{1} << 10},
                                      {"MB", int64_t{1} << 20},
                                      {"GB", int64_t{1} << 30},
                                      {"TB", int64_t{1} << 40}};
inline constexpr Unit kTimeUnits[] = {{"ns", 1},
                                      {"us", 1'000},
                                      {"ms", 1'000'000},
                                      {"s", 1'000'000'000},
                                      {"min", 60'000'000'000},
                                      {"h", 3'600'000'000'000},
                                      {"d", 86'400'000'000'000}};

enum class Notation {
  kDecimal,
  // As PostgreSQL's parse_int: also 0x1f, octal 017 and 1e3, and a plain count
  // is rounded.
  kServer,
};

// Returns the quantity in the smallest unit. A number without a unit is
// multiplied by `implied`; if that is 0, only zero may go without.
absl::StatusOr<int64_t> ParseQuantity(std::string_view text, Units units,
                                      int64_t implied,
                                      Notation notation = Notation::kDecimal);

// In the largest unit that is exact.
std::string FormatQuantity(int64_t value, Units units);

// The shortest text, without an exponent, that reads back as the same number.
std::string ExactNumber(double number);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_UNITS_H_
