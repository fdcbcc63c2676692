// The members of Sim, in terms of the current Simulation.

#include <algorithm>
#include <span>

#include "lwsim/sim.h"
#include "platform/failure.h"
#include "sim/simulation.h"
#include "stats/run_trace.h"

namespace lwsim {
namespace internal {
namespace {

using sim::Simulation;

Simulation& Running() {
  Simulation* simulation = Simulation::Current();
  if (simulation == nullptr) [[unlikely]] {
    AbortWith(nullptr, "lwsim::Sim is used outside lwsim::Simulate");
  }
  return *simulation;
}

Ticks TicksOf(std::chrono::nanoseconds duration) {
  // Longer than any simulation, and far from overflow.
  constexpr std::chrono::nanoseconds kLongest = std::chrono::hours(24);
  return std::clamp(duration, {}, kLongest).count() * kTicksPerNs;
}

void FinishMiss(const void* address, SimLine& slot, SimAccess access) {
  Simulation& simulation = *Simulation::Current();
  sim::Thread& self = simulation.self();
  if (!Usually(slot.number == LineNumberOf(address)) ||
      !Usually(self.fast_sharer_bit != 0)) {
    return SimPlainMiss(address, 1, access);
  }
  const Ticks stall = simulation.caches().Transfer(slot, self.core, access);
  self.now += self.access_cost + stall;
  self.stalls += stall;
}

}  // namespace

ThreadContext& UntimedSimContext() { return Running().self().context; }

void SimSetUpSpins() {
  if (Simulation* simulation = Simulation::Current()) {
    simulation->FailSpinOfSetUp();
  }
}

[[gnu::flatten, gnu::noinline]] void SimPlainMiss(const void* address,
                                                  size_t size,
                                                  SimAccess access) {
  Simulation::Current()->AccessPlain(address, size, access);
}

[[gnu::flatten]] void SimFinishReads(SimLine* const* begin, SimLine* const* end,
                                     bool overlap) {
  Simulation& simulation = *Simulation::Current();
  const Ticks stall = simulation.caches().ReadTogether(
      {begin, end}, simulation.self().core, overlap);
  simulation.self().now += stall;
  simulation.self().stalls += stall;
}

[[gnu::flatten]] void SimReadMiss(const void* address, SimLine& slot) {
  FinishMiss(address, slot, SimAccess::kRead);
}

[[gnu::flatten]] void SimWriteMiss(const void* address, SimLine& slot) {
  FinishMiss(address, slot, SimAccess::kWrite);
}

int SimSpin(const uint8_t* byte, uint8_t bit, SimAccess access,
            int most_turns) {
  NoteWait<Sim>();
  return Simulation::Current()->Spin(byte, bit, access, most_turns);
}

void SimBeginWait() { NoteWait<Sim>(&LockCounters::blocks); }

void SimWait(const void* address) {
  const TracedSleep<Sim> traced(address);
  Running().WaitOnAtomic(address);
}

void SimNotify(const void* address, bool all) {
  TraceWake<Sim>(&Sim::Context(), address, all);
  Running().NotifyAtomic(address, all);
}

}  // namespace internal

using internal::LockCounters;
using internal::NoteWait;
using internal::Running;
using internal::TicksOf;
using internal::sim::Simulation;
using std::chrono::nanoseconds;

void Sim::Semaphore::Give(bool hands_off) {
  Simulation& simulation = Running();
  Fence(std::memory_order_seq_cst);
  simulation.WaitForTurn();
  ++simulation.self().effects;
  if (waiters_.first != nullptr) {
    internal::TraceWake<Sim>(&Context(), this, /*all=*/false);
    simulation.WakeFirst(waiters_, hands_off);
  } else {
    ++posts_;
  }
}

bool Sim::Semaphore::Take(internal::Ticks timeout) {
  Simulation& simulation = Running();
  Fence(std::memory_order_seq_cst);
  simulation.Thaw();
  simulation.WaitForTurn();
  if (posts_ > 0) {
    --posts_;
    return true;
  }
  simulation.self().awaited = this;
  if (timeout == 0) {
    simulation.CountPoll();
    return false;
  }
  const internal::TracedSleep<Sim> traced(this);
  return simulation.Sleep(&waiters_, timeout, "waiting on a semaphore");
}

void Sim::Semaphore::Wait() {
  NoteWait<Sim>(&LockCounters::blocks);
  Take(Simulation::kForever);
}

void Sim::Semaphore::WaitUncounted() {
  NoteWait<Sim>();
  Take(Simulation::kForever);
}

bool Sim::Semaphore::WaitFor(nanoseconds timeout) {
  if (timeout > nanoseconds::zero()) NoteWait<Sim>(&LockCounters::blocks);
  return Take(TicksOf(timeout));
}

void Sim::Pause() {
  NoteWait<Sim>();
  Running().Pause();
}

void Sim::Yield() {
  NoteWait<Sim>();
  Running().Yield();
}

void Sim::Sleep(nanoseconds duration) {
  NoteWait<Sim>(&LockCounters::spin_delays);
  if (duration <= nanoseconds::zero()) return;
  Running().Thaw();
  Running().WaitForTurn();
  const internal::TracedSleep<Sim> traced(nullptr);
  Running().Sleep(nullptr, TicksOf(duration), "sleeping");
}

void Sim::Work(nanoseconds duration) {
  if (internal::sim_thread != nullptr) Running().Work(TicksOf(duration));
}

nanoseconds Sim::UntimedNow() {
  return nanoseconds(Running().self().now / internal::kTicksPerNs);
}

void Sim::CheckThatTimePasses() { Running().CheckThatTimePasses(); }

Sim::Semaphore& Sim::ThreadSemaphore() { return Running().self().semaphore; }

void* Sim::SingletonFor(const void* type, size_t size) {
  return Running().singletons().Get<Sim>(type, size);
}

void* Sim::Allocate(size_t size) { return Running().arena().Allocate(size); }

void Sim::Free(void* address, size_t size) {
  if (!Running().arena().Contains(address)) {
    Fail("Sim::Free is given memory that this simulation did not allocate");
  }
  Running().caches().labels().Forget(address, size);
  Running().arena().Free(address, size);
}

size_t Sim::ClaimRange(size_t size) {
  return Running().arena().ClaimRange(size);
}

void* Sim::MapRange(size_t offset, size_t size) {
  return Running().arena().MapRange(offset, size);
}

void Sim::ReleaseRange(size_t offset, size_t size) {
  Running().arena().ReleaseRange(offset, size, Running().caches().labels());
}

void Sim::Adopt(std::shared_ptr<internal::Lifetime> lifetime) {
  Running().residents().Add(std::move(lifetime));
}

void Sim::EndUsage() { Running().EndUsage(); }

void Sim::Label(const void* address, size_t size, std::string_view name) {
  if (Simulation* simulation = Simulation::Current()) {
    simulation->caches().Label(address, size, name);
  }
}

absl::Status Sim::RunThreads(int count, const std::function<void(int)>& body) {
  return Running().RunThreads(count, body);
}

void Sim::Fail(std::string_view message) {
  if (Simulation::Current() == nullptr) internal::AbortWith(nullptr, message);
  Simulation& simulation = Running();
  simulation.self().wait_kind = "failing";
  simulation.Abort(message);
}

}  // namespace lwsim
