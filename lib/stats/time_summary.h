#ifndef LWSIM_LIB_STATS_TIME_SUMMARY_H_
#define LWSIM_LIB_STATS_TIME_SUMMARY_H_

#include "lwsim/internal/histogram.h"
#include "lwsim/lock_stats.h"

namespace lwsim::internal {

inline TimeSummary Summarize(const Histogram& histogram) {
  if (histogram.count() == 0) return {};
  return {.count = histogram.count(),
          .mean_ns = histogram.sum() / histogram.count(),
          .p50_ns = histogram.Percentile(0.5),
          .p90_ns = histogram.Percentile(0.9),
          .p99_ns = histogram.Percentile(0.99),
          .p999_ns = histogram.Percentile(0.999),
          .max_ns = histogram.max()};
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_TIME_SUMMARY_H_
