#ifndef LWSIM_LIB_LOGS_PGBENCH_INTERVALS_H_
#define LWSIM_LIB_LOGS_PGBENCH_INTERVALS_H_

#include <cstdint>
#include <map>
#include <string_view>

#include "logs/pgbench_figures.h"

namespace lwsim::internal {

// What `pgbench -l --aggregate-interval` wrote of one run, from release 9.3 on:
//
//   epoch_s transactions sum_us sum_of_squares least_us most_us
//   [four figures of the lag [skipped [retried retries failures...]]]
class IntervalLog {
 public:
  struct Line {
    int64_t began = 0;
    double transactions = 0;
    double latency_sum_us = 0;
    double most_us = 0;
    double unfinished = 0;  // Skipped or failed.
    size_t columns = 0;
  };

  static bool Parse(std::string_view text, Line& line);

  // False, and nothing is added, if the line is of another run or thread.
  bool Add(const Line& line);
  void CountDamage() { ++damaged_since_last_; }

  // Whether the two can be different threads of one run.
  bool RanBeside(const IntervalLog& other) const;
  void Join(const IntervalLog& other);

  void Describe(PgbenchFigures& run) const;

 private:
  void Total(const Line& line);
  int64_t begin() const { return transactions_.begin()->first; }
  int64_t last() const { return transactions_.rbegin()->first; }

  std::map<int64_t, double> transactions_;  // By the interval's start.
  int64_t step_ = 0;                        // Unknown until the second line.
  int64_t damaged_since_last_ = 0;
  Line total_;
  bool repeats_times_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_INTERVALS_H_
