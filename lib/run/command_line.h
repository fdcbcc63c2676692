#ifndef LWSIM_LIB_RUN_COMMAND_LINE_H_
#define LWSIM_LIB_RUN_COMMAND_LINE_H_

#include <string>

#include "lwsim/run_options.h"

namespace lwsim::internal {

// The `lwsim run` command for `options`, without the defaults, and quoted for a
// POSIX shell.
std::string CommandLineFor(const RunOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_COMMAND_LINE_H_
