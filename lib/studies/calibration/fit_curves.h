#ifndef LWSIM_LIB_STUDIES_CALIBRATION_FIT_CURVES_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_FIT_CURVES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "machine/machine.h"
#include "studies/calibration/fitted_figure.h"
#include "studies/validation/curve.h"

namespace lwsim::internal {

struct CurveFit {
  Machine machine;     // With its fits, the best first, and its validation.
  std::string report;  // Each point beside ours, before and after.
};

// Each curve's first point sets the cost of its statements. Of the others, the
// search never sees every third, and the error is of those.
absl::StatusOr<CurveFit> FitToCurves(const Machine& base,
                                     const std::vector<Curve>& curves,
                                     const FitOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_FIT_CURVES_H_
