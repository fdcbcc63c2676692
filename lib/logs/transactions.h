#ifndef LWSIM_LIB_LOGS_TRANSACTIONS_H_
#define LWSIM_LIB_LOGS_TRANSACTIONS_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "logs/log_run.h"
#include "logs/pgbench_output.h"

namespace lwsim::internal {

// Gives the runs their counts of transactions. There must be one for each run,
// or one for them all.
absl::Status SetTransactions(const std::vector<uint64_t>& counts,
                             std::vector<LogRun>& runs);

// Gives each run the summary under its heading, or else pairs them in order.
// False if any run is left without one; a note on the run then says so.
bool MatchSummaries(const std::vector<PgbenchSummary>& summaries,
                    std::vector<LogRun>& runs);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_TRANSACTIONS_H_
