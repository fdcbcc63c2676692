// The values that a setting accepts, to and from text.

#ifndef LWSIM_LIB_CONFIG_SETTING_VALUES_H_
#define LWSIM_LIB_CONFIG_SETTING_VALUES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/units.h"

namespace lwsim::internal {

// One of `words`, which stand for 0, 1 and so on, or else a quantity.
struct Domain {
  // As "off, on" or "1ms to 10s".
  std::string Describe() const;
  absl::StatusOr<int64_t> Parse(std::string_view text) const;
  std::string Format(int64_t value) const;

  std::vector<std::string> words = {};
  std::vector<std::string> also_on = {};  // More words for a flag's "on".
  Units units = {};
  int64_t implied_unit = 1;
  std::string_view least = {};
  std::string_view most = {};
  bool is_fraction = false;  // Kept in thousandths.
  Notation notation = Notation::kDecimal;
  bool is_list = false;  // Of anything. It is 1 if it has the last of `words`.
};

// Without the white space and the single quotes around it.
std::string_view WithoutQuotes(std::string_view text);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_SETTING_VALUES_H_
