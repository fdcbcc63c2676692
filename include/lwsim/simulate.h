#ifndef LWSIM_SIMULATE_H_
#define LWSIM_SIMULATE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "lwsim/machine_usage.h"
#include "lwsim/sim.h"

namespace lwsim {

struct SimulationOptions {
  // As `--on`: a built-in machine, a machine file or a latency matrix.
  std::string machine = "opteron-32";
  std::optional<int> cores = {};  // Resizes it, up to 1,024.
  int fit = 1;                    // Which of its fits, if it has any.
  uint64_t random_seed = 1;
  // In virtual time; at most 16 hours.
  std::chrono::nanoseconds time_limit = std::chrono::hours(16);
  // Put plain accesses, as well as atomic ones, in order of time. It is slower,
  // and matters only if they race.
  bool order_plain_accesses = false;
  // Of each thread; 128 kB to 1 GB. `main` has at least 8 MB.
  size_t stack_bytes = size_t{256} << 10;
};

// Calls `main` on a simulated machine. Its own work takes no virtual time, but
// that of the threads which it starts does:
//
//   lwsim::Simulate({.machine = "xeon-64"}, [] {
//     lwsim::SpinLWLock<lwsim::Sim> lock;
//     return lwsim::Sim::RunThreads(64, [&](int) { std::lock_guard g(lock); });
//   });
//
// Create what the threads share inside `main`: there its place in memory, and
// so the result, is the same in every run. A structure that outlives `main` may
// be destroyed, but not used.
//
// Fails with kInvalidArgument for bad options, with kResourceExhausted if
// memory runs out, and with main's own status. A deadlock, a livelock, the time
// limit, an exception or Sim::Fail gives kAborted, which says who waits for
// what; the threads' stacks are then dropped without running destructors. Each
// real thread may run one simulation at once.
absl::StatusOr<MachineUsage> Simulate(
    const SimulationOptions& options,
    const std::function<absl::Status()>& main);

}  // namespace lwsim

#endif  // LWSIM_SIMULATE_H_
