#ifndef LWSIM_LIB_LOGS_LOG_READER_H_
#define LWSIM_LIB_LOGS_LOG_READER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/line_reader.h"
#include "logs/captions.h"
#include "logs/log_options.h"
#include "logs/log_run.h"
#include "logs/pgbench_files.h"
#include "logs/pgbench_output.h"
#include "logs/scanner.h"
#include "logs/server_runs.h"
#include "logs/wait_reader.h"

namespace lwsim::internal {

inline constexpr size_t kMostLogLineMegabytes = 1;

// Reads what people have of real servers: LWLOCK_STATS lines, pgbench's output
// and logs, and tables of wait events, in any mix. It hands each line to the
// reader of its kind, and gathers their runs. docs/logs.md has the rules. Every
// failure is kInvalidArgument.
class LogReader final : private LineSink {
 public:
  explicit LogReader(LogOptions options);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  // Every file of an archive, or only the one that the reader is at.
  absl::Status Read(LineReader& reader);
  absl::Status ReadOneFile(LineReader& reader);

  // After the last file. The runs, in the order of their first lines.
  absl::StatusOr<std::vector<LogRun>> Finish(bool may_be_none = false);

  // All of them so far, whether or not they are a server's run's.
  std::vector<PgbenchFigures> PgbenchRuns() const;
  size_t files_of_pgbench() const { return files_of_pgbench_; }

  // About lines and files that were left out.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct File {
    std::string name;
    bool has_figures = false;
    uint64_t damaged = 0;
    std::vector<uint64_t> first_damaged = {};
  };

  void OnRecord(const Record& record) override;
  void OnServerMessage(std::string_view message) override;
  void OnText(const BareLine& line, uint64_t line_number) override;
  void OnDamage(uint64_t line_number) override;

  absl::Status ReadText(LineReader& reader);
  void CheckReaders();
  LogPlace Here();
  void WarnOfDamage(const LineReader& reader);
  void GiveTitles(std::vector<LogRun>& runs) const;
  void NoteDamage(LogRun& run) const;

  const LogOptions options_;
  std::vector<File> files_;
  size_t files_of_pgbench_ = 0;
  LogPlace place_;  // Of the line being read.
  Captions captions_;
  ServerRuns server_runs_;
  PgbenchReader pgbench_;
  PgbenchFiles pgbench_files_;
  WaitReader waits_;
  std::vector<std::string> warnings_;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LOG_READER_H_
