#ifndef LWSIM_LIB_LOGS_PGBENCH_FIGURES_H_
#define LWSIM_LIB_LOGS_PGBENCH_FIGURES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "logs/log_place.h"
#include "lwsim/result.h"
#include "stats/totals.h"

namespace lwsim::internal {

// What pgbench says of one run.
struct PgbenchFigures {
  enum class Source { kSummary, kProgress, kLog };

  Source source = Source::kSummary;
  LogPlace place;
  RunOptions config = UnknownConfig();
  std::optional<uint64_t> transactions;
  std::optional<double> seconds;
  std::optional<double> tps;  // Without the time to connect, if it gives both.
  std::optional<Timeline> timeline;
  int jobs = 0;  // Its threads, if it says.
  bool was_aborted = false;
  std::vector<std::string> notes;
};

// Transactions that finished evenly between two times, in seconds since the
// start.
struct Stretch {
  double from = 0;
  double to = 0;
  double transactions = 0;
};

// Steps of `step` seconds, doubled as a run's are, with their exact rates.
Timeline TimelineOf(std::span<const Stretch> stretches, double step);

// The nearest count, for a figure that a damaged file could make any size.
uint64_t NearestCount(double figure);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_FIGURES_H_
