#ifndef LWSIM_LIB_WORKLOAD_SCHEDULE_H_
#define LWSIM_LIB_WORKLOAD_SCHEDULE_H_

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "lwsim/internal/random.h"
#include "workload/workload.h"

namespace lwsim::internal {

// One client's draws of what to run and when.
class Schedule {
 public:
  Schedule(const Workload& workload, int client)
      : workload_(workload),
        random_(~workload.seed, static_cast<uint64_t>(client)) {
    for (const Script& one : workload.program->scripts)
      total_weight_ += one.weight;
  }

  // An index into the workload's scripts.
  size_t NextScript() {
    size_t index = 0;
    for (uint32_t pick = random_.Below(total_weight_);
         pick >= workload_.program->scripts[index].weight; ++index) {
      pick -= workload_.program->scripts[index].weight;
    }
    return index;
  }

  // Between the starts of a Poisson process at this client's share of `rate`.
  std::chrono::nanoseconds NextGap(double rate) {
    const double mean = 1e9 * workload_.clients / rate;
    return std::chrono::nanoseconds(
        std::llround(-std::log(random_.Fraction()) * mean));
  }

 private:
  const Workload& workload_;
  Random random_;
  uint32_t total_weight_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SCHEDULE_H_
