// Constants as SQL spells them.

#ifndef LWSIM_SQL_LITERALS_H_
#define LWSIM_SQL_LITERALS_H_

#include <optional>
#include <span>
#include <string_view>

#include "plan/expression.h"

namespace lwsim::internal {

inline constexpr Datum kMicrosecondsPerMonth = 30 * kMicrosecondsPerDay;

struct TimeUnit {
  std::string_view names;  // Spaces separate them.
  Datum microseconds;
  Datum months = 0;
};

struct Interval {
  Datum microseconds = 0;  // With 30 days for each month.
  Datum months = 0;
};

std::span<const TimeUnit> TimeUnits();
const TimeUnit* FindTimeUnit(std::string_view name);

std::optional<Datum> ParseInteger(std::string_view text);
std::optional<double> ParseReal(std::string_view text);
std::optional<bool> ParseBoolean(std::string_view text);
// As ISO 8601 has it, with or without a time and an offset.
std::optional<Datum> ParseTimestamp(std::string_view text);
// "1 day 02:30", "90 min ago". A bare number is in `implied`.
std::optional<Interval> ParseInterval(std::string_view text,
                                      std::string_view implied = "second");

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_LITERALS_H_
