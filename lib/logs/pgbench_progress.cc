#include "logs/pgbench_progress.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "logs/syntax.h"

namespace lwsim::internal {
namespace {

// The lines on a grid of the interval that -P gave, a whole number of seconds.
struct ProgressGrid {
  explicit ProgressGrid(const std::vector<ProgressLine>& lines) {
    const ProgressLine& first = lines.front();
    std::vector<double> gaps;
    for (size_t i = 1; i < lines.size(); ++i) {
      gaps.push_back(lines[i].seconds - lines[i - 1].seconds);
    }
    if (gaps.empty()) gaps = {first.HasTimeOfDay() ? 1 : first.seconds};
    std::sort(gaps.begin(), gaps.end());
    step = std::max(1.0, std::round(gaps[(gaps.size() - 1) / 2]));
    const double origin = first.HasTimeOfDay() ? first.seconds - step : 0;
    double from =
        step * std::max(0.0, std::round((first.seconds - origin) / step) - 1);
    for (const ProgressLine& line : lines) {
      const double to = std::max(
          from + step, step * std::round((line.seconds - origin) / step));
      stretches.push_back({from, to, line.tps * (to - from)});
      transactions += stretches.back().transactions;
      latency_sum_ms += stretches.back().transactions * line.latency_ms;
      unreported += to - from - step;
      from = to;
    }
  }

  double begin() const { return stretches.front().from; }
  double end() const { return stretches.back().to; }

  void NoteGaps(std::vector<std::string>& notes) const {
    if (unreported == 0) return;
    notes.push_back(absl::StrFormat(
        "%g s have no progress line, and are given the next line's rate. That "
        "is right if pgbench stalled, but not if lines were cut out, or are of "
        "two runs.",
        unreported));
  }

  double step = 1;
  std::vector<Stretch> stretches;
  double transactions = 0;
  double latency_sum_ms = 0;
  double unreported = 0;
};

}  // namespace

std::optional<ProgressLine> ProgressLine::Parse(std::string_view text) {
  const std::optional<double> seconds = ParseFigure(TakeWord(text));
  if (!seconds || TakeWord(text) != "s,") return std::nullopt;
  const std::optional<double> tps = ParseFigure(TakeWord(text));
  if (!tps || !TakeWord(text).starts_with("tps")) return std::nullopt;
  TakeWord(text);  // "lat", which is followed by "-nan" if nothing finished.
  return ProgressLine{*seconds, *tps, ParseFigure(TakeWord(text)).value_or(0)};
}

void DescribeByProgress(const std::vector<ProgressLine>& lines,
                        PgbenchFigures& run) {
  ProgressGrid grid(lines);
  const double begin = grid.begin();
  for (Stretch& one : grid.stretches) {
    one.from -= begin;
    one.to -= begin;
  }
  run.source = PgbenchFigures::Source::kProgress;
  run.seconds = grid.end();
  run.transactions = NearestCount(grid.transactions);
  run.tps = grid.transactions / grid.end();
  run.timeline = TimelineOf(grid.stretches, grid.step);
  run.timeline->latency.mean_ns = NearestCount(
      1e6 * grid.latency_sum_ms / std::max(grid.transactions, 1.0));
  run.notes.push_back(absl::StrFormat(
      "pgbench's figures are from its progress lines alone, for seconds %g to "
      "%g of the run.",
      begin, begin + grid.end()));
  grid.NoteGaps(run.notes);
}

bool AddProgress(const std::vector<ProgressLine>& lines, PgbenchFigures& run) {
  if (!run.transactions || run.tps.value_or(0) == 0) return false;
  ProgressGrid grid(lines);
  const auto all = static_cast<double>(*run.transactions);
  const double length = run.seconds.value_or(all / *run.tps);
  if (grid.end() > 1.1 * length + grid.step) return false;

  // pgbench often leaves out the last line, and a person may leave out many.
  const double begin = grid.begin();
  const double end = grid.end();
  const double after = std::max(0.0, length - end);
  const double rest = std::max(0.0, all - grid.transactions);
  if (begin > 0) {
    grid.stretches.push_back({0, begin, rest * begin / (begin + after)});
  }
  if (after > 0) {
    grid.stretches.push_back({end, length, rest * after / (begin + after)});
  }
  if (begin + after > grid.step) {
    run.notes.push_back(absl::StrFormat(
        "The progress lines cover seconds %g to %g. The other steps share the "
        "remaining transactions evenly.",
        begin, end));
  }
  grid.NoteGaps(run.notes);
  const TimeSummary latency = run.timeline.value_or(Timeline()).latency;
  run.seconds = length;
  run.timeline = TimelineOf(grid.stretches, grid.step);
  run.timeline->latency = latency;
  return true;
}

}  // namespace lwsim::internal
