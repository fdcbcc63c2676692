// Machines to and from their files, in the formats of docs/machines.md.

#ifndef LWSIM_LIB_MACHINE_MACHINE_FILE_H_
#define LWSIM_LIB_MACHINE_MACHINE_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "machine/machine.h"

namespace lwsim::internal {

const std::vector<Machine>& BuiltInMachines();

// A built-in machine by name, or else a file: JSON or a latency matrix. Every
// failure is kInvalidArgument, and names the file and the field.
absl::StatusOr<Machine> LoadMachine(const std::string& name_or_path);

absl::StatusOr<Machine> ParseMachine(std::string_view json);
std::string FormatMachine(const Machine& machine);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_MACHINE_MACHINE_FILE_H_
