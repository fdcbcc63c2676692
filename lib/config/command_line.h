#ifndef LWSIM_LIB_CONFIG_COMMAND_LINE_H_
#define LWSIM_LIB_CONFIG_COMMAND_LINE_H_

#include <optional>
#include <string>

#include "lwsim/run_options.h"
#include "machine/machine.h"

namespace lwsim::internal {

// The `lwsim run` command for `options`, without the defaults, and quoted for a
// POSIX shell.
std::string CommandLineFor(const RunOptions& options,
                           const std::string& program = "lwsim");

// As one word for a POSIX shell.
std::string ShellWord(const std::string& text);

// A result's `config`, without the settings that it would have had anyway. It
// need not be one that can be run here. If its machine's file is gone, it keeps
// the costs and the devices that may have come from that.
RunOptions WithoutDefaults(const RunOptions& config);

// A result's `config`, with the settings that have been added since it was
// made. `machine` is the one that it ran on, if that is known.
RunOptions WithDefaults(const RunOptions& config,
                        const std::optional<Machine>& machine = {});

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_COMMAND_LINE_H_
