#ifndef LWSIM_LIB_STUDIES_CALIBRATION_SEARCH_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_SEARCH_H_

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
  int evaluations;  // The most for each chain.
};

// Looks for unlike points with small errors, in few evaluations.
//
// Each chain lowers the worst error with NLopt's COBYLA, which needs no slopes
// and models each error apart. The first starts at `start`, and the others are
// spread over the whole box, so that what the errors leave open stays unlike.
// Returns each chain's best, the best first. `evaluate` is called from several
// threads, and must always give as many errors.
absl::StatusOr<std::vector<Sample>> Search(
    const SearchPlan& plan,
    const std::function<absl::StatusOr<Errors>(const Point&)>& evaluate);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_SEARCH_H_
