#include "run/sweep/sweep_progress.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

namespace lwsim::internal {
namespace {

std::string Roughly(double seconds) {
  if (seconds < 100) return absl::StrFormat("%.0f s", std::ceil(seconds));
  if (seconds < 6000) return absl::StrFormat("%.0f min", seconds / 60);
  return absl::StrFormat("%.1f h", seconds / 3600);
}

}  // namespace

SweepProgress::SweepProgress(std::span<const SweepPoint> points,
                             std::span<const size_t> chosen, double now)
    : points_(points),
      fractions_(points.size()),
      finished_(points.size() - chosen.size()),
      last_(now) {
  for (const size_t index : chosen) {
    const SweepPoint& point = points[index];
    Pace& pace = paces_[point.is_simulated ? 1 : 0];
    pace.weight += point.weight;
    if (!point.is_simulated && point.options.seconds) pace.expected = 1;
  }
}

void SweepProgress::Advance(size_t point, double fraction, double now) {
  fraction = std::min(fraction, 1.0);
  Pace& pace = paces_[points_[point].is_simulated ? 1 : 0];
  pace.seconds += now - std::exchange(last_, now);
  pace.weight_done += points_[point].weight *
                      (fraction - std::exchange(fractions_[point], fraction));
}

void SweepProgress::Finish(size_t point, double now) {
  Advance(point, 1, now);
  ++finished_;
}

std::string SweepProgress::Describe() const {
  std::string text =
      absl::StrFormat("%d of %d points done", finished_, points_.size());
  double seconds = 0;
  bool is_all = true;
  for (const Pace& pace : paces_) {
    const double each =
        pace.weight_done > 0 ? pace.seconds / pace.weight_done : pace.expected;
    seconds += each * (pace.weight - pace.weight_done);
    is_all = is_all && (each > 0 || pace.weight == 0);
  }
  if (finished_ < points_.size() && seconds > 0) {
    absl::StrAppendFormat(&text, ", %s %s left", is_all ? "about" : "at least",
                          Roughly(seconds));
  }
  return text;
}

}  // namespace lwsim::internal
