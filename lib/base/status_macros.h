#ifndef LWSIM_LIB_BASE_STATUS_MACROS_H_
#define LWSIM_LIB_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define LWSIM_RETURN_IF_ERROR(expression)                     \
  do {                                                        \
    if (absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                         \
    }                                                         \
  } while (false)

// LWSIM_ASSIGN_OR_RETURN(const int size, SizeOf(path)); It is several
// statements, so that `target` may be a declaration.
#define LWSIM_ASSIGN_OR_RETURN(target, ...) \
  LWSIM_ASSIGN_THROUGH(LWSIM_NUMBERED(__LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LWSIM_ASSIGN_THROUGH(outcome, target, ...)       \
  auto outcome = (__VA_ARGS__);                          \
  if (!outcome.ok()) return std::move(outcome).status(); \
  target = *std::move(outcome)
// NOLINTEND(bugprone-macro-parentheses)
#define LWSIM_NUMBERED(line) LWSIM_NUMBERED_AS(line)
#define LWSIM_NUMBERED_AS(line) outcome_##line

#endif  // LWSIM_LIB_BASE_STATUS_MACROS_H_
