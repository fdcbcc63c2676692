#include "report/html/chart.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Chart::Kind;
using Mark = Chart::Mark;

constexpr size_t kLongestName = 140;  // The table has the whole of it.

// A long name takes up to three lines beside its row.
std::vector<std::string> LinesOf(const std::string& name) {
  constexpr size_t kWidth = 56;
  std::vector<std::string> lines(1);
  for (const absl::string_view word :
       absl::StrSplit(Printable(name, kLongestName), ' ')) {
    if (!lines.back().empty() && lines.back().size() + word.size() >= kWidth) {
      lines.emplace_back();
    }
    absl::StrAppend(&lines.back(), lines.back().empty() ? "" : " ", word);
  }
  return lines;
}

Json DataOf(const Chart& chart, const Chart::Series& series) {
  Json data = Json::array();
  for (const Chart::Point& point : series.points) {
    if (!chart.HasRows()) {
      data.push_back({{"x", point.x}, {"y", point.value.mean}});
    } else {
      data[static_cast<size_t>(point.x)] = point.value.mean;
    }
  }
  return data;
}

// By the index of its datum: the least and the greatest, where they differ.
Json RangesOf(const Chart& chart, const Chart::Series& series) {
  Json ranges = Json::array();
  for (size_t i = 0; i < series.points.size(); ++i) {
    const auto& [x, value] = series.points[i];
    if (chart.kind == Kind::kStacks || value.least == value.greatest) continue;
    ranges.push_back({chart.HasRows() ? static_cast<size_t>(x) : i, value.least,
                      value.greatest});
  }
  return ranges;
}

Json DatasetOf(const Chart& chart, const Chart::Series& series,
               Palette& palette) {
  const std::string colour = series.mark == Mark::kRemainder
                                 ? "#b9bfc7"
                                 : palette.HexOf(series.colour);
  Json set = {{"label", Printable(series.name, kLongestName)},
              {"data", DataOf(chart, series)},
              {"ranges", RangesOf(chart, series)},
              {"borderColor", colour},
              {"backgroundColor", colour}};
  if (series.mark == Mark::kPublished) {
    set.update({{"showLine", false},
                {"pointStyle", "rectRot"},
                {"pointRadius", 7},
                {"borderWidth", 2},
                {"backgroundColor", "#ffffff00"}});
  } else if (chart.kind == Kind::kCurves) {
    set.update({{"showLine", true}, {"borderWidth", 2}, {"pointRadius", 3.5}});
    if (series.mark == Mark::kSimulated) set["borderDash"] = {7, 4};
  } else if (chart.kind == Kind::kSteps) {
    set.update({{"showLine", true},
                {"stepped", true},
                {"borderWidth", 1.5},
                {"pointRadius", 0},
                {"pointHitRadius", 8}});
  } else if (chart.kind == Kind::kScatter) {
    set.update({{"pointRadius", 1.8},
                {"borderWidth", 0},
                {"backgroundColor", colour + "90"}});
  } else if (chart.kind == Kind::kDots) {
    set.update({{"showLine", false}, {"pointRadius", 4.5}});
  } else {
    set.update({{"categoryPercentage", 0.82}, {"maxBarThickness", 26}});
    if (chart.kind == Kind::kRows) set["grouped"] = false;
  }
  return set;
}

// 1, 2, 5, 10 and so on, from below `least` to above `greatest`.
std::vector<double> LogTicks(double least, double greatest) {
  const std::vector<double> steps = greatest / least > 1e4
                                        ? std::vector<double>{1}
                                        : std::vector<double>{1, 2, 5};
  std::vector<double> ticks;
  for (double power = std::floor(std::log10(least)) - 1;; ++power) {
    for (const double step : steps) {
      const double tick = step * std::pow(10, power);
      if (tick < least) ticks.clear();
      ticks.push_back(tick);
      if (!(tick <= greatest)) return ticks;
    }
  }
}

Json ScaleOf(const Chart::Axis& axis) {
  Json scale = {{"type", axis.is_log ? "logarithmic" : "linear"},
                {"title", {{"display", true}, {"text", axis.title}}}};
  if (!axis.ticks.empty()) scale["values"] = axis.ticks;
  return scale;
}

Json ValueScaleOf(const Chart& chart) {
  double least = std::numeric_limits<double>::max();
  double greatest = 0;
  double lowest = 0;  // Only a change is negative.
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      if (point.value.least > 0) least = std::min(least, point.value.least);
      greatest = std::max(greatest, point.value.greatest);
      lowest = std::min(lowest, point.value.least);
    }
  }
  Json scale = ScaleOf(chart.value);
  if (chart.value.is_log && least <= greatest) {
    const std::vector<double> ticks = LogTicks(least, greatest);
    scale.update(
        {{"values", ticks}, {"min", ticks.front()}, {"max", ticks.back()}});
  } else {
    scale.update({{"beginAtZero", true},
                  {"suggestedMin", lowest},
                  {"suggestedMax", greatest}});
    if (chart.value.is_percent && chart.kind == Kind::kStacks)
      scale["max"] = 100;
  }
  return scale;
}

