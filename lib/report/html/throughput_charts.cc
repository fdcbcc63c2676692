#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html/chart_layout.h"
#include "report/html/charts.h"

namespace lwsim::internal {
namespace {

constexpr const char* kUnit = "transactions per second";
constexpr const char* kRangeCaption =
    "The mean over a case's runs, with the range from the least to the "
    "greatest. ";

std::vector<std::string> RowOf(const Case& one, const Spread& tps) {
  return {one.series,
          one.IsSimulated() ? "simulated" : "measured",
          one.clients > 0 ? absl::StrCat(one.clients) : "",
          absl::StrCat(one.runs.size()),
          absl::StrFormat("%.1f", tps.mean),
          absl::StrFormat("%.1f", tps.least),
          absl::StrFormat("%.1f", tps.greatest)};
}

Chart Begin(const char* topic, const char* title) {
  return {.topic = topic,
          .title = title,
          .value = {kUnit},
          .is_wide = true,
          .table = {{"case", "source", "clients", "runs", "mean tps",
                     "least tps", "greatest tps"}},
          .text_columns = 2};
}

void Include(const Case& one, const Spread& tps, Chart& chart) {
  chart.table.push_back(RowOf(one, tps));
  chart.results.insert(chart.results.end(), one.runs.begin(), one.runs.end());
  if (one.runs.size() > 1) chart.caption = kRangeCaption;
}

Chart AgainstClients(const Cases& cases, const PublishedLookup& published) {
  Chart chart = Begin("tps", "Throughput against clients");
  std::map<std::pair<size_t, std::string>, Chart::Series> studies;
  for (const Case& one : cases.all) {
    const std::optional<Spread> tps = one.SpreadOf(&Result::tps);
    if (!tps || one.clients == 0) continue;
    AddCasePoint(one, *tps, chart);
    Include(one, *tps, chart);

    const size_t line = chart.series.size();
    for (const auto& [study, figure] : published(one.first())) {
      chart.table.push_back({one.series, "published: " + study,
                             absl::StrCat(one.clients), "",
                             absl::StrFormat("%.1f", figure), "", ""});
      if (line > kMostLines) continue;
      const Chart::Series blank = {
          study + ", measured", {one.series}, Chart::Mark::kPublished};
      studies.try_emplace({line, study}, blank)
          .first->second.points.push_back(
              {static_cast<double>(one.clients), {figure, figure, figure}});
    }
  }
  FinishCurves(chart);
  for (auto& [key, series] : studies) chart.series.push_back(std::move(series));
  if (!studies.empty()) {
    chart.caption +=
        "A diamond is a real server's published figure for the line of its "
        "colour. That run may have been much longer.";
  }
  return chart;
}

Chart ByCase(const Cases& cases) {
  Chart chart = Begin("tps-by-case", "Throughput of each case");
  chart.kind = Chart::Kind::kRows;
  for (const Case& one : cases.all) {
    const std::optional<Spread> tps = one.SpreadOf(&Result::tps);
    if (!tps) continue;
    Include(one, *tps, chart);
    AddCaseRow(one, *tps, chart);
  }
  if (chart.table.size() > kMostRows + 1) {
    chart.caption += "Only the first 200 are drawn; the table has all.";
  }
  return chart;
}

}  // namespace

std::vector<Chart> ThroughputCharts(const Cases& cases,
                                    const PublishedLookup& published) {
  std::vector<Chart> charts;
  Chart curves = AgainstClients(cases, published);
  Chart bars = ByCase(cases);
  // Bars say more than points on one vertical, need no count of clients, and
  // need no colours.
  const bool wants_bars =
      bars.results.size() > curves.results.size() ||
      (curves.x.ticks.size() == 1 && bars.categories.size() > 1) ||
      curves.series.size() >= kMostLines;
  if (!curves.results.empty()) charts.push_back(std::move(curves));
  if (wants_bars) charts.push_back(std::move(bars));
  return charts;
}

}  // namespace lwsim::internal
