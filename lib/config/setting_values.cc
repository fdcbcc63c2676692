#include "config/setting_values.h"

#include <cmath>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// As PostgreSQL's parse_bool: any prefix that only one of the words has.
std::optional<bool> ParseBoolean(std::string_view text) {
  static constexpr std::pair<std::string_view, bool> kWords[] = {
      {"on", true},   {"true", true},   {"yes", true}, {"1", true},
      {"off", false}, {"false", false}, {"no", false}, {"0", false}};
  std::optional<bool> value;
  for (const auto& [word, meaning] : kWords) {
    if (!SameName(text, word.substr(0, text.size()))) continue;
    if (value) return std::nullopt;
    value = meaning;
  }
  return value;
}

std::vector<std::string> AllWords(const Domain& domain) {
  std::vector<std::string> words = domain.words;
  words.insert(words.end(), domain.also_on.begin(), domain.also_on.end());
  return words;
}

absl::StatusOr<int64_t> ParseWord(const Domain& domain, std::string_view text) {
  if (domain.words == std::vector<std::string>{"off", "on"}) {
    if (const std::optional<bool> value = ParseBoolean(text)) return *value;
  }
  LWSIM_ASSIGN_OR_RETURN(const size_t index,
                         FindName("value", text, AllWords(domain)));
  return index < domain.words.size() ? static_cast<int64_t>(index) : 1;
}

absl::StatusOr<int64_t> ParseFraction(std::string_view text,
                                      const std::string& most) {
  double value = 0;
  if (absl::SimpleAtod(std::string(text), &value) && value >= 0 &&
      value <= std::stod(most))
    return std::llround(value * 1000);
  return absl::InvalidArgumentError("must be from 0 to " + most + ", not " +
                                    Quoted(text));
}

// As in 'auto_explain, "$libdir/pg_stat_statements"'.
bool ListHas(std::string_view list, const std::string& item) {
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(list), absl::ByAnyChar(", \t\"'/."));
  return std::any_of(parts.begin(), parts.end(), [&](const std::string& part) {
    return SameName(part, item);
  });
}

}  // namespace

std::string Domain::Describe() const {
  if (!words.empty()) return absl::StrJoin(AllWords(*this), ", ");
  return absl::StrCat(std::string(least), " to ", std::string(most));
}

absl::StatusOr<int64_t> Domain::Parse(std::string_view text) const {
  if (is_list) return ListHas(text, words.back()) ? 1 : 0;
  if (!words.empty()) return ParseWord(*this, text);
  if (is_fraction) return ParseFraction(text, std::string(most));
  const auto parse = [&](std::string_view one) {
    return ParseQuantity(one, units, implied_unit, notation);
  };
  absl::StatusOr<int64_t> value = parse(text);
  if (value.ok() && (*value < *parse(least) || *value > *parse(most))) {
    return absl::InvalidArgumentError(
        absl::StrCat("must be from ", Describe(), ", not ", Quoted(text)));
  }
  return value;
}

std::string Domain::Format(int64_t value) const {
  if (!words.empty()) return words[static_cast<size_t>(value)];
  return is_fraction ? absl::StrCat(static_cast<double>(value) / 1000)
                     : FormatQuantity(value, units);
}

std::string_view WithoutQuotes(std::string_view text) {
  text = Trimmed(text);
  if (text.size() < 2 || text.front() != '\'' || text.back() != '\'')
    return text;
  return Trimmed(text.substr(1, text.size() - 2));
}

}  // namespace lwsim::internal
