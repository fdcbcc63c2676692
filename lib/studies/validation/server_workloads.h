// The workloads and settings of the published curves, as their authors describe
// them. Ours are written for pgbench, where theirs may have been sysbench's.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_SERVER_WORKLOADS_H_
#define LWSIM_LIB_STUDIES_VALIDATION_SERVER_WORKLOADS_H_

#include <string_view>

#include "lwsim/run_options.h"

namespace lwsim::internal {

// `set` is the author's series of runs, and `workload` his name for it.
RunOptions PublishedRun(std::string_view set, std::string_view workload,
                        std::string_view protocol);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_SERVER_WORKLOADS_H_