Json ScalesOf(const Chart& chart) {
  Json values = ValueScaleOf(chart);
  if (chart.HasRows()) {
    values["stacked"] = chart.kind == Kind::kStacks;
    return {{"x", values},
            {"y",
             {{"type", "category"},
              {"offset", true},
              {"stacked", chart.kind == Kind::kStacks},
              {"grid", {{"display", chart.kind == Kind::kDots}}},
              {"ticks", {{"autoSkip", false}}}}}};
  }
  Json x = ScaleOf(chart.x);
  if (const std::vector<double>& ticks = chart.x.ticks; !ticks.empty()) {
    const double margin = ticks.size() == 1 ? 2 : 1.1;
    x.update({{"min", chart.x.is_log ? ticks.front() / margin : 0},
              {"max", ticks.back() * margin}});
  } else {
    x.update({{"min", 0}, {"bounds", "data"}});
  }
  return {{"x", x}, {"y", values}};
}

bool HasLegend(const Chart& chart) {
  return chart.series.size() > 1 && chart.kind != Kind::kRows;
}

// A guess, from the widths of the names in letters.
size_t LegendHeight(const Chart& chart) {
  if (!HasLegend(chart)) return 0;
  const size_t width = chart.is_wide ? 160 : 75;
  size_t rows = 1;
  size_t used = 0;
  for (const Chart::Series& series : chart.series) {
    const size_t letters = Printable(series.name, kLongestName).size() + 4;
    if ((used += letters) <= width) continue;
    used = letters;
    ++rows;
  }
  return 30 + 22 * rows;
}

}  // namespace

std::string OriginOf(const Chart& chart) {
  const auto simulated = std::count_if(
      chart.results.begin(), chart.results.end(),
      [](const Result* one) { return one->source == "simulated"; });
  if (simulated == 0) return "Measured";
  return simulated == std::ssize(chart.results) ? "Simulated"
                                                : "Simulated and measured";
}

std::string ChartJsConfig(const Chart& chart, Palette& palette) {
  Json data = {{"labels", Json::array()}, {"datasets", Json::array()}};
  for (const std::string& category : chart.categories) {
    data["labels"].push_back(LinesOf(category));
  }
  for (const Chart::Series& series : chart.series) {
    data["datasets"].push_back(DatasetOf(chart, series, palette));
  }
  Json spans = Json::array();
  for (const Chart::Span& span : chart.spans) {
    spans.push_back(
        {{"name", span.name}, {"from", span.from}, {"to", span.to}});
  }
  const Json plugins = {
      {"legend", {{"display", HasLegend(chart)}, {"maxHeight", 1000}}},
      // In the picture itself, so that a copy of it says so too.
      {"subtitle", {{"display", true}, {"text", OriginOf(chart)}}},
      {"marks", {{"spans", spans}}}};
  const Json config = {{"type", !chart.HasRows()            ? "scatter"
                                : chart.kind == Kind::kDots ? "line"
                                                            : "bar"},
                       {"data", data},
                       {"options",
                        {{"indexAxis", chart.HasRows() ? "y" : "x"},
                         {"scales", ScalesOf(chart)},
                         {"plugins", plugins}}}};
  return absl::StrReplaceAll(
      config.dump(-1, ' ', false, Json::error_handler_t::replace),
      {{"<", "\\u003c"}});
}

int HeightInPixels(const Chart& chart) {
  const size_t legend = LegendHeight(chart);
  if (!chart.HasRows()) {
    const size_t plot = chart.x.ticks.size() == 1 ? 220
                        : chart.is_wide           ? 344
                                                  : 300;
    return static_cast<int>(plot + legend);
  }
  size_t row = chart.kind == Kind::kBars ? 12 + 11 * chart.series.size() : 23;
  for (const std::string& category : chart.categories) {
    row = std::max(row, 6 + 15 * LinesOf(category).size());
  }
  return static_cast<int>(90 + legend + row * chart.categories.size());
}

std::string Rounded(double number) {
  if (number >= 100 && number < 1e19) {
    return WithCommas(static_cast<uint64_t>(std::round(number)));
  }
  if (number == 0 || number >= 100) return absl::StrFormat("%.3g", number);
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(number)));
  return absl::StrFormat("%.*f", std::min(decimals, 12), number);
}

}  // namespace lwsim::internal
