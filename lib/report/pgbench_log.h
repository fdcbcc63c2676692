#ifndef LWSIM_LIB_REPORT_PGBENCH_LOG_H_
#define LWSIM_LIB_REPORT_PGBENCH_LOG_H_

#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/internal/histogram.h"
#include "lwsim/internal/random.h"
#include "lwsim/result.h"
#include "platform/line_reader.h"

namespace lwsim::internal {

// What `pgbench -l` wrote of one run, from release 8.3 on, in bounded memory:
//
//   client transaction latency_us script epoch_s epoch_us [lag_us] [retries]
//
// Every failure is kInvalidArgument.
class PgbenchLog {
 public:
  // The name of the run that one of `paths` belongs to. The first thread writes
  // PREFIX.PID, and each of the others adds ".N".
  static std::string RunOf(const std::string& path,
                           const std::set<std::string>& paths);

  // Once for each thread's file, in any order. A few damaged lines become a
  // note, and many an error.
  absl::Status Read(LineReader& reader);

  // With source "log", a timeline and no locks.
  absl::StatusOr<Result> Finish(const std::string& title) const;

 private:
  struct Line;
  struct Sample {
    auto operator<=>(const Sample&) const = default;

    int64_t finished_us;
    int64_t latency_us;
  };
  struct Client {
    int64_t first = std::numeric_limits<int64_t>::max();
    int64_t last = 0;
  };

  static bool Parse(std::string_view text, Line& line);
  void Add(const Line& line);
  void CountAt(int64_t finished_us);
  void Offer(Sample sample);
  void FillSteps(Timeline& timeline) const;
  void FillSamples(Timeline& timeline) const;
  void NoteNumbering(std::vector<std::string>& notes) const;

  std::unordered_map<int64_t, Client> clients_;
  uint64_t lines_ = 0;
  std::map<std::string, uint64_t> unfinished_;  // By the word for it.
  std::vector<std::string> notes_;

  int64_t start_us_ = std::numeric_limits<int64_t>::max();
  int64_t end_us_ = 0;
  // The start is not known until the last file, so completions are counted in
  // cells much finer than the steps will be.
  int64_t cell_us_ = 100;
  std::unordered_map<int64_t, uint64_t> cells_;

  Histogram latencies_;
  double latency_sum_us_ = 0;
  std::vector<Sample> uniform_;
  std::vector<Sample> slowest_;  // A heap, with the fastest on top.
  Random random_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_PGBENCH_LOG_H_
