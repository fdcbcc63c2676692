#include "sim/refill.h"

#include <algorithm>

namespace lwsim::internal::sim {
namespace {

double RoomIn(double cache_kb, const Machine& machine) {
  return machine.backend_kb > 0 ? std::max(cache_kb, 1.0) / machine.backend_kb
                                : 0;
}

double ShareLost(uint32_t runs_of_others, double room) {
  return runs_of_others / (runs_of_others + room);
}

}  // namespace

Refill::Refill(const Machine& machine)
    : per_die_(static_cast<int>(machine.cores_per_die)),
      dies_per_socket_(static_cast<int>(machine.dies_per_socket)),
      cold_cache_(ToTicks(machine.cold_cache_ns)),
      core_room_(RoomIn(machine.core_cache_kb, machine)),
      die_room_(RoomIn(machine.die_cache_kb, machine)),
      cores_(static_cast<size_t>(machine.Cores())),
      die_runs_(cores_.size()) {
  const double misses =
      machine.backend_kb * (1024 >> kLineBits) / machine.misses_in_flight;
  for (size_t distance = 0; distance < kDistances; ++distance) {
    const double detour = distance > 0 ? machine.directory_ns : 0;
    from_die_[distance] =
        misses * (machine.read_ns[distance] + detour) * kTicksPerNs;
  }
  from_memory_ = misses * machine.memory_ns * kTicksPerNs;
}

void Refill::OnRun(Thread& thread, int core, double flushed) {
  Core& here = cores_[static_cast<size_t>(core)];
  if (core_room_ == 0) {
    if (thread.core != core ||
        (here.warm[0] != &thread && here.warm[1] != &thread)) {
      thread.refill = cold_cache_;
    }
    if (here.warm[0] != &thread) here.warm = {&thread, here.warm[0]};
    return;
  }
  if (!thread.context.is_backend) return;
  const int die = core / per_die_;
  const int last_die = thread.core / per_die_;
  const double not_in_core =
      thread.core != core
          ? 1
          : std::max(flushed,
                     ShareLost(here.runs - thread.core_runs_seen, core_room_));
  const double not_in_die =
      ShareLost(die_runs_[static_cast<size_t>(last_die)] - thread.die_runs_seen,
                die_room_);
  const double from_die =
      from_die_[DistanceBetween(die, last_die, dies_per_socket_)];
  const double each =
      from_die + not_in_die * std::max(from_memory_ - from_die, 0.0);
  thread.refill =
      std::max(thread.refill, static_cast<Ticks>(not_in_core * each));
  thread.core_runs_seen = ++here.runs;
  thread.die_runs_seen = ++die_runs_[static_cast<size_t>(die)];
}

}  // namespace lwsim::internal::sim
