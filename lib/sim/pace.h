// How fast a thread runs: slower while another hardware thread shares its core,
// and as the clock falls with the whole machine's load.

#ifndef LWSIM_LIB_SIM_PACE_H_
#define LWSIM_LIB_SIM_PACE_H_

#include <cmath>

#include "machine/machine.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

// In fixed point, so that every compiler gives the same result.
class Pace {
 public:
  static constexpr Ticks kFull = 256;  // A greater pace is slower.

  explicit Pace(const Machine& machine)
      : cpus_(machine.Cpus()),
        per_working_(Fixed(machine.sibling_slowdown - 1)),
        per_pausing_(Fixed(machine.paused_sibling_slowdown - 1)),
        at_full_load_(Fixed(machine.full_load_slowdown - 1)),
        access_(ToTicks(machine.access_ns)),
        batch_(Fixed(static_cast<double>(access_) / machine.misses_in_flight)),
        cold_code_(ToTicks(machine.cold_code_ns)),
        code_(Fixed(machine.code_slowdown * kTicksPerNs)) {}

  Ticks Beside(int working_siblings, int pausing_siblings,
               int busy_cpus) const {
    const Ticks shared = kFull + working_siblings * per_working_ +
                         pausing_siblings * per_pausing_;
    if (at_full_load_ == 0) return shared;
    return Scaled(shared, kFull + at_full_load_ * busy_cpus / cpus_);
  }

  // For what the thread is charged inline.
  void Set(Thread& thread, Ticks pace) const {
    thread.pace = pace;
    thread.access_cost = Scaled(access_, pace);
    thread.batch_cost = Scaled(batch_, pace);
    thread.cold_code_cost = Scaled(cold_code_, pace);
    thread.code_pace = thread.context.is_backend ? Scaled(code_, pace) : 0;
  }

  static Ticks Scaled(Ticks time, Ticks pace) {
    return time / kFull * pace + (time % kFull * pace + kFull / 2) / kFull;
  }

 private:
  static Ticks Fixed(double value) { return std::llround(value * kFull); }

  const int cpus_;
  const Ticks per_working_;
  const Ticks per_pausing_;
  const Ticks at_full_load_;
  const Ticks access_;
  const Ticks batch_;
  const Ticks cold_code_;
  const Ticks code_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_PACE_H_
