#ifndef LWSIM_LIB_RUN_PROGRAM_CACHE_H_
#define LWSIM_LIB_RUN_PROGRAM_CACHE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "sql/compile.h"

namespace lwsim::internal {

// As Compile, but it remembers the last few programs, so that the points of a
// sweep share one, and the orders that it has sorted. Thread-safe.
absl::StatusOr<std::shared_ptr<const Program>> CompileOnce(
    const Sources& sources);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_PROGRAM_CACHE_H_
