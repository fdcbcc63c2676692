#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "report/chart_layout.h"
#include "report/charts.h"

namespace lwsim::internal {
namespace {

constexpr const char* kUnit = "transactions per second";
constexpr const char* kRangeCaption =
    "The mean over seeds and fits, with the range from the least to the "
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
  std::set<double> clients;
  std::map<std::pair<size_t, std::string>, Chart::Series> studies;
  for (const Case& one : cases.all) {
    const std::optional<Spread> tps = one.SpreadOf(&Result::tps);
    if (!tps || one.clients == 0) continue;
    if (chart.series.empty() || chart.series.back().name != one.series) {
      chart.series.push_back(
          {one.series, chart.series.size(),
           one.IsSimulated() ? Chart::Mark::kSimulated : Chart::Mark::kPlain});
    }
    const auto x = static_cast<double>(one.clients);
    clients.insert(x);
    chart.series.back().points.push_back({x, *tps});
    Include(one, *tps, chart);

    const size_t colour = chart.series.back().colour;
    for (const auto& [study, figure] : published(one.first())) {
      const Chart::Series blank = {study + ", measured", colour,
                                   Chart::Mark::kPublished};
      studies.try_emplace({colour, study}, blank)
          .first->second.points.push_back({x, {figure, figure, figure}});
      chart.table.push_back({one.series, "published: " + study,
                             absl::StrCat(one.clients), "",
                             absl::StrFormat("%.1f", figure), "", ""});
    }
  }
  if (clients.empty()) return chart;
  if (chart.series.size() > Chart::kColourCount) {
    chart.series.resize(Chart::kColourCount);
    absl::StrAppend(&chart.caption, "Only the first ", Chart::kColourCount,
                    " lines are drawn; the table has all. ");
  }
  for (auto& [key, series] : studies) {
    if (series.colour < Chart::kColourCount)
      chart.series.push_back(std::move(series));
  }
  if (clients.size() > 1 && OriginOf(chart) != "Measured") {
    chart.caption += "Simulated lines are dashed. ";
  }
  if (!studies.empty()) {
    chart.caption +=
        "A diamond is a real server's published figure for the line of its "
        "colour. That run may have been much longer.";
  }
  const bool is_log = *clients.rbegin() >= 16 * *clients.begin();
  chart.x = {is_log ? "clients (log scale)" : "clients",
             is_log,
             {clients.begin(), clients.end()}};
  return chart;
}

Chart ByCase(const Cases& cases) {
  Chart chart = Begin("tps-by-case", "Throughput of each case");
  chart.kind = Chart::Kind::kBars;
  chart.series = {{kUnit}};
  for (const Case& one : cases.all) {
    const std::optional<Spread> tps = one.SpreadOf(&Result::tps);
    if (!tps) continue;
    Include(one, *tps, chart);
    if (chart.categories.size() == kMostRows) continue;
    chart.series[0].points.push_back(
        {static_cast<double>(chart.categories.size()), *tps});
    chart.categories.push_back(one.name);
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
      curves.series.size() >= Chart::kColourCount;
  if (!curves.results.empty()) charts.push_back(std::move(curves));
  if (wants_bars) charts.push_back(std::move(bars));
  return charts;
}

}  // namespace lwsim::internal
