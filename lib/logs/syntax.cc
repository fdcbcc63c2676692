#include "logs/syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "absl/strings/numbers.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

bool IsBlank(char letter) { return letter == ' ' || letter == '\t'; }

// Inlined with a constant length, the comparison is a load or two.
[[gnu::always_inline]] inline bool Skip(std::string_view& text,
                                        std::string_view start) {
  if (text.size() < start.size() ||
      std::memcmp(text.data(), start.data(), start.size()) != 0) {
    return false;
  }
  text.remove_prefix(start.size());
  return true;
}

// Up to 18 digits, which cannot overflow.
[[gnu::always_inline]] inline bool TakeNumber(std::string_view& text,
                                              uint64_t& number) {
  size_t length = 0;
  uint64_t value = 0;
  for (; length < text.size() && IsDigit(text[length]); ++length) {
    value = 10 * value + static_cast<uint64_t>(text[length] - '0');
  }
  number = value;
  text.remove_prefix(length);
  return length > 0 && length <= 18;
}

constexpr uint8_t kNotHex = 0x10;
constexpr auto kHexDigits = [] {
  std::array<uint8_t, 256> values = {};
  values.fill(kNotHex);
  for (uint8_t i = 0; i < 16; ++i) {
    values[static_cast<uint8_t>("0123456789abcdef"[i])] = i;
    values[static_cast<uint8_t>("0123456789ABCDEF"[i])] = i;
  }
  return values;
}();

// With no branch on each digit: std::from_chars took an eighth of the time.
bool ParseAddress(std::string_view word, uint64_t& address) {
  // Windows prints all sixteen digits and no "0x".
  if (!Skip(word, "0x") && word.size() != 16) return false;
  uint64_t value = 0;
  uint8_t seen = 0;
  for (const char letter : word) {
    const uint8_t digit = kHexDigits[static_cast<uint8_t>(letter)];
    value = value << 4 | digit;
    seen |= digit;
  }
  address = value;
  return (seen & kNotHex) == 0 && !word.empty() && word.size() <= 16;
}

// In `shape`, 9 stands for any digit.
bool StartsLike(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(),
                    [](char wanted, char letter) {
                      return wanted == '9' ? IsDigit(letter) : wanted == letter;
                    });
}

bool SkipLogPrefix(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view first = TakeWord(rest);
  const std::string_view after_first = rest;
  const std::string_view second = TakeWord(rest);
  const std::string_view after_second = rest;
  const std::string_view third = TakeWord(rest);
  if (second == "|") {  // docker compose: "db-1  | "
    text = after_second;
  } else if (StartsLike(first, "9999-99-99T99:99")) {
    // journalctl -o short-iso, a container runtime's file, or docker logs -t.
    const bool has_more = third.ends_with("]:") || second.starts_with("std");
    text = has_more ? rest : after_first;
  } else if (StartsLike(third, "99:99:99") && !TakeWord(rest).empty() &&
             TakeWord(rest).ends_with(':')) {
    text = rest;  // "Jul 25 15:07:00 host postgres[812]: "
  } else {
    return false;
  }
  Skip(text, " ");
  return true;
}

}  // namespace

std::string_view TakeWord(std::string_view& text) {
  const auto* begin = std::find_if_not(text.begin(), text.end(), IsBlank);
  const auto* end = std::find_if(begin, text.end(), IsBlank);
  text = {end, text.end()};
  return {begin, end};
}

std::optional<uint64_t> ParseCount(std::string_view word) {
  uint64_t count = 0;
  const auto [stop, error] =
      std::from_chars(word.data(), word.data() + word.size(), count);
  if (error != std::errc()) return std::nullopt;
  word.remove_prefix(static_cast<size_t>(stop - word.data()));
  while (StartsLike(word, ",999")) {
    word.remove_prefix(1);
    const size_t before = word.size();
    uint64_t group = 0;
    TakeNumber(word, group);
    if (before - word.size() != 3 || count >= UINT64_MAX / 1000) {
      return std::nullopt;
    }
    count = 1000 * count + group;
  }
  // The end of a string in docker's JSON, and of a colour.
  for (const char* end : {"\\n", "\\r", "\"", "\x1B["}) {
    if (word.starts_with(end)) return count;
  }
  if (word.find_first_not_of(".,;)`\x1A") != std::string_view::npos) {
    return std::nullopt;
  }
  return count;
}

