#ifndef LWSIM_LIB_LOGS_LOG_READER_H_
#define LWSIM_LIB_LOGS_LOG_READER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "logs/headings.h"
#include "logs/log_options.h"
#include "logs/log_run.h"
#include "logs/pgbench_output.h"
#include "logs/scanner.h"
#include "logs/sums.h"
#include "logs/tally.h"
#include "platform/line_reader.h"

namespace lwsim::internal {

inline constexpr size_t kMostLogLineMegabytes = 1;

// Reads servers' logs and people's mails, and sorts their LWLOCK_STATS lines
// into runs. docs/logs.md has the rules. Every failure is kInvalidArgument.
class LogReader final : private LineSink {
 public:
  explicit LogReader(LogOptions options) : options_(std::move(options)) {}
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  absl::Status Read(LineReader& reader);

  // After the last file. One run or more, in the order of their first lines.
  absl::StatusOr<std::vector<LogRun>> Finish();

  // Those that the files held. Finish does not match them to the runs.
  const std::vector<PgbenchSummary>& summaries() const {
    return pgbench_.summaries();
  }

  // About damaged lines, by file and line number.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct File {
    std::string name;
    uint64_t damaged = 0;
    std::vector<uint64_t> first_damaged = {};
  };

  // The lines of processes, since the last heading or restart.
  struct OpenRun {
    OpenRun(const Record& first, const LogOptions& options)
        : tally(first.Format(), options) {}

    Tally tally;
    LogPlace place;
    bool is_under_words = false;
    bool is_all_quoted = true;  // From another part of the input.
    std::string server;
  };

  void OnRecord(const Record& record) override;
  void OnServerMessage(std::string_view message) override;
  void OnText(const BareLine& line) override;
  void OnDamage(uint64_t line_number) override;

  void OnSum(const Record& record);
  void OnGapInProcesses(const Record& record);
  bool PartsRuns(const Gap& gap, const Record& record) const;
  void NoteQuotation(const Record& record);
  LogPlace PlaceOf(const Record& record, const Gap& gap) const;
  void EndRun();
  absl::Status AddSums(const SumSorter::Group& group);
  void Describe(LogRun& run) const;

  const LogOptions options_;
  std::vector<File> files_;
  uint64_t section_ = 0;
  GapReader gaps_;
  PgbenchReader pgbench_;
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
  std::vector<std::string> warnings_;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LOG_READER_H_
