#include "run/run_notes.h"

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
  std::string note = absl::StrFormat(
      "Row waits, not LWLocks, limit this run: clients spent %.0f%% of their "
      "time waiting for one another's rows, and %.0f%% for LWLocks.",
      100 * row_ns / client_ns, 100 * lock_ns / client_ns);
  if (!result.config.schema.empty()) return note;
  return note + absl::StrFormat(
                    " It has %d clients at scale %d; a scale of five times the "
                    "clients keeps such waits small.",
                    result.config.clients, result.config.scale);
}

namespace {

std::string StalePlanNote(const Result& result) {
  constexpr uint64_t kPagesWorthAnIndex = 8;
  const auto count = [&](const char* key) {
    const auto found = result.activity.find(key);
    return found != result.activity.end() ? found->second : 0;
  };
  if (result.config.protocol != "prepared" ||
      count("branches_pages") < kPagesWorthAnIndex ||
      2 * count("sequential_scans") < result.transactions.value_or(0) ||
      result.config.settings.at("branches_plan") != "auto") {
    return "";
  }
  return absl::StrFormat(
      "A prepared statement has kept its plan of scanning pgbench_branches, "
      "which has grown to %d pages. A real server plans again after an "
      "ANALYZE; "
      "--steady does too, and branches_plan=index spares the scans.",
      count("branches_pages"));
}

}  // namespace

std::vector<std::string> NotesOnRun(const Result& result) {
  std::vector<std::string> notes = {RowWaitNote(result), StalePlanNote(result)};
  std::erase(notes, "");
  return notes;
}

}  // namespace lwsim::internal
