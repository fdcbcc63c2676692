#ifndef LWSIM_LIB_LOGS_PGBENCH_PROGRESS_H_
#define LWSIM_LIB_LOGS_PGBENCH_PROGRESS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "logs/pgbench_figures.h"

namespace lwsim::internal {

// One line of `pgbench -P`. Its figures are for the time since the last one.
struct ProgressLine {
  // From "1.0 s, 2868.7 tps, lat 1.366 ms ...".
  static std::optional<ProgressLine> Parse(std::string_view text);

  bool HasTimeOfDay() const { return seconds > 1e8; }  // --progress-timestamp

  double seconds = 0;
  double tps = 0;
  double latency_ms = 0;
};

// Both require a line or more, in order of time.

// All that the lines say of a run that has no summary.
void DescribeByProgress(const std::vector<ProgressLine>& lines,
                        PgbenchFigures& run);

// Gives a summary its steps. False if the lines are of a longer run.
bool AddProgress(const std::vector<ProgressLine>& lines, PgbenchFigures& run);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_PROGRESS_H_
