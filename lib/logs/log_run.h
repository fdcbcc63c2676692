#ifndef LWSIM_LIB_LOGS_LOG_RUN_H_
#define LWSIM_LIB_LOGS_LOG_RUN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "logs/log_place.h"
#include "logs/pgbench_figures.h"
#include "logs/record.h"
#include "lwsim/result.h"

namespace lwsim::internal {

// One run that a log holds: its counters or its wait samples, or neither, and
// what pgbench says of it. It is a fraction of a Result's size, since a log of
// many restarts has thousands.
struct LogRun {
  struct Row {
    std::string lock;
    std::string label;
    Counters counters = {};
  };

  Result ToResult() const;

  LogPlace place;
  std::string server;  // Empty if it is unknown.
  std::vector<Row> locks;
  std::vector<Row> breakdown;
  std::optional<Counters> grand_total;
  uint64_t lines = 0;
  uint64_t processes = 0;  // 0 for sums.
  std::vector<WaitSamples> waits;
  std::optional<PgbenchFigures> pgbench;
  std::string transactions_note;
  std::vector<std::string> notes;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LOG_RUN_H_
