#include "report/html/chart_layout.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

namespace lwsim::internal {
namespace {

// Its series' colour, and among several counts of clients, darker with more.
Colour ShadeOf(const Case& one, const Cases& all) {
  constexpr double kLightest = 0.45;
  constexpr double kDarkest = -0.3;
  double fewer = 0;
  double others = 0;
  for (const Case& other : all.all) {
    if (other.series != one.series || other.clients == one.clients) continue;
    ++others;
    if (other.clients < one.clients) ++fewer;
  }
  if (others == 0) return {one.series};
  return {one.series, kLightest + (kDarkest - kLightest) * fewer / others};
}

// A series' cases come one after another.
Chart::Series& SeriesFor(const Case& one, Chart& chart) {
  if (chart.series.empty() || chart.series.back().name != one.series) {
    chart.series.push_back(
        {one.series,
         {one.series},
         one.IsSimulated() ? Chart::Mark::kSimulated : Chart::Mark::kPlain});
  }
  return chart.series.back();
}

}  // namespace

void LayOut(const Cases& all, const std::vector<const Case*>& cases,
            const std::vector<std::string>& parts,
            const std::vector<std::vector<Spread>>& values,
            Chart::Kind kind_for_many, Chart& chart) {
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
      chart.series.push_back({cases[i]->name, ShadeOf(*cases[i], all)});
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
        {part,
         {part},
         part == kOthers ? Chart::Mark::kRemainder : Chart::Mark::kPlain});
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

void AddCaseRow(const Case& one, const Spread& value, Chart& chart) {
  if (chart.categories.size() == kMostRows) return;
  SeriesFor(one, chart)
      .points.push_back({static_cast<double>(chart.categories.size()), value});
  chart.categories.push_back(one.name);
}

void AddCasePoint(const Case& one, const Spread& value, Chart& chart) {
  SeriesFor(one, chart)
      .points.push_back({static_cast<double>(one.clients), value});
}

void FinishCurves(Chart& chart) {
  std::set<double> clients;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) clients.insert(point.x);
  }
  if (clients.empty()) return;
  if (chart.series.size() > kMostLines) {
    chart.series.resize(kMostLines);
    absl::StrAppend(&chart.caption, "Only the first ", kMostLines,
                    " lines are drawn; the table has all. ");
  }
  if (clients.size() > 1 && OriginOf(chart) != "Measured") {
    chart.caption += "Simulated lines are dashed. ";
  }
  const bool is_log = *clients.rbegin() >= 16 * *clients.begin();
  chart.x = {is_log ? "clients (log scale)" : "clients",
             is_log,
             {clients.begin(), clients.end()}};
}

}  // namespace lwsim::internal
