#include "settling/cold_course.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"

namespace lwsim::internal {

using std::chrono::nanoseconds;

void Course::Add(nanoseconds time) {
  for (; time / step_ >= std::ssize(counts_); step_ *= 2) {
    for (size_t i = 0; i < counts_.size(); ++i)
      counts_[i] =
          2 * i < counts_.size() ? counts_[2 * i] + counts_[2 * i + 1] : 0;
  }
  ++counts_[static_cast<size_t>(time / step_)];
  last_ = time;
}

double Course::CountAt(nanoseconds time) const {
  const auto whole = std::min(time / step_, std::ssize(counts_));
  double count = std::accumulate(counts_.begin(), counts_.begin() + whole, 0.0);
  if (whole < std::ssize(counts_)) {
    // The last step is filled only as far as its last transaction.
    const nanoseconds filled =
        std::clamp(last_ - whole * step_, nanoseconds(1), step_);
    count += static_cast<double>(counts_[static_cast<size_t>(whole)]) *
             std::min(1.0, 1.0 * (time % step_) / filled);
  }
  return count;
}

std::string DescribeTrend(double trend) {
  return absl::StrFormat("%s by %.0f%%", trend < 1 ? "fell" : "rose",
                         100 * std::abs(trend - 1));
}

Settling JudgeColdRun(std::span<const Course* const> clients,
                      const RunReading& from, const RunReading& to,
                      bool ends_together, std::string& why) {
  // Then the run's mean is within about half of this of its later half.
  constexpr double kLevel = 0.05;
  constexpr double kMostFirstTouches = 0.15;  // For a transaction.
  // With -t, the clients thin out towards the end.
  nanoseconds end = to.now - from.now;
  for (const Course* client : ends_together ? clients.first(0) : clients)
    end = std::min(end, client->last());
  double earlier = 0;
  double all = 0;
  for (const Course* client : clients) {
    earlier += client->CountAt(end / 2);
    all += client->CountAt(end);
  }
  const Settling unsettled = {.trend =
                                  earlier > 0 ? (all - earlier) / earlier : 1};
  const auto first_touches =
      static_cast<double>(to.first_touches - from.first_touches);
  if (all < 1000 || all < 30 * static_cast<double>(clients.size())) {
    why = "it has too few transactions to tell";
  } else if (std::abs(unsettled.trend - 1) > kLevel) {
    why = "from its first half to its second, its rate " +
          DescribeTrend(unsettled.trend);
  } else if (first_touches > kMostFirstTouches * all) {
    why = "it was still reading or changing pages for the first time";
  } else if (to.checkpoints > 0 && to.checkpoints - from.checkpoints < 2) {
    why = "it covers no whole cycle of checkpoints";
  } else {
    return {.is_settled = true, .trend = unsettled.trend};
  }
  return unsettled;
}

}  // namespace lwsim::internal
