// From what postgresql.conf says, and what it leaves out, to a run's settings.

#ifndef LWSIM_LIB_CONFIG_CONFIG_SETTINGS_H_
#define LWSIM_LIB_CONFIG_CONFIG_SETTINGS_H_

#include "absl/status/status.h"
#include "config/config_file.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

// Adds the settings that `options` lacks: those of `config`, and then the
// defaults of the real server where they are not lwsim's. The names in
// `options` must be canonical. A failure names the file and the line.
absl::Status AddServerConfig(const ServerConfig& config, RunOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_CONFIG_SETTINGS_H_
