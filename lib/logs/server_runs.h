#ifndef LWSIM_LIB_LOGS_SERVER_RUNS_H_
#define LWSIM_LIB_LOGS_SERVER_RUNS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "logs/headings.h"
#include "logs/log_options.h"
#include "logs/log_run.h"
#include "logs/sums.h"
#include "logs/tally.h"

namespace lwsim::internal {

inline constexpr size_t kMostRuns = 20'000;

// Sorts the LWLOCK_STATS lines of servers' logs and people's mails into runs,
// by what stands between them.
class ServerRuns {
 public:
  // `options` and `place`, which is that of the line being read, outlive it.
  ServerRuns(const LogOptions& options, const LogPlace& place,
             std::function<void(uint64_t line_number)> on_damage)
      : options_(options), place_(place), on_damage_(std::move(on_damage)) {}

  void OnRecord(const Record& record);
  void OnServerMessage(std::string_view message);
  // Whether it was a heading.
  bool OnText(const BareLine& line) { return gaps_.OnText(line); }
  void EndFile();

  bool EndsWithProcessAt(uint64_t line_number) const {
    return !last_was_sum_ && last_line_number_ == line_number;
  }
  const absl::Status& status() const { return status_; }

  // After the last file.
  absl::StatusOr<std::vector<LogRun>> Finish(
      std::vector<std::string>& warnings);

 private:
  // The lines of processes, since the last heading or restart.
  struct OpenRun {
    OpenRun(const Record& first, const LogOptions& options)
        : tally(first.Format(), options) {}

    Tally tally;
    LogPlace place;
    bool is_under_words = false;
    bool is_all_quoted = true;  // From another part of the input.
    std::string server;
    bool has_shut_down = false;
    uint64_t processes_since_shutdown = 0;
    std::string doubt;  // A note, if it might be two runs.
  };

  void OnSum(const Record& record);
  void OnGapInProcesses(const Record& record);
  bool PartsRuns(const Gap& gap, const Record& record) const;
  void NoteDoubt(const Gap& gap, const Record& record);
  void NoteQuotation(const Record& record);
  LogPlace PlaceOf(const Record& record, const Gap& gap) const;
  void EndRun();
  absl::Status AddSums(const SumSorter::Group& group,
                       std::vector<std::string>& warnings);

  const LogOptions& options_;
  const LogPlace& place_;
  const std::function<void(uint64_t)> on_damage_;
  GapReader gaps_;
  SumSorter sums_;
  std::optional<OpenRun> run_;
  std::string announced_server_;

  bool last_was_sum_ = false;
  int64_t last_pid_ = Record::kNoPid;
  uint64_t last_line_number_ = 0;
  uint64_t process_lines_ = 0;
  // By the hash of a line. Only as many are kept as a mail could hold.
  absl::flat_hash_map<size_t, int> quote_depths_;

  std::vector<LogRun> runs_;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_SERVER_RUNS_H_