std::optional<double> ParseFigure(std::string_view word) {
  std::string digits(word);
  if (Contains(word, ".")) std::erase(digits, ',');
  double figure = 0;
  if (!absl::SimpleAtod(digits, &figure) || !(figure >= 0 && figure < 1e12)) {
    return std::nullopt;
  }
  return figure;
}

bool ParseKey(std::string_view key, Record& record) {
  record.tranche = {};
  record.kind = KeyKind::kId;
  if (key.empty()) return false;
  if (std::string_view rest = key; IsDigit(key[0])) {
    // People add the name: "4 (ProcArrayLock)".
    if (TakeNumber(rest, record.id) &&
        (rest.empty() || (rest.starts_with(" (") && rest.ends_with(')')))) {
      return true;
    }
  }
  const auto* blank =
      static_cast<const char*>(memrchr(key.data(), ' ', key.size()));
  const size_t space =
      blank == nullptr ? 0 : static_cast<size_t>(blank - key.data());
  std::string_view last = key.substr(space + 1);
  if (space > 0 && !last.empty() && IsDigit(last[0])) {
    record.tranche = key.substr(0, space);
    record.kind = KeyKind::kAddressed;
    if (ParseAddress(last, record.id)) return true;
    record.kind = KeyKind::kIndexed;
    return TakeNumber(last, record.id) && last.empty();
  }
  record.kind = KeyKind::kNamed;
  record.tranche = key;
  record.id = 0;
  return record.IsSum() && !IsDigit(key[0]) && !Contains(key, ": ");
}

bool ParseServerLine(std::string_view line, Record& record) {
  uint64_t pid = 0;
  if (!Skip(line, "PID ") || !TakeNumber(line, pid) ||
      !Skip(line, " lwlock ")) {
    return false;
  }
  record.pid = static_cast<int64_t>(pid);
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos ||
      !ParseKey(line.substr(0, colon), record)) {
    return false;
  }
  line.remove_prefix(colon);
  Counters& counters = record.counters;
  if (!Skip(line, ": shacq ") || !TakeNumber(line, counters[0]) ||
      !Skip(line, " exacq ") || !TakeNumber(line, counters[1]) ||
      !Skip(line, " blk ") || !TakeNumber(line, counters[2])) {
    return false;
  }
  record.printed = 3;
  counters[3] = counters[4] = 0;
  if (Skip(line, " spindelay ")) {
    if (!TakeNumber(line, counters[record.printed++])) return false;
    if (Skip(line, " dequeue self ") &&
        !TakeNumber(line, counters[record.printed++])) {
      return false;
    }
  }
  return line.empty() || Skip(line, "\\n\"");
}

bool HasEnoughCounters(const Record& record) {
  if (record.IsSum() || record.kind == KeyKind::kId) return record.printed >= 3;
  return record.printed >= (record.kind == KeyKind::kIndexed ? 4 : 5);
}

std::optional<std::string_view> ServerMessage(std::string_view line) {
  const auto is_capital = [](char letter) {
    // A translation's may be in any alphabet.
    return (letter >= 'A' && letter <= 'Z') || (letter & 0x80) != 0;
  };
  for (size_t at = line.find(':', 3); at != std::string_view::npos;
       at = line.find(':', at + 1)) {
    std::string_view rest = line.substr(at);
    if (Skip(rest, ":  ") && is_capital(line[at - 2]) &&
        is_capital(line[at - 3])) {
      return rest;
    }
  }
  return std::nullopt;
}

BareLine WithoutPrefixes(std::string_view line) {
  BareLine bare;
  bare.whole = line;
  for (int prefixes = 0;; ++prefixes) {
    const size_t end = std::min(line.find_first_not_of("> \t"), line.size());
    const std::string_view marks = line.substr(0, end);
    bare.quote_depth +=
        static_cast<int>(std::count(marks.begin(), marks.end(), '>'));
    bare.is_indented = marks.ends_with('\t') || marks.ends_with("  ");
    line.remove_prefix(end);
    if (prefixes == 2 || !SkipLogPrefix(line)) break;
    bare.had_log_prefix = true;
  }
  bare.text = Trimmed(line);
  return bare;
}

bool HasTimestamp(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (StartsLike(text, "99:99:99") || StartsLike(text, "9999-99-99")) {
      return true;
    }
  }
  return false;
}

}  // namespace lwsim::internal
