// Small schemas and pgbench scripts, each of which isolates one thing that
// applications do.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_WORKLOAD_FAMILIES_H_
#define LWSIM_LIB_STUDIES_VALIDATION_WORKLOAD_FAMILIES_H_

#include <map>
#include <string>

#include "lwsim/run_options.h"

namespace lwsim::internal {

// By the name of the recording that each stands for. They have its row counts,
// widths, indexes, protocol and settings, and their files are in `texts`. The
// caller gives the clients, the length, the server and the machine.
std::map<std::string, RunOptions> WorkloadFamilies();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_WORKLOAD_FAMILIES_H_
