#include "base/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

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

// Each of these two removes the number from the start of `text`.
std::optional<double> TakeDecimal(std::string_view& text) {
  const std::string digits(
      text.substr(0, text.find_first_not_of("+-.0123456789")));
  text.remove_prefix(digits.size());
  double number = 0;
  if (!absl::SimpleAtod(digits, &number)) return std::nullopt;
  return number;
}

std::optional<double> TakeServerNumber(std::string_view& text) {
  const std::string copy(text.substr(text.starts_with('+') ? 1 : 0));
  char* whole_end = nullptr;
  auto number = static_cast<double>(std::strtoll(copy.c_str(), &whole_end, 0));
  const char* end = whole_end;
  if (*end == '.' || *end == 'e' || *end == 'E')
    end = absl::from_chars(copy.data(), copy.data() + copy.size(), number).ptr;
  if (end == copy.data()) return std::nullopt;
  text = text.substr(text.size() - copy.size() +
                     static_cast<size_t>(end - copy.data()));
  return number;
}

}  // namespace

absl::StatusOr<int64_t> ParseQuantity(std::string_view text, Units units,
                                      int64_t implied, Notation notation) {
  const bool is_decimal = notation == Notation::kDecimal;
  std::string_view rest = text;
  const std::optional<double> taken =
      is_decimal ? TakeDecimal(rest) : TakeServerNumber(rest);
  const std::string_view name = Trimmed(rest);
  double number = taken.value_or(0);
  if (units.empty() && !is_decimal) number = std::nearbyint(number);
  if (!taken ||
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

std::string ExactNumber(double number) {
  std::array<char, 400> text;
  return {text.data(), std::to_chars(text.begin(), text.end(), number,
                                     std::chars_format::fixed)
                           .ptr};
}

}  // namespace lwsim::internal
