#ifndef LWSIM_LIB_RUN_CALIBRATION_SEARCH_H_
#define LWSIM_LIB_RUN_CALIBRATION_SEARCH_H_

#include <cstddef>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

using Point = std::vector<double>;  // Logarithms of the parameters.
// Signed, and scaled so that a size of 1 is just acceptable.
using Errors = std::vector<double>;

struct Sample {
  double WorstError() const;

  Point point;
  Errors errors;
};

struct SearchPlan {
  Point start;
  Point least;
  Point most;
  size_t chains;
  int rounds;  // At least 1.
};

// Looks for unlike points with small errors, in few evaluations.
//
// One chain is free. Each of the others has one parameter pinned at 1.6 times
// its starting value, or at 1/1.6, and must make up for that with the rest; the
// pins that look the most bearable are used. In each round a chain fits a
// linear model to the samples near its best, and tries that model's optimum.
// Returns each chain's best, the best first. `evaluate` is called from several
// threads.
absl::StatusOr<std::vector<Sample>> Search(
    const SearchPlan& plan,
    const std::function<absl::StatusOr<Errors>(const Point&)>& evaluate);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_CALIBRATION_SEARCH_H_
