#include "base/text.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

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

// Two neighbours that have changed places are one edit.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> last = row;
  std::vector<size_t> before_last = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace =
          last[j - 1] + (SameLetter(a[i - 1], b[j - 1]) ? 0 : 1);
      row[j] = std::min({replace, last[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && SameLetter(a[i - 1], b[j - 2]) &&
          SameLetter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string SortedDigits(std::string text) {
  std::erase_if(text,
                [](unsigned char one) { return !absl::ascii_isdigit(one); });
  std::sort(text.begin(), text.end());
  return text;
}

// How far `name` is from `candidate`, if the one could be meant for the other.
// Both are in lower case.
std::optional<size_t> Closeness(const std::string& name,
                                const std::string& candidate) {
  constexpr size_t kMostEdits = 3;
  if (name.size() < 3 || name.size() > candidate.size() + kMostEdits)
    return std::nullopt;
  // These look alike, but "logged" is not "unlogged", nor is "pg19" "pg18".
  if (candidate == "un" + name || name == "un" + candidate ||
      name == "no" + candidate || name == "no_" + candidate) {
    return std::nullopt;
  }
  const std::string digits = SortedDigits(name);
  if (!digits.empty() && !SortedDigits(candidate).empty() &&
      digits != SortedDigits(candidate)) {
    return std::nullopt;
  }
  const size_t edits = EditDistance(name, candidate);
  const size_t length = std::max(name.size(), candidate.size());
  if (edits <= std::clamp<size_t>(length / 4, 1, kMostEdits)) return edits;
  const bool is_part =
      name.size() > 3 && candidate.find(name) != std::string::npos;
  return is_part ? std::optional(kMostEdits + 1) : std::nullopt;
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

std::string DidYouMean(std::string_view name,
                       const std::vector<std::string>& candidates) {
  constexpr size_t kMostToSuggest = 3;
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  std::map<size_t, std::set<std::string>> by_closeness;
  for (const std::string& candidate : candidates) {
    if (const auto far = Closeness(lower, absl::AsciiStrToLower(candidate)))
      by_closeness[*far].insert(Quoted(candidate));
  }
  if (by_closeness.empty()) return ".";
  const std::set<std::string>& closest = by_closeness.begin()->second;
  if (closest.size() > kMostToSuggest) return ".";
  return absl::StrCat("; did you mean ", absl::StrJoin(closest, " or "), "?");
}

absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& candidates) {
  constexpr size_t kMostToList = 8;
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown ", std::string(kind), " ", Quoted(name),
      DidYouMean(name, candidates), " ",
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
