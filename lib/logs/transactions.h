// Which of pgbench's runs goes with which of a server's.

#ifndef LWSIM_LIB_LOGS_TRANSACTIONS_H_
#define LWSIM_LIB_LOGS_TRANSACTIONS_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "logs/log_run.h"
#include "logs/pgbench_figures.h"

namespace lwsim::internal {

// These two apply to the runs with counters, or if there are none, to those
// with wait samples.

// There must be a count for each run, or one for them all.
absl::Status SetTransactions(const std::vector<uint64_t>& counts,
                             std::vector<LogRun>& runs);

// Pairs them in order. Only a server's own log can take several.
absl::Status SetPgbenchRuns(const std::vector<PgbenchFigures>& figures,
                            std::vector<LogRun>& runs);

// For figures that were found among the input. Gives each run those under its
// heading, in a file of its name or in its folder, or else pairs them in order.
// Figures that stand apart from any run become runs themselves.
void AddPgbenchRuns(const std::vector<PgbenchFigures>& figures,
                    std::vector<LogRun>& runs);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_TRANSACTIONS_H_
