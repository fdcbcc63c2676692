#include "report/compare/compare_table.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace lwsim::internal {
namespace {

const char* VerdictOn(Direction direction, const Verdicts& verdicts) {
  switch (direction) {
    case Direction::kSame:
      return "same";
    case Direction::kSlight:
      return "";
    case Direction::kUp:
      return verdicts.up;
    case Direction::kDown:
      return verdicts.down;
    case Direction::kUndecided:
      break;
  }
  return "undecided";
}

// A run that lacks one of the rows lacks their sum. It views `rows`.
ComparisonTable::Row SumOfRows(
    const std::vector<const ComparisonTable::Row*>& rows) {
  ComparisonTable::Row sum = *rows.front();
  sum.name = absl::StrCat(rows.size(), rows.size() == 1 ? " other" : " others");
  sum.is_partial = std::any_of(rows.begin(), rows.end(),
                               [](const auto* row) { return row->is_partial; });
  sum.figure = [&rows](const Result& run) -> std::optional<double> {
    double all = 0;
    for (const ComparisonTable::Row* row : rows) {
      const std::optional<double> value = row->figure(run);
      if (!value) return {};
      all += *value;
    }
    return all;
  };
  return sum;
}

}  // namespace

double MeanOf(const Case& side, const Case::Figure& figure) {
  return side.SpreadOf(figure).value_or(Spread()).mean;
}

void ComparisonTable::AddHeading(const std::string& title) {
  rows_.emplace_back();
  rows_.push_back({title, "A", "B", "change"});
  if (pairs_.count > 1) rows_.back().emplace_back("range");
}

void ComparisonTable::Add(const Row& row) {
  std::vector<std::string>& cells = rows_.emplace_back(1, row.name);
  for (const Case* side : {&a_, &b_}) {
    const std::optional<Spread> spread = side->SpreadOf(row.figure);
    const bool is_whole = spread && row.is_count && spread->mean < 1000 &&
                          spread->mean == std::floor(spread->mean);
    cells.push_back(!spread    ? "-"
                    : is_whole ? absl::StrCat(spread->mean)
                               : FormatFigure(spread->mean));
  }
  const std::optional<Change> change = ChangeOf(a_, b_, pairs_, row.figure);
  if (!change) return;
  if (row.is_partial) {
    cells.emplace_back("partial");
    return;
  }
  cells.push_back(FormatChange(change->of_means));
  if (pairs_.count > 1) cells.push_back(FormatRange(*change));
  const bool is_judged = change->direction == Direction::kUp ||
                         change->direction == Direction::kDown;
  cells.emplace_back(is_judged && !(a_.IsSettled() && b_.IsSettled())
                         ? "unsettled"
                         : VerdictOn(change->direction, row.verdicts));
}

// The larger of a part's two figures ranks it, so a new cost is not buried.
void ComparisonTable::AddParts(const std::vector<Row>& parts,
                               const Case::Figure& total, bool all) {
  constexpr double kNegligible = 0.001;
  const double floor_in_a = kNegligible * MeanOf(a_, total);
  const double floor_in_b = kNegligible * MeanOf(b_, total);
  std::vector<std::pair<double, const Row*>> ranked;
  std::vector<const Row*> others;
  for (const Row& part : parts) {
    const double in_a = MeanOf(a_, part.figure);
    const double in_b = MeanOf(b_, part.figure);
    if (in_a + in_b == 0) continue;
    if (all || in_a > floor_in_a || in_b > floor_in_b) {
      ranked.emplace_back(std::max(in_a, in_b), &part);
    } else {
      others.push_back(&part);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](auto& x, auto& y) { return x.first > y.first; });
  for (const auto& [size, part] : ranked) Add(*part);
  if (!others.empty()) Add(SumOfRows(others));
}

}  // namespace lwsim::internal
