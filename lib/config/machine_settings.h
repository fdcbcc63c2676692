// Where settings and a simulated machine meet: `--set` changes the machine's
// figures, and the machine gives some settings their defaults.

#ifndef LWSIM_LIB_CONFIG_MACHINE_SETTINGS_H_
#define LWSIM_LIB_CONFIG_MACHINE_SETTINGS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "config/versions.h"
#include "lwsim/run_options.h"
#include "machine/machine.h"

namespace lwsim::internal {

// `machine`, or else the one that `config` names, with its fit, its size and
// the figures among its settings. Those are respelled in `config`, and a figure
// of `cores` becomes its option.
absl::StatusOr<Machine> MachineFor(RunOptions& config,
                                   const std::optional<Machine>& machine = {});

// The defaults that every simulation changes.
SettingTexts SimulatedDefaults();

// Those, and the machine's own costs and devices.
SettingTexts DefaultsOn(const Machine& machine);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_MACHINE_SETTINGS_H_
