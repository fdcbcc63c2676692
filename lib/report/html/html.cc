// Every text that enters the page passes through Element or ChartJsConfig.

#include "report/html/html.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "report/case_order.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

enum Asset { kStyle, kScript, kChartJs };
constexpr const char* kAssets[] = {
#include "report_assets.inc"
    nullptr};

constexpr size_t kMostTimelines = 100;

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Element(const char* tag, const std::string& text,
                    const char* attributes = "") {
  return absl::StrCat("<", tag, attributes, ">", Escaped(text), "</", tag, ">");
}

std::string Counted(size_t count, const char* noun) {
  return absl::StrCat(WithCommas(count), " ", noun, count == 1 ? "" : "s");
}

std::string Table(const Chart& chart) {
  std::string html = absl::StrCat("<div class=\"scroll\"><table class=\"text",
                                  chart.text_columns, "\">\n");
  for (const std::vector<std::string>& row : chart.table) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += Element(&row == &chart.table.front() ? "th" : "td", cell);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>";
}

std::string Commands(const Report& report, const Chart& chart) {
  std::string lines;
  std::set<std::string_view> seen;
  for (const Result* result : chart.results) {
    const std::string& command =
        report.commands[static_cast<size_t>(result - report.results.data())];
    if (seen.insert(command).second) absl::StrAppend(&lines, command, "\n");
  }
  return Element("pre", lines, " class=\"scroll\"");
}

std::string Figure(const Report& report, const Chart& chart, Palette& palette) {
  const std::string origin = OriginOf(chart);
  return absl::StrCat(
      "<figure data-topic=\"", chart.topic, "\"",
      chart.is_wide ? " class=\"wide\"" : "", ">\n<figcaption>",
      Element("span", origin,
              origin == "Measured" ? " class=\"origin\""
                                   : " class=\"origin simulated\""),
      Element("h3", chart.title), Element("p", chart.caption),
      "</figcaption>\n<div style=\"height:", HeightInPixels(chart),
      "px\"><canvas role=\"img\" aria-label=\"", Escaped(chart.title),
      "\"></canvas></div>\n<script type=\"application/json\">",
      ChartJsConfig(chart, palette),
      "</script>\n<details><summary>Table</summary>", Table(chart),
      "</details>\n<details><summary>Command</summary>",
      Commands(report, chart), "</details>\n</figure>\n");
}

std::string Grid(const Report& report, const std::vector<Chart>& charts,
                 Palette& palette) {
  std::string html;
  for (const Chart& chart : charts) html += Figure(report, chart, palette);
  return html.empty() ? "" : "<div class=\"grid\">\n" + html + "</div>\n";
}

// Each case's first run. Of many, only the busiest is open at first.
std::string Timelines(const Report& report, const Cases& cases,
                      Palette& palette) {
  std::vector<const Case*> shown;
  for (const Case& one : cases.all) {
    const std::optional<Timeline>& timeline = one.first().timeline;
    // That of pgbench's summary has only the mean latency.
    if (timeline &&
        timeline->transactions.size() + timeline->latency_samples.size() > 0) {
      shown.push_back(&one);
    }
  }
  const bool is_cut = shown.size() > kMostTimelines;
  if (is_cut) shown.resize(kMostTimelines);
  const auto busiest = std::max_element(
      shown.begin(), shown.end(),
      [](const Case* a, const Case* b) { return a->clients < b->clients; });
  std::string html;
  for (const Case* one : shown) {
    const std::string grid = Grid(report, TimelineCharts(*one), palette);
    if (grid.empty()) continue;
    const std::string which =
        one->runs.size() > 1
            ? absl::StrCat(" (the first of ", one->runs.size(), " runs)")
            : "";
    absl::StrAppend(&html, "<details class=\"run\"",
                    shown.size() <= 4 || one == *busiest ? " open>" : ">",
                    Element("summary", one->name + which), "\n", grid,
                    "</details>\n");
  }
  if (is_cut) html += Element("p", "Only the first 100 cases are shown here.");
  return html.empty() ? "" : Element("h2", "Over time") + "\n" + html;
}

std::string Notes(const Cases& cases) {
  std::set<std::string> seen;
  std::string html;
  for (const Case& one : cases.all) {
    for (const std::string& note : NotesOf(one)) {
      const std::string text =
          IsLog(one.first()) ? one.series + ": " + note : note;
      if (seen.insert(text).second) html += Element("li", text) + "\n";
    }
  }
  if (html.empty()) return "";
  return absl::StrCat("<details class=\"notes\"",
                      seen.size() <= 5 ? " open>" : ">",
                      Element("summary", Counted(seen.size(), "note")), "<ul>",
                      html, "</ul></details>\n");
}

std::string Summary(const Cases& cases) {
  std::map<std::string, size_t> counts;
  size_t all = 0;
  for (const Case& one : cases.all) {
    counts[one.first().source] += one.runs.size();
    all += one.runs.size();
  }
  std::string text;
  for (const auto& [source, count] : counts) {
    absl::StrAppend(&text, text.empty() ? "" : ", ",
                    Counted(count, source == "log"         ? "log"
                                   : source == "simulated" ? "simulated run"
                                                           : "native run"));
  }
  if (cases.common.empty()) return text + ".";
  return absl::StrCat(text, all > 1 ? ". Every run: " : ": ", cases.common,
                      ".");
}

}  // namespace

absl::StatusOr<std::string> ToHtml(const Report& report) {
  if (kAssets[kChartJs] == nullptr) {
    return absl::FailedPreconditionError(
        "this lwsim was built without Chart.js; install libjs-chart.js, or "
        "configure with -DLWSIM_CHART_JS=FILE, and build again");
  }
  Cases cases = GroupIntoCases(report.results, report.chosen_settings);
  PutBaselineFirst(cases.all, report.chosen_settings);
  Palette palette;
  std::string body;
  for (const std::vector<Chart>& charts :
       {ThroughputCharts(cases, report.published), ChangeCharts(cases),
        CeilingCharts(cases), TimeCharts(cases), BreakdownCharts(cases),
        WaitCharts(cases), PercentileCharts(cases)}) {
    body += Grid(report, charts, palette);
  }
  body += Timelines(report, cases, palette);
  if (body.empty()) {
    return absl::InvalidArgumentError("these results have nothing to plot");
  }
  return absl::StrCat(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
      R"(script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)",
      Element("title", report.title), "\n<style>\n", kAssets[kStyle],
      "</style>\n</head>\n<body>\n", Element("h1", report.title), "\n",
      Element("p", Summary(cases)), "\n", Notes(cases),
      "<noscript><p>The charts need JavaScript; their tables do not.</p>"
      "</noscript>\n",
      body, "<script>\n", kAssets[kChartJs], "</script>\n<script>\n",
      kAssets[kScript], "</script>\n</body>\n</html>\n");
}

}  // namespace lwsim::internal
