#ifndef LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_
#define LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lwsim/run_options.h"
#include "stats/totals.h"

namespace lwsim::internal {

// The summary that pgbench prints at the end of a run.
struct PgbenchSummary {
  RunOptions config = UnknownConfig();
  uint64_t transactions = 0;
  std::optional<double> tps;  // Without the time to connect, if it gives both.
  uint64_t section = 0;       // Under which heading, or in which file.
};

// Picks summaries out of other text. Only one with a count of transactions is
// kept: a bare "tps = " could be from any run.
class PgbenchReader {
 public:
  // Whether the line is one of pgbench's.
  bool OnText(std::string_view text, uint64_t section);

  const std::vector<PgbenchSummary>& summaries() const { return summaries_; }

 private:
  void Read(std::string_view name, std::string_view value, uint64_t section);

  RunOptions config_ = UnknownConfig();  // These lines come before the count,
  int rates_expected_ = 0;               // and the rates after it.
  std::vector<PgbenchSummary> summaries_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_
