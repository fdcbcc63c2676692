#ifndef LWSIM_LIB_STATS_TIMELINE_RATES_H_
#define LWSIM_LIB_STATS_TIMELINE_RATES_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

struct Rate {
  double Tps() const { return unrounded / (to - from); }

  double from = 0;  // In seconds since the start of the run.
  double to = 0;
  uint64_t transactions = 0;
  double unrounded = 0;  // A rate that pgbench printed gives no whole number.
};

// The steps of the result's timeline, if it has one. The last ends when the run
// did; if that leaves it under half a step, it joins the one before, where it
// cannot pass for a collapse or a burst.
inline std::vector<Rate> RatesOf(const Result& result) {
  std::vector<Rate> rates;
  if (!result.timeline || !(result.timeline->step_seconds > 0)) return rates;
  const double step = result.timeline->step_seconds;
  const std::vector<double>& printed = result.timeline->tps;
  for (const uint64_t transactions : result.timeline->transactions) {
    const size_t index = rates.size();
    const double from = step * static_cast<double>(index);
    const double length =
        std::clamp(result.seconds.value_or(from + step) - from, 0.0, step);
    rates.push_back({from, step * static_cast<double>(index + 1), transactions,
                     index < printed.size()
                         ? printed[index] * length
                         : static_cast<double>(transactions)});
  }
  if (rates.empty() || !result.seconds) return rates;
  const Rate last = rates.back();
  if (rates.size() > 1 && *result.seconds - last.from < step / 2) {
    rates.pop_back();
    rates.back().transactions += last.transactions;
    rates.back().unrounded += last.unrounded;
  }
  if (*result.seconds > rates.back().from) rates.back().to = *result.seconds;
  return rates;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_TIMELINE_RATES_H_
