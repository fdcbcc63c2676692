#ifndef LWSIM_LIB_LOGS_PGBENCH_LOG_H_
#define LWSIM_LIB_LOGS_PGBENCH_LOG_H_

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "logs/latency_sampler.h"
#include "logs/pgbench_figures.h"
#include "lwsim/internal/histogram.h"

namespace lwsim::internal {

// What `pgbench -l` wrote of one run, from release 8.3 on, in bounded memory:
//
//   client transaction latency_us script epoch_s epoch_us [lag_us] [retries]
class TransactionLog {
 public:
  struct Line {
    int64_t client = 0;
    int64_t number = 0;
    int64_t latency_us = 0;
    int64_t finished_us = 0;
    std::string_view fate;  // Empty if it completed.
    size_t columns = 0;
  };

  static bool Parse(std::string_view text, Line& line);

  // False, and nothing is added, if the line is of another run.
  bool Add(const Line& line);
  void CountDamage() { ++damaged_; }

  // Whether the two can be different threads of one run.
  bool RanBeside(const TransactionLog& other) const;
  void Join(const TransactionLog& other);

  void Describe(PgbenchFigures& run) const;

 private:
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

  // The range of its transactions' numbers.
  struct Client {
    int64_t first = kNever;
    int64_t last = 0;
    int64_t last_completed = -1;
  };

  bool IsOfAnotherRun(const Line& line) const;
  void CountAt(int64_t finished_us, uint64_t count);
  double Weight(std::vector<std::string>& notes) const;
  void FillSteps(double weight, Timeline& timeline) const;

  std::unordered_map<int64_t, Client> clients_;
  uint64_t lines_ = 0;
  uint64_t damaged_ = 0;
  std::map<std::string, uint64_t> unfinished_;  // By the word for it.

  int64_t start_us_ = kNever;
  int64_t end_us_ = 0;
  // The start is not known until the last file, so completions are counted in
  // cells much finer than the steps will be.
  int64_t cell_us_ = 100;
  std::unordered_map<int64_t, uint64_t> cells_;

  std::unique_ptr<Histogram> latencies_ = std::make_unique<Histogram>();
  double latency_sum_us_ = 0;
  LatencySampler samples_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_LOG_H_
