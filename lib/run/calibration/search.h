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
  int rounds;
};

// Looks for unlike points with small errors, in few evaluations.
//
// Each chain is drawn weakly towards a corner of its own around the start, which decides the
// directions that the errors leave open. In each round it fits a linear model
// to the samples near its best, and tries that model's optimum. Returns each
// chain's best, the best first. `evaluate` is called from several threads.
absl::StatusOr<std::vector<Sample>> Search(
    const SearchPlan& plan,
    const std::function<absl::StatusOr<Errors>(const Point&)>& evaluate);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_CALIBRATION_SEARCH_H_
