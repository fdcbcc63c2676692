#ifndef LWSIM_LIB_LOGS_PGBENCH_FILES_H_
#define LWSIM_LIB_LOGS_PGBENCH_FILES_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/line_reader.h"
#include "logs/pgbench_figures.h"
#include "logs/pgbench_intervals.h"
#include "logs/pgbench_log.h"

namespace lwsim::internal {

// Sorts the files of `pgbench -l` into runs. The first thread writes
// PREFIX.PID, and each of the others adds ".N". Files are joined if they are
// named so and their lines agree, and one that holds several runs is parted.
class PgbenchFiles {
 public:
  using DamageSink = std::function<void(uint64_t line_number)>;

  // Whether most of a file's first lines are of either kind of log.
  static bool IsOne(std::string_view head);

  // Files may come in any order. Every failure is kInvalidArgument.
  absl::Status Read(LineReader& reader, const LogPlace& place,
                    const DamageSink& on_damage);

  // Each is titled with the name of its first thread's file.
  std::vector<PgbenchFigures> Runs() const;

 private:
  template <class Log>
  struct Run {
    Log log;
    LogPlace place;
    std::vector<std::string> notes;
  };

  template <class Log>
  static absl::Status ReadAs(LineReader& reader, const LogPlace& place,
                             const DamageSink& on_damage,
                             std::vector<Run<Log>>& runs);
  template <class Log>
  static void Keep(Run<Log> run, std::vector<Run<Log>>& runs);

  std::vector<Run<TransactionLog>> of_transactions_;
  std::vector<Run<IntervalLog>> of_intervals_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_FILES_H_
