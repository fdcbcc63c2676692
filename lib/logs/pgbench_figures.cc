#include "logs/pgbench_figures.h"

#include <algorithm>
#include <cmath>

namespace lwsim::internal {

Timeline TimelineOf(std::span<const Stretch> stretches, double step) {
  double length = 0;
  for (const Stretch& one : stretches) length = std::max(length, one.to);
  while (length > 4096 * step) step *= 2;
  std::vector<double> counts(static_cast<size_t>(std::ceil(length / step)));
  for (const Stretch& one : stretches) {
    for (auto i = static_cast<size_t>(one.from / step); i < counts.size();
         ++i) {
      const double from = std::max(one.from, step * static_cast<double>(i));
      const double to = std::min(one.to, step * static_cast<double>(i + 1));
      if (to <= from) break;
      counts[i] += one.transactions * (to - from) / (one.to - one.from);
    }
  }
  Timeline timeline;
  timeline.step_seconds = step;
  for (const double count : counts) {
    const double from = step * static_cast<double>(timeline.tps.size());
    timeline.transactions.push_back(NearestCount(count));
    timeline.tps.push_back(count / std::min(step, length - from));
  }
  return timeline;
}

uint64_t NearestCount(double figure) {
  return figure > 0 ? static_cast<uint64_t>(std::min(figure + 0.5, 0x1p63)) : 0;
}

}  // namespace lwsim::internal
