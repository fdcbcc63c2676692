#include "sql/literals.h"

#include <charconv>
#include <chrono>
#include <cmath>
#include <string>

#include "base/text.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr Datum kOneSecond = 1'000'000;
// Far from any date, and from an overflow.
constexpr Datum kEndOfTime = Datum{1} << 61;

constexpr TimeUnit kSqlTimeUnits[] = {
    {"microsecond microseconds us usec usecs", 1},
    {"millisecond milliseconds ms msec msecs", 1'000},
    {"second seconds s sec secs", kOneSecond},
    {"minute minutes m min mins", 60 * kOneSecond},
    {"hour hours h hr hrs", 3'600 * kOneSecond},
    {"day days d", kMicrosecondsPerDay},
    {"week weeks w", 7 * kMicrosecondsPerDay},
    {"month months mon mons", kMicrosecondsPerMonth, 1},
    {"quarter", 3 * kMicrosecondsPerMonth, 3},
    {"year years y yr yrs", 12 * kMicrosecondsPerMonth, 12},
};

// Each of these takes from the front of `text`.
bool TakeMark(std::string_view& text, std::string_view marks) {
  if (text.empty() || marks.find(text[0]) == marks.npos) return false;
  text.remove_prefix(1);
  return true;
}

template <class Number>
bool TakeNumber(std::string_view& text, Number& number) {
  const std::from_chars_result read =
      std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc()) return false;
  text.remove_prefix(static_cast<size_t>(read.ptr - text.data()));
  return true;
}

// After the hours: ":30" or ":30:15.5", in microseconds.
std::optional<Datum> TakeMinutes(std::string_view& text) {
  uint8_t minutes = 0;
  double seconds = 0;
  if (!TakeMark(text, ":") || !TakeNumber(text, minutes) ||
      (TakeMark(text, ":") && !TakeNumber(text, seconds)) || minutes > 59 ||
      !(seconds >= 0 && seconds <= 60)) {
    return std::nullopt;
  }
  return Datum{minutes} * 60 * kOneSecond + std::llround(seconds * 1e6);
}

template <class Number>
std::optional<Number> ParseWholly(std::string_view text) {
  text = Trimmed(text);
  TakeMark(text, "+");
  Number number = 0;
  if (!TakeNumber(text, number) || !text.empty()) return std::nullopt;
  return number;
}

}  // namespace

std::span<const TimeUnit> TimeUnits() { return kSqlTimeUnits; }

const TimeUnit* FindTimeUnit(std::string_view name) {
  const std::string lower = LowerCase(name);
  for (const TimeUnit& unit : kSqlTimeUnits) {
    if (IsAmong(lower, unit.names)) return &unit;
  }
  return nullptr;
}

std::optional<Datum> ParseInteger(std::string_view text) {
  return ParseWholly<Datum>(text);
}

std::optional<double> ParseReal(std::string_view text) {
  const std::optional<double> real = ParseWholly<double>(text);
  return real && std::isfinite(*real) ? real : std::nullopt;
}

std::optional<bool> ParseBoolean(std::string_view text) {
  const std::string word = LowerCase(Trimmed(text));
  if (IsAmong(word, "t tr tru true y ye yes on 1")) return true;
  if (IsAmong(word, "f fa fal fals false n no of off 0")) return false;
  return std::nullopt;
}

std::optional<Datum> ParseTimestamp(std::string_view text) {
  text = Trimmed(text);
  if (SameName(text, "epoch")) return 0;
  if (SameName(text, "infinity")) return kEndOfTime;
  if (SameName(text, "-infinity")) return -kEndOfTime;
  int16_t year = 0;
  uint8_t month = 0;
  uint8_t day = 0;
  if (text.find_first_of("-/") != 4 || !TakeNumber(text, year) ||
      !TakeMark(text, "-/") || !TakeNumber(text, month) ||
      !TakeMark(text, "-/") || !TakeNumber(text, day)) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date =
      std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  Datum time = std::chrono::sys_days(date).time_since_epoch().count() *
               kMicrosecondsPerDay;
  uint16_t hours = 0;
  if (TakeMark(text, " T") && TakeNumber(text, hours)) {
    const std::optional<Datum> minutes = TakeMinutes(text);
    if (!minutes || hours > 24) return std::nullopt;
    time += Datum{hours} * 3'600 * kOneSecond + *minutes;
  }
  text = Trimmed(text);
  if (text.empty() || IsAmong(LowerCase(text), "z utc gmt")) return time;
  const Datum sign = text.starts_with('-') ? -1 : 1;
  if (!TakeMark(text, "+-") || !TakeNumber(text, hours)) return std::nullopt;
  const Datum minutes =
      hours < 100 ? hours * 60 : hours / 100 * 60 + hours % 100;
  const Datum offset =
      minutes * 60 * kOneSecond + TakeMinutes(text).value_or(0);
  if (!text.empty()) return std::nullopt;
  return time - sign * offset;
}

std::optional<Interval> ParseInterval(std::string_view text,
                                      std::string_view implied) {
  double microseconds = 0;
  double months = 0;
  text = Trimmed(text);
  TakeMark(text, "@");
  do {
    text = Trimmed(text);
    TakeMark(text, "+");
    double count = 0;
    if (!TakeNumber(text, count)) return std::nullopt;
    if (const std::optional<Datum> minutes = TakeMinutes(text)) {
      microseconds +=
          count * 3.6e9 + std::copysign(static_cast<double>(*minutes), count);
    } else {
      text = Trimmed(text);
      const std::string_view word =
          text.substr(0, text.find_first_of(" +-.0123456789"));
      text.remove_prefix(word.size());
      const TimeUnit* unit = FindTimeUnit(word.empty() ? implied : word);
      if (unit == nullptr) return std::nullopt;
      microseconds += count * static_cast<double>(unit->microseconds);
      months += count * static_cast<double>(unit->months);
    }
    if (SameName(Trimmed(text), "ago")) {
      microseconds = -microseconds;
      months = -months;
      text = {};
    }
  } while (!text.empty());
  if (!(std::abs(microseconds) < 1e18 && std::abs(months) < 1e5)) {
    return std::nullopt;
  }
  return Interval{std::llround(microseconds), static_cast<Datum>(months)};
}

}  // namespace lwsim::internal
