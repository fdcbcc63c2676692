#include "report/compare_change.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "platform/text.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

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

}  // namespace

RunPairs::RunPairs(const Case& a, const Case& b) {
  const bool by_fit =
      a.first().config.on == b.first().config.on && HaveTheSame(a, b, FitOf);
  const bool by_seed =
      HaveTheSame(a, b, SeedOf) && HaveTheSame(a, b, [&](const Result& run) {
        return std::pair(SeedOf(run), by_fit ? FitOf(run) : 0);
      });
  for (const Result* left : a.runs) {
    for (const Result* right : b.runs) {
      if ((by_fit && FitOf(*left) != FitOf(*right)) ||
          (by_seed && SeedOf(*left) != SeedOf(*right))) {
        continue;
      }
      all.emplace_back(left, right);
    }
  }
  if (all.size() == 1) {
    method =
        "With one run a side there is no range, and a small change may be "
        "noise.";
    return;
  }
  method = absl::StrCat("A and B are means. The range is over ", all.size(),
                        " pairs of runs, ",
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
  for (const auto& [left, right] : pairs.all) {
    const std::optional<double> from = figure(*left);
    const std::optional<double> to = figure(*right);
    if (!from || !to) continue;
    change.least = std::min(change.least, Relative(*from, *to));
    change.greatest = std::max(change.greatest, Relative(*from, *to));
  }
  if (change.least > change.greatest) return std::nullopt;
  change.of_means = Relative(a.SpreadOf(figure).value_or(Spread()).mean,
                             b.SpreadOf(figure).value_or(Spread()).mean);
  change.direction = change.least > 0                  ? Direction::kUp
                     : change.greatest < 0             ? Direction::kDown
                     : change.least == change.greatest ? Direction::kSame
                                                       : Direction::kUndecided;
  return change;
}

std::string FormatChange(double change) {
  if (change == 0) return "0%";
  if (change == kInfinity) return "from 0";
  if (change >= 99'999) return ">x99999";
  if (change >= 9.995) return absl::StrFormat("x%.0f", change + 1);
  const bool is_large = change >= 0.9995 || change == -1;
  return absl::StrFormat("%+.*f%%", is_large ? 0 : 1, 100 * change);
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
