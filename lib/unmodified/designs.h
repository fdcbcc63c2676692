// Unmodified locks as designs, for `--lock LOCK=FILE:TYPE`.

#ifndef LWSIM_LIB_UNMODIFIED_DESIGNS_H_
#define LWSIM_LIB_UNMODIFIED_DESIGNS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "lwsim/lock_design.h"

namespace lwsim::internal::unmodified {

// A DesignLoader. Each name is compiled once in a process, for each platform.
// The design's own name ends with @ and a digest of its code, so that a result
// of one patch is never taken for that of the next.
absl::StatusOr<LockDesign> LoadDesign(std::string_view name, bool is_simulated);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_DESIGNS_H_
