#include "report/compare/compare_change.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLeastPrinted = 0.0005;  // It rounds to 0.1%.

uint64_t SeedOf(const Result& run) { return run.config.random_seed; }
uint64_t FitOf(const Result& run) {
  return static_cast<uint64_t>(run.config.fit);
}

template <class KeyOf>
bool HaveTheSame(const Case& a, const Case& b, const KeyOf& key_of) {
  std::set<decltype(key_of(a.first()))> keys[2];
  for (const Result* run : a.runs) keys[0].insert(key_of(*run));
  for (const Result* run : b.runs) keys[1].insert(key_of(*run));
  return keys[0].size() > 1 && keys[0] == keys[1];
}

double Relative(double from, double to) {
  if (from == to) return 0;
  return from == 0 ? kInfinity : (to - from) / from;
}

Direction DirectionOf(const Change& change) {
  const double least = std::min(change.least, change.of_means);
  const double greatest = std::max(change.greatest, change.of_means);
  if (least >= kLeastPrinted) return Direction::kUp;
  if (greatest <= -kLeastPrinted) return Direction::kDown;
  if (change.least == 0 && change.greatest == 0) return Direction::kSame;
  return std::max(-least, greatest) < kLeastPrinted ? Direction::kSlight
                                                    : Direction::kUndecided;
}

}  // namespace

RunPairs::RunPairs(const Case& a, const Case& b) {
  const bool by_fit =
      a.first().config.on == b.first().config.on && HaveTheSame(a, b, FitOf);
  const bool by_seed =
      HaveTheSame(a, b, SeedOf) && HaveTheSame(a, b, [&](const Result& run) {
        return std::pair(SeedOf(run), by_fit ? FitOf(run) : 0);
      });
  std::map<std::pair<uint64_t, uint64_t>, CasePair> alike;
  const auto group_of = [&](const Result* run) -> CasePair& {
    return alike[{by_seed ? SeedOf(*run) : 0, by_fit ? FitOf(*run) : 0}];
  };
  for (const Result* run : a.runs) group_of(run).first.runs.push_back(run);
  for (const Result* run : b.runs) group_of(run).second.runs.push_back(run);
  for (auto& [key, group] : alike) {
    count += group.first.runs.size() * group.second.runs.size();
    groups.push_back(std::move(group));
  }
  if (count == 1) {
    method =
        "With one run a side there is no range, and a small change may be "
        "noise.";
    return;
  }
  method = absl::StrCat("A and B are means. The range is over ",
                        WithCommas(count), " pairs of runs, ",
                        by_fit && by_seed ? "each with the same seed and fit"
                        : by_fit          ? "each with the same fit"
                        : by_seed         ? "each with the same seed"
                                          : "each of A's with each of B's",
                        ".");
}

std::optional<Change> ChangeOf(const Case& a, const Case& b,
                               const RunPairs& pairs,
                               const Case::Figure& figure) {
  Change change = {.least = kInfinity, .greatest = -kInfinity};
  for (const auto& [left, right] : pairs.groups) {
    const std::optional<Spread> from = left.SpreadOf(figure);
    const std::optional<Spread> to = right.SpreadOf(figure);
    if (!from || !to) continue;
    // Of all a group's pairs, those of its extremes change least and most.
    change.least = std::min(change.least, Relative(from->greatest, to->least));
    change.greatest =
        std::max(change.greatest, Relative(from->least, to->greatest));
  }
  if (change.least > change.greatest) return std::nullopt;
  change.of_means = Relative(a.SpreadOf(figure).value_or(Spread()).mean,
                             b.SpreadOf(figure).value_or(Spread()).mean);
  change.direction = DirectionOf(change);
  return change;
}

std::string FormatChange(double change) {
  if (change == 0) return "0%";
  if (std::abs(change) < kLeastPrinted) return "0.0%";
  if (change == kInfinity) return "from 0";
  if (change >= 99'999) return ">x99999";
  if (change >= 9.995) return absl::StrFormat("x%.0f", change + 1);
  const bool is_large = change >= 0.9995 || change == -1;
  return absl::StrFormat("%+.*f%%", is_large ? 0 : 1, 100 * change);
}

std::string FormatRange(const Change& change) {
  const std::string least = FormatChange(change.least);
  const std::string greatest = FormatChange(change.greatest);
  return least == greatest ? least : absl::StrCat(least, " to ", greatest);
}

std::string FormatFigure(double value) {
  if (value == 0) return "0";
  if (value < 0.0001 || value >= 1e15) return absl::StrFormat("%.1e", value);
  if (value >= 1e11) return absl::StrFormat("%.0fG", value / 1e9);
  if (value >= 9'999'999) return absl::StrFormat("%.1fM", value / 1e6);
  if (value >= 999.95) return WithCommas(static_cast<uint64_t>(llround(value)));
  const int decimals = value >= 100    ? 1
                       : value >= 1    ? 2
                       : value >= 0.01 ? 3
                                       : 5;
  return absl::StrFormat("%.*f", decimals, value);
}

}  // namespace lwsim::internal
