#include "run/units.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

absl::Status BadUnit(std::string_view text, std::string_view fault,
                     Units units) {
  std::string names;
  for (const Unit& unit : units) {
    names.append(names.empty() ? "" : ", ").append(unit.name);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(text), " has ", std::string(fault), " unit; use one of ", names));
}

}  // namespace

absl::StatusOr<int64_t> ParseQuantity(std::string_view text, Units units,
                                      int64_t implied) {
  const std::string_view digits =
      text.substr(0, text.find_first_not_of("+-.0123456789"));
  const std::string_view name = Trimmed(text.substr(digits.size()));
  double number = 0;
  if (!absl::SimpleAtod(std::string(digits), &number) ||
      (units.empty() && (!name.empty() || number != std::floor(number)))) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(text), " is not a ", units.empty() ? "whole number" : "number"));
  }
  int64_t size = implied;
  if (!name.empty()) {
    const auto unit =
        std::find_if(units.begin(), units.end(),
                     [&](const Unit& one) { return one.name == name; });
    if (unit == units.end()) return BadUnit(text, "an unknown", units);
    size = unit->size;
  } else if (implied == 0 && number != 0) {
    return BadUnit(text, "no", units);
  }
  // Beyond every setting's range, and within int64_t's.
  constexpr double kHuge = 1e18;
  return std::llround(
      std::clamp(number * static_cast<double>(size), -kHuge, kHuge));
}

std::string FormatQuantity(int64_t value, Units units) {
  for (auto unit = units.rbegin(); unit != units.rend() && value != 0; ++unit) {
    if (value % unit->size == 0) {
      return absl::StrCat(value / unit->size, std::string(unit->name));
    }
  }
  return absl::StrCat(value);
}

}  // namespace lwsim::internal
