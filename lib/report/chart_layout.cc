#include "report/chart_layout.h"

#include <algorithm>

namespace lwsim::internal {

void LayOut(const std::vector<const Case*>& cases,
            const std::vector<std::string>& parts,
            const std::vector<std::vector<Spread>>& values,
            Chart::Kind kind_for_many, Colours& colours, Chart& chart) {
  constexpr size_t kMostSideBySide = 4;
  for (const Case* one : cases) {
    chart.results.insert(chart.results.end(), one->runs.begin(),
                         one->runs.end());
  }
  chart.text_columns = 2;
  if (cases.size() <= kMostSideBySide) {
    chart.kind = chart.value.is_log ? Chart::Kind::kDots : Chart::Kind::kBars;
    chart.categories = parts;
    for (size_t i = 0; i < cases.size(); ++i) {
      chart.series.push_back({cases[i]->name, cases[i]->index});
      for (size_t j = 0; j < parts.size(); ++j) {
        chart.series[i].points.push_back(
            {static_cast<double>(j), values[i][j]});
      }
    }
    return;
  }
  chart.kind = kind_for_many;
  chart.is_wide = true;
  for (const std::string& part : parts) {
    chart.series.push_back(
        part == kOthers
            ? Chart::Series{part, 0, Chart::Mark::kRemainder}
            : Chart::Series{
                  part, colours.emplace(part, colours.size()).first->second});
  }
  for (size_t i = 0; i < std::min(cases.size(), kMostRows); ++i) {
    chart.categories.push_back(cases[i]->name);
    for (size_t j = 0; j < parts.size(); ++j) {
      chart.series[j].points.push_back({static_cast<double>(i), values[i][j]});
    }
  }
  if (cases.size() > kMostRows) {
    chart.caption += " Only the first 200 cases are drawn; the table has all.";
  }
}

}  // namespace lwsim::internal
