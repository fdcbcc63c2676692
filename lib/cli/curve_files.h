#ifndef LWSIM_LIB_CLI_CURVE_FILES_H_
#define LWSIM_LIB_CLI_CURVE_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "studies/validation/curve.h"

namespace lwsim::internal {

// Tables and pgbench's output, in any mix. `usual` describes whatever the files
// do not.
absl::StatusOr<std::vector<Curve>> ReadCurves(
    const RunOptions& usual, const std::vector<std::string>& paths);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_CURVE_FILES_H_
