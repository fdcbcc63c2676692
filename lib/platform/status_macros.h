#ifndef LWSIM_LIB_PLATFORM_STATUS_MACROS_H_
#define LWSIM_LIB_PLATFORM_STATUS_MACROS_H_

#include "absl/status/status.h"

#define LWSIM_RETURN_IF_ERROR(expression)                     \
  do {                                                        \
    if (absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                         \
    }                                                         \
  } while (false)

#endif  // LWSIM_LIB_PLATFORM_STATUS_MACROS_H_
