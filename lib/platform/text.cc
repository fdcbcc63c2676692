#include "platform/text.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lwsim::internal {
namespace {

bool SameLetter(char a, char b) {
  return absl::ascii_tolower(static_cast<unsigned char>(a)) ==
         absl::ascii_tolower(static_cast<unsigned char>(b));
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (SameLetter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool SameName(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), SameLetter);
}

std::string_view Trimmed(std::string_view text) {
  const absl::string_view trimmed =
      absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::Utf8SafeCEscape(std::string(text)), "\"");
}

std::string Printable(std::string_view text, size_t most) {
  std::string plain(text);
  if (plain.size() > most) {
    size_t end = most - 3;
    while (end > 0 && (plain[end] & 0xC0) == 0x80) --end;  // Inside a letter.
    plain.replace(end, std::string::npos, "...");
  }
  std::replace_if(plain.begin(), plain.end(), absl::ascii_iscntrl, ' ');
  return plain;
}

std::string_view WithPlainSpaces(std::string_view text, std::string& scratch) {
  static constexpr std::pair<std::string_view, std::string_view> kSpaces[] = {
      {"\xC2\xA0", " "},     {"\xE2\x80\xAF", " "}, {"\xE2\x80\x87", " "},
      {"\xE2\x80\x89", " "}, {"\xE2\x80\x8B", ""},  {"\xEF\xBB\xBF", ""}};
  if (std::all_of(text.begin(), text.end(), absl::ascii_isascii)) return text;
  scratch.clear();
  while (!text.empty()) {
    const auto* space = std::find_if(
        std::begin(kSpaces), std::end(kSpaces),
        [text](const auto& one) { return text.starts_with(one.first); });
    if (space != std::end(kSpaces)) {
      scratch += space->second;
      text.remove_prefix(space->first.size());
      continue;
    }
    // In UTF-8 this byte never follows ASCII, so it is Latin-1's space.
    const bool is_latin_space =
        text[0] == '\xA0' && (scratch.empty() || (scratch.back() & 0x80) == 0);
    scratch += is_latin_space ? ' ' : text[0];
    text.remove_prefix(1);
  }
  return scratch;
}

std::string WithCommas(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string Nearest(std::string_view name,
                    const std::vector<std::string>& candidates) {
  // Extra letters in the candidate are cheap, so that a fragment such as
  // "clog" finds "CLogBuffer" and not whichever name is shortest.
  const auto cost = [name](const std::string& candidate) {
    const size_t extra =
        candidate.size() - std::min(candidate.size(), name.size());
    return 4 * EditDistance(name, candidate) - 3 * extra;
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](const std::string& a, const std::string& b) {
                             return cost(a) < cost(b);
                           });
}

absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& candidates) {
  constexpr size_t kMostToList = 8;
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown ", std::string(kind), " ", Quoted(name), "; did you mean ",
      Quoted(Nearest(name, candidates)), "? ",
      candidates.size() <= kMostToList
          ? absl::StrCat("Accepted: ", absl::StrJoin(candidates, ", "))
          : "`lwsim list` shows them all"));
}

absl::StatusOr<size_t> FindName(std::string_view kind, std::string_view name,
                                const std::vector<std::string>& candidates) {
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (SameName(name, candidates[i])) return i;
  }
  return UnknownName(kind, name, candidates);
}

absl::Status CheckRange(std::string_view name, int64_t value, int64_t least,
                        int64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(std::string(name), " must be from ", least, " to ", most,
                   ", not ", value));
}

}  // namespace lwsim::internal
