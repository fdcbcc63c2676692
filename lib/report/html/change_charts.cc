// The change in throughput, worked out as `lwsim compare` does it.

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "report/case_order.h"
#include "report/compare/compare_change.h"
#include "report/html/chart_layout.h"
#include "report/html/charts.h"

namespace lwsim::internal {
namespace {

std::vector<CasePair> PairsWithTps(std::vector<Case> cases) {
  std::erase_if(cases,
                [](const Case& one) { return !one.SpreadOf(&Result::tps); });
  return AgainstFirstSeries(cases);
}

// Lines need clients to run along, and a colour each.
bool SuitsCurves(const std::vector<CasePair>& pairs) {
  std::set<int> clients;
  std::set<std::string> series;
  for (const auto& [baseline, one] : pairs) {
    clients.insert(one.clients);
    series.insert(one.series);
  }
  return clients.size() > 1 && !clients.contains(0) &&
         series.size() < kMostLines;
}

}  // namespace

std::vector<Chart> ChangeCharts(const Cases& cases) {
  const std::vector<CasePair> pairs = PairsWithTps(cases.all);
  if (pairs.empty()) return {};
  const std::string& baseline_name = pairs.front().first.series;
  const bool is_curves = SuitsCurves(pairs);
  Chart chart = {
      .topic = "tps-change",
      .title = "Change in throughput",
      .caption = absl::StrCat("Against ", baseline_name, ". "),
      .kind = is_curves ? Chart::Kind::kCurves : Chart::Kind::kRows,
      .value = {"change in tps (%)"},
      .is_wide = true,
      .table = {{"case", "against", "pairs of runs", "change", "range"}},
      .text_columns = 2};
  if (is_curves) {
    for (const Case& one : cases.all) {
      if (one.series != baseline_name || one.clients == 0) continue;
      AddCasePoint(one, {}, chart);
    }
  }
  bool has_range = false;
  for (const auto& [baseline, one] : pairs) {
    const RunPairs runs(baseline, one);
    const std::optional<Change> change =
        ChangeOf(baseline, one, runs, &Result::tps);
    if (!change) continue;
    has_range = has_range || runs.count > 1;
    chart.table.push_back({one.name, baseline.name, absl::StrCat(runs.count),
                           FormatChange(change->of_means),
                           runs.count > 1 ? FormatRange(*change) : ""});
    for (const Case* side : {&baseline, &one}) {
      chart.results.insert(chart.results.end(), side->runs.begin(),
                           side->runs.end());
    }
    if (std::isinf(change->greatest)) continue;  // From 0 tps.
    (is_curves ? AddCasePoint : AddCaseRow)(
        one,
        {100 * change->of_means, 100 * change->least, 100 * change->greatest},
        chart);
  }
  chart.caption +=
      has_range ? "The change in the mean, with its range over pairs of runs. "
                : "With one run of each, a small change may be noise. ";
  if (std::any_of(pairs.begin(), pairs.end(), [](const CasePair& pair) {
        return !pair.first.IsSettled() || !pair.second.IsSettled();
      })) {
    chart.title += ", in runs that had not settled";
    chart.caption +=
        "This is no verdict: a change may shrink, grow or reverse in a longer "
        "run. ";
  }
  if (is_curves) {
    FinishCurves(chart);
  } else if (pairs.size() > kMostRows) {
    chart.caption += "Only the first 200 are drawn; the table has all.";
  }
  return {chart};
}

}  // namespace lwsim::internal
