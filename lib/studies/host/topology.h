#ifndef LWSIM_STUDIES_HOST_TOPOLOGY_H_
#define LWSIM_STUDIES_HOST_TOPOLOGY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// The part of the host on which this process may run, as hwloc finds it.
struct Topology {
  std::string model;  // Such as "AMD EPYC".
  // One CPU of each core, in order of node and of cache.
  std::vector<int> cores;
  int threads = 0;
  int nodes = 0;
  // Of the first core; 0 if the CPU reports none.
  double l2_kb = 0;
  double l3_kb = 0;
};

absl::StatusOr<Topology> FindTopology();

}  // namespace lwsim::internal

#endif  // LWSIM_STUDIES_HOST_TOPOLOGY_H_
