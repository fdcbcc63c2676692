// What a backend's private data costs to fetch again when it gets a CPU back.
//
// A cache loses a backend's lines as others run on it: after N runs of other
// backends, in a cache with room for C of them, N / (N + C) are gone. What its
// core has lost comes from the cache of the die where it last ran, and what
// that has lost comes from memory.

#ifndef LWSIM_LIB_SIM_REFILL_H_
#define LWSIM_LIB_SIM_REFILL_H_

#include <array>
#include <cstdint>
#include <vector>

#include "machine/machine.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

class Refill {
 public:
  explicit Refill(const Machine& machine);

  // Sets what the thread owes, as it is about to run on `core`. `flushed` is
  // the share of that core's cache that an idle state has emptied.
  void OnRun(Thread& thread, int core, double flushed);
  void OnIdle(int core) { cores_[static_cast<size_t>(core)].warm = {}; }

 private:
  struct Core {
    uint32_t runs = 0;  // Of backends.
    // For a machine with no backend_kb, which charges cold_cache_ns to any but
    // these two: a backend and its client.
    std::array<const Thread*, 2> warm{};
  };

  const int per_die_;
  const int dies_per_socket_;
  const Ticks cold_cache_;
  // In backends. Both are 0 if there is no backend_kb.
  const double core_room_;
  const double die_room_;
  // For all of a backend's lines.
  std::array<double, kDistances> from_die_{};
  double from_memory_ = 0;

  std::vector<Core> cores_;
  std::vector<uint32_t> die_runs_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_REFILL_H_
