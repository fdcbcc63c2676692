#ifndef LWSIM_MACHINE_USAGE_H_
#define LWSIM_MACHINE_USAGE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace lwsim {

// The cache lines of one labelled structure that moved between cores.
struct LineTransfers {
  std::string name;
  uint64_t transfers = 0;
  uint64_t stall_ns = 0;  // Waiting for them, in their queues too.
};

// What a simulated machine did.
struct MachineUsage {
  int cores = 0;
  uint64_t elapsed_ns = 0;

  // Over all the cores; their sum is cores * elapsed_ns.
  uint64_t busy_ns = 0;
  uint64_t spinning_ns = 0;  // In Pause, and in the miss before each.
  uint64_t idle_ns = 0;

  uint64_t sleeps = 0;
  uint64_t preemptions = 0;
  uint64_t migrations = 0;

  std::vector<LineTransfers> transfers;  // By stall_ns, descending.
};

}  // namespace lwsim

#endif  // LWSIM_MACHINE_USAGE_H_
