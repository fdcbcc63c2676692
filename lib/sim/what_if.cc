#include "sim/what_if.h"

#include <algorithm>
#include <utility>

#include "sim/simulation.h"

namespace lwsim::internal {
namespace sim {

void Simulation::Freeze() {
  Thread& self = *self_;
  if (self.holds == nullptr || self.IsFrozen() || self.holds->stack.empty() ||
      !self.holds->stack.back().change.IsAny()) {
    return;
  }
  self.holds->frozen_at = self.now;
  self.holds->stalls_when_frozen = caches_.transfer_stalls();
  self.horizon = Thread::kFrozenHorizon;
  self.reach = INT64_MAX;
}

void Simulation::ScaleFrozenTime() {
  Thread& self = *self_;
  ChangedHolds& holds = *self.holds;
  const HoldChange& change = holds.stack.back().change;
  const Ticks used = std::exchange(self.now, holds.frozen_at) - holds.frozen_at;
  if (change.is_free) {
    // Fetching the guarded data from other cores is a cost of sharing it, which
    // a remedy may also spare. Nobody else has run, so these stalls are ours.
    const Ticks shared = caches_.transfer_stalls() - holds.stalls_when_frozen;
    holds.put_off += used - shared;
    self.stalls -= shared;
  } else {
    self.now += static_cast<Ticks>(static_cast<double>(used) * change.factor);
  }
  SetHorizon(self);
}

ChangedHolds& Simulation::HoldsOfSelf() {
  if (self_->holds == nullptr) self_->holds = &changed_holds_.emplace_back();
  return *self_->holds;
}

}  // namespace sim

// An ordinary lock matters only inside a changed one.
void SimBeforeAcquire(const HoldChange& change) {
  if (sim_thread == nullptr) return;
  sim::Simulation& simulation = *sim::Simulation::Current();
  auto& stack = simulation.HoldsOfSelf().stack;
  if (stack.empty() && !change.IsAny()) return;
  simulation.Thaw();
  stack.push_back({});
  // Or it would hold the lock while it waited for its turn.
  if (change.is_free) simulation.WaitForTurn();
}

void SimAfterAcquire(const HoldChange& change, const void* lock) {
  if (sim_thread == nullptr) return;
  sim::Simulation& simulation = *sim::Simulation::Current();
  auto& stack = simulation.HoldsOfSelf().stack;
  if (stack.empty()) return;
  stack.pop_back();
  if (lock != nullptr) stack.push_back({lock, change});
  simulation.Freeze();
}

void SimBeforeRelease() {
  if (sim_thread == nullptr) return;
  sim::Simulation& simulation = *sim::Simulation::Current();
  auto& stack = simulation.HoldsOfSelf().stack;
  if (stack.empty()) return;
  simulation.Thaw();
  stack.push_back({});
}

void SimAfterRelease(const void* lock) {
  if (sim_thread == nullptr) return;
  sim::Simulation& simulation = *sim::Simulation::Current();
  sim::ChangedHolds& holds = simulation.HoldsOfSelf();
  if (holds.stack.empty()) return;
  holds.stack.pop_back();
  std::erase_if(holds.stack, [&](const auto& one) { return one.lock == lock; });
  if (std::none_of(holds.stack.begin(), holds.stack.end(),
                   [](const auto& one) { return one.change.is_free; })) {
    simulation.self().now += std::exchange(holds.put_off, 0);
  }
  simulation.Freeze();
}

std::chrono::nanoseconds SimBackOff(std::chrono::nanoseconds waited) {
  using std::chrono_literals::operator""ns;
  constexpr auto kLongestSpin = 20'000ns;  // The holder may need this core.
  sim::Simulation& simulation = *sim::Simulation::Current();
  const std::chrono::nanoseconds step =
      std::clamp(waited / 16, 40ns, 2'000'000ns);
  const bool sleeps = waited >= kLongestSpin;
  const bool is_first_sleep = sleeps && waited < kLongestSpin + step;
  NoteWait<Sim>(is_first_sleep ? &LockCounters::blocks : nullptr);
  simulation.Thaw();
  if (!sleeps) simulation.self().now += step.count() * kTicksPerNs;
  simulation.WaitForTurn();
  if (sleeps) simulation.Sleep(nullptr, step.count() * kTicksPerNs, "sleeping");
  return waited + step;
}

}  // namespace lwsim::internal
