#include "sim/instruments.h"

#include "sim/simulation.h"

namespace lwsim::internal {

ThreadTimes SimThreadTimes() {
  const sim::Thread& self = sim::Simulation::Current()->self();
  const auto ns = [](Ticks time) {
    return std::chrono::nanoseconds(time / kTicksPerNs);
  };
  return {ns(self.now + (self.holds != nullptr ? self.holds->put_off : 0)),
          ns(self.run_queue), ns(self.stalls)};
}

uint64_t SimTurnsTaken() {
  uint64_t turns = 0;
  for (const sim::Thread* thread : sim::Simulation::Current()->threads())
    turns += thread->polls + thread->waits;
  return turns;
}

void SetSimFastForward(bool is_on) {
  sim::Thread& self = sim::Simulation::Current()->self();
  sim_thread = self.timed = is_on ? nullptr : &self;
}

}  // namespace lwsim::internal
