#ifndef LWSIM_LIB_RUN_SWEEP_SWEEP_PROGRESS_H_
#define LWSIM_LIB_RUN_SWEEP_SWEEP_PROGRESS_H_

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "run/sweep/sweep.h"

namespace lwsim::internal {

// Reckons the time that a sweep has left from its pace so far, which it keeps
// for each platform. Times are in seconds on any one clock.
class SweepProgress {
 public:
  // `chosen` indexes the points that are still to run.
  SweepProgress(std::span<const SweepPoint> points,
                std::span<const size_t> chosen, double now);

  void Advance(size_t point, double fraction, double now);
  void Finish(size_t point, double now);

  // "3 of 24 points done, about 5 min left"
  std::string Describe() const;

 private:
  struct Pace {
    double weight = 0;
    double weight_done = 0;
    double seconds = 0;
    double expected = 0;  // Seconds for a unit of weight, if that is known.
  };

  const std::span<const SweepPoint> points_;
  std::vector<double> fractions_;
  std::array<Pace, 2> paces_;  // By is_simulated.
  size_t finished_;
  double last_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_SWEEP_SWEEP_PROGRESS_H_
