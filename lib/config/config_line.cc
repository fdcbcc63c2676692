#include "config/config_line.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// Each Take removes what it returns from the start of `rest`.

std::string_view TakeWord(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t=#'"));
  rest = Trimmed(rest.substr(word.size()));
  return word;
}

// After a backslash. Not C's escapes: any other letter stands for itself.
char TakeEscape(std::string_view& rest) {
  constexpr std::string_view kLetters = "bfnrt";
  constexpr std::string_view kControls = "\b\f\n\r\t";
  const std::string_view octal =
      rest.substr(0, std::min<size_t>(3, rest.find_first_not_of("01234567")));
  const char letter = rest.front();
  rest.remove_prefix(std::max<size_t>(1, octal.size()));
  if (!octal.empty())
    return static_cast<char>(std::stoi(std::string(octal), nullptr, 8));
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? letter : kControls[index];
}

absl::StatusOr<std::string> TakeQuoted(std::string_view& rest) {
  std::string text;
  rest.remove_prefix(1);
  while (!rest.empty()) {
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == '\\' && !rest.empty()) {
      text += TakeEscape(rest);
    } else if (letter != '\'') {
      text += letter;
    } else if (rest.starts_with('\'')) {
      text += letter;
      rest.remove_prefix(1);
    } else {
      rest = Trimmed(rest);
      return text;
    }
  }
  return absl::InvalidArgumentError("a quote is not closed");
}

bool IsAtEnd(std::string_view rest) {
  return rest.empty() || rest.front() == '#';
}

std::string Excerpt(std::string_view text) {
  return Quoted(Printable(text, 60));
}

}  // namespace

absl::StatusOr<ConfigLine> ParseConfigLine(std::string_view line) {
  std::string_view rest = Trimmed(line);
  ConfigLine parsed;
  if (IsAtEnd(rest)) return parsed;
  parsed.name = absl::AsciiStrToLower(std::string(TakeWord(rest)));
  if (rest.starts_with('=')) rest = Trimmed(rest.substr(1));
  if (parsed.name.empty() || IsAtEnd(rest) || rest.front() == '=') {
    return absl::InvalidArgumentError("expected NAME = VALUE, not " +
                                      Excerpt(Trimmed(line)));
  }
  // Double quotes, and the curly ones of mail programs.
  for (const std::string_view quote : {"\"", "\u2018", "\u2019", "\u201C"}) {
    if (rest.starts_with(quote)) {
      return absl::InvalidArgumentError(
          "the server takes only plain single quotes, not " + Excerpt(rest));
    }
  }
  LWSIM_ASSIGN_OR_RETURN(std::string value, rest.front() == '\''
                                                ? TakeQuoted(rest)
                                                : std::string(TakeWord(rest)));
  if (!IsAtEnd(rest)) {
    return absl::InvalidArgumentError(absl::StrCat(
        Excerpt(rest), " follows the value of ", Excerpt(parsed.name),
        "; a value of several words needs single quotes, and a comment a #"));
  }
  parsed.value = std::move(value);
  return parsed;
}

}  // namespace lwsim::internal
