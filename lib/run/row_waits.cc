#include "run/row_waits.h"

#include "absl/strings/str_format.h"

namespace lwsim::internal {

std::string RowWaitNote(const Result& result) {
  const auto found = result.activity.find("row_wait_ns");
  if (found == result.activity.end()) return "";
  const auto row_ns = static_cast<double>(found->second);
  const double client_ns =
      1e9 * result.seconds.value_or(0) * result.config.clients;
  double lock_ns = 0;
  for (const LockCounts& lock : result.locks)
    lock_ns += static_cast<double>(lock.wait_ns);
  if (row_ns <= lock_ns || row_ns <= client_ns / 10) return "";
  return absl::StrFormat(
      "Row waits, not LWLocks, limit this run: clients spent %.0f%% of their "
      "time waiting for one another's rows, and %.0f%% for LWLocks. It has %d "
      "clients at scale %d; a scale of five times the clients keeps such waits "
      "small.",
      100 * row_ns / client_ns, 100 * lock_ns / client_ns,
      result.config.clients, result.config.scale);
}

}  // namespace lwsim::internal
