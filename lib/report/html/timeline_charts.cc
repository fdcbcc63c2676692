#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "report/html/chart_layout.h"
#include "report/html/charts.h"
#include "stats/timeline_rates.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

std::string Seconds(double seconds) { return absl::StrFormat("%.3f", seconds); }

// What the run did not reach the end of lasts until `end`.
std::vector<Chart::Span> CheckpointSpans(const Timeline& timeline, double end) {
  std::vector<Chart::Span> spans;
  for (const CheckpointTimes& checkpoint : timeline.checkpoints) {
    const double ended = checkpoint.ended.value_or(end);
    spans.push_back({"checkpoint", checkpoint.began, ended});
    if (checkpoint.sync_began) {
      spans.push_back({"", *checkpoint.sync_began, ended});
    }
  }
  return spans;
}

Chart Begin(const Case& one, const char* topic, const char* title) {
  const Result& result = one.first();
  return {
      .topic = topic,
      .title = title,
      .x = {"seconds since the start"},
      .series = {{one.series, {one.series}}},
      .spans = CheckpointSpans(*result.timeline, result.seconds.value_or(0)),
      .text_columns = 0,
      .results = {&result}};
}

std::string CheckpointsIn(const Rate& rate, const Timeline& timeline) {
  std::string events;
  for (const CheckpointTimes& checkpoint : timeline.checkpoints) {
    for (const auto& [what, time] :
         {std::pair("begins", std::optional(checkpoint.began)),
          std::pair("syncs", checkpoint.sync_began),
          std::pair("ends", checkpoint.ended)}) {
      if (!time || *time < rate.from || *time >= rate.to) continue;
      absl::StrAppend(&events, events.empty() ? "" : ", ", what, " at ",
                      Seconds(*time));
    }
  }
  return events;
}

Chart Throughput(const Case& one, const std::vector<Rate>& rates) {
  const Result& result = one.first();
  Chart chart = Begin(one, "timeline", "Throughput over time");
  chart.kind = Chart::Kind::kSteps;
  chart.value = {"transactions per second"};
  chart.caption = absl::StrCat(
      "In steps of ", result.timeline->step_seconds, " s. ",
      !chart.spans.empty() ? "Checkpoints are shaded, and their syncs darker."
      : IsLog(result)      ? "pgbench does not record checkpoints."
                           : "There was no checkpoint.");
  chart.table = {{"from (s)", "to (s)", "transactions", "tps", "checkpoint"}};
  std::vector<Chart::Point>& points = chart.series[0].points;
  for (const Rate& rate : rates) {
    const double tps = rate.Tps();
    points.push_back({rate.from, {tps, tps, tps}});
    chart.table.push_back({Seconds(rate.from), Seconds(rate.to),
                           WithCommas(rate.transactions), Rounded(tps),
                           CheckpointsIn(rate, *result.timeline)});
  }
  points.push_back({rates.back().to, points.back().value});
  return chart;
}

Chart Latencies(const Case& one) {
  const Timeline& timeline = *one.first().timeline;
  Chart chart = Begin(one, "latencies", "Latency of transactions");
  chart.kind = Chart::Kind::kScatter;
  chart.value = {"latency in ms (log scale)", true};
  const std::string all = WithCommas(timeline.latency.count);
  chart.caption =
      timeline.latency_samples.size() >= timeline.latency.count
          ? absl::StrCat("All ", all, ", each when it finished.")
          : absl::StrCat(WithCommas(timeline.latency_samples.size()), " of ",
                         all, ": a uniform sample, and the slowest 100.");
  chart.table = {{"finished (s)", "latency (ms)"}};
  for (const LatencySample& sample : timeline.latency_samples) {
    const double ms = static_cast<double>(sample.latency_ns) / 1e6;
    chart.series[0].points.push_back({sample.finished, {ms, ms, ms}});
    chart.table.push_back({Seconds(sample.finished), Rounded(ms)});
  }
  return chart;
}

}  // namespace

std::vector<Chart> PercentileCharts(const Cases& all) {
  Chart chart = {"percentiles", "Latency percentiles",
                 "Of all transactions. A percentile is within 3.2%."};
  chart.value = {"latency in ms (log scale)", true};
  chart.table = {{"case", "percentile", "latency in ms", "least", "greatest"}};
  const std::vector<std::string> names = {"p50", "p90", "p99", "p99.9", "max"};
  std::vector<const Case*> cases;
  std::vector<std::vector<Spread>> values;
  for (const Case& one : all.all) {
    std::vector<Spread> row;
    for (const auto percentile :
         {&TimeSummary::p50_ns, &TimeSummary::p90_ns, &TimeSummary::p99_ns,
          &TimeSummary::p999_ns, &TimeSummary::max_ns}) {
      const auto ms = one.SpreadOf(LatencyInMs(percentile));
      if (!ms) break;
      chart.table.push_back({one.name, names[row.size()], Rounded(ms->mean),
                             Rounded(ms->least), Rounded(ms->greatest)});
      row.push_back(*ms);
    }
    if (row.empty()) continue;
    cases.push_back(&one);
    values.push_back(std::move(row));
  }
  if (cases.empty()) return {};
  chart.is_wide = true;
  LayOut(all, cases, names, values, Chart::Kind::kDots, chart);
  return {chart};
}

std::vector<Chart> TimelineCharts(const Case& one) {
  const Result& result = one.first();
  std::vector<Chart> charts;
  if (const std::vector<Rate> rates = RatesOf(result); !rates.empty()) {
    charts.push_back(Throughput(one, rates));
  }
  if (result.timeline && !result.timeline->latency_samples.empty()) {
    charts.push_back(Latencies(one));
  }
  return charts;
}

}  // namespace lwsim::internal
