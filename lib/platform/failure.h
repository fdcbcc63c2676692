#ifndef LWSIM_LIB_PLATFORM_FAILURE_H_
#define LWSIM_LIB_PLATFORM_FAILURE_H_

#include <string_view>

#include "lwsim/internal/thread_context.h"

namespace lwsim::internal {

// Prints the message, with the thread and the lock that it was acquiring, and
// aborts.
[[noreturn]] void AbortWith(const ThreadContext* thread,
                            std::string_view message);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_FAILURE_H_
