// Users' measurements of tps against clients, gathered into curves.

#ifndef LWSIM_LIB_STUDIES_CALIBRATION_CURVE_TABLE_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_CURVE_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "studies/validation/curve.h"

namespace lwsim::internal {

// One run. Those with the same label and options are on one curve.
struct CurveRun {
  std::string label;
  RunOptions options;
  CurvePoint point;
};

// Whether its first row names a column of clients and one of rates, or is two
// numbers.
bool LooksLikeCurveTable(std::string_view text);

// docs/calibration.md has the columns. What they leave unsaid is as in `usual`.
absl::StatusOr<std::vector<CurveRun>> ReadCurveTable(std::string_view text,
                                                     const std::string& file,
                                                     const RunOptions& usual);

// Repeated runs give their median. Fails for a curve of one point.
absl::StatusOr<std::vector<Curve>> GatherCurves(
    const std::vector<CurveRun>& measurements);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_CURVE_TABLE_H_
