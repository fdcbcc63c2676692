// Whether a run of a given length happened to be settled.

#ifndef LWSIM_LIB_SETTLING_COLD_COURSE_H_
#define LWSIM_LIB_SETTLING_COLD_COURSE_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "lwsim/result.h"
#include "settling/steady_state.h"

namespace lwsim::internal {

// When one client's transactions ended, in steps that double as needed.
class Course {
 public:
  // In order of time.
  void Add(std::chrono::nanoseconds time);

  std::chrono::nanoseconds last() const { return last_; }
  // Those that had ended by then, as near as its steps can tell.
  double CountAt(std::chrono::nanoseconds time) const;

 private:
  std::array<uint64_t, 128> counts_{};
  std::chrono::nanoseconds step_{1024};
  std::chrono::nanoseconds last_{};
};

// `from` and `to` are the run's ends. If it was not settled, `why` says so.
Settling JudgeColdRun(std::span<const Course* const> clients,
                      const RunReading& from, const RunReading& to,
                      bool ends_together, std::string& why);

// "rose by 12%", or fell.
std::string DescribeTrend(double trend);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SETTLING_COLD_COURSE_H_
