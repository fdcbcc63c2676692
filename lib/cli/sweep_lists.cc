#include "cli/sweep_lists.h"

#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace lwsim::internal {

absl::StatusOr<ValueList> SplitList(const char* flag, std::string_view text) {
  ValueList values(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\\,")) {
      values.back() += text[++i];
    } else if (text[i] == ',') {
      values.emplace_back();
    } else {
      values.back() += text[i];
    }
  }
  for (std::string& value : values) {
    value = std::string(Trimmed(value));
    if (value.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(flag, " has an empty value in ", Quoted(text)));
    }
  }
  return values;
}

ValueList JoinedByName(
    const ValueList& texts,
    const std::function<std::string(std::string_view)>& canonical) {
  ValueList joined;
  std::map<std::string, size_t> places;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) return {text};  // Its point reports it.
    const auto [place, is_first] = places.emplace(
        canonical(Trimmed(text.substr(0, equals))), joined.size());
    if (is_first) {
      joined.push_back(text);
    } else {
      joined[place->second] += "," + text.substr(equals + 1);
    }
  }
  return joined;
}

absl::StatusOr<ValueList> SplitFiles(const char* flag,
                                     const std::string& text) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(text, ignored)) return ValueList{text};
  return SplitList(flag, text);
}

}  // namespace lwsim::internal
