// One simulated machine: its threads, and the order in which they execute.
//
// A thread's clock runs ahead as it works and touches plain data. Before it
// does anything that another could observe, it waits until it is the earliest.

#ifndef LWSIM_LIB_SIM_SIMULATION_H_
#define LWSIM_LIB_SIM_SIMULATION_H_

#include <algorithm>
#include <chrono>
#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "lwsim/simulate.h"
#include "platform/overflow_watch.h"
#include "platform/residents.h"
#include "platform/singletons.h"
#include "sim/arena.h"
#include "sim/caches.h"
#include "sim/cores.h"
#include "sim/event_queue.h"
#include "sim/watchdog.h"

namespace lwsim::internal {

// As Simulate, on a machine that is already configured.
absl::StatusOr<MachineUsage> SimulateOn(
    const Machine& machine, const SimulationOptions& options,
    const std::function<absl::Status()>& main);

// Within a simulation: the usage that it returns is the sum of the stretches
// from here to Sim::EndUsage.
void RestartMachineUsage();

namespace sim {

inline constexpr std::chrono::nanoseconds kLongestSimulation =
    std::chrono::hours(16);

class Simulation {
 public:
  static constexpr Ticks kForever = -1;

  // Null outside a simulation.
  static Simulation* Current() { return current_; }

  Simulation(const Machine& machine, const SimulationOptions& options);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  absl::StatusOr<MachineUsage> Run(const std::function<absl::Status()>& main);

  // The rest is for the thread that is executing.
  Thread& self() const { return *self_; }
  bool IsInSetUp() const { return self_ == threads_.front(); }
  const std::vector<Thread*>& threads() const { return threads_; }
  Arena& arena() { return arena_; }
  Singletons& singletons() { return singletons_; }
  Residents& residents() { return residents_; }
  Caches& caches() { return caches_; }

  template <SimAccess kAccess>
  void AccessAtomic(const void* address);
  void AccessPlain(const void* address, size_t size, SimAccess access);

  void WaitForTurn() {
    if (self_->now >= self_->horizon && !IsInSetUp() && !self_->IsFrozen())
      Reschedule();
  }
  // See what_if.h. Each does nothing unless there is reason to.
  void Freeze();
  void Thaw() {
    if (self_->IsFrozen()) [[unlikely]] {
      ScaleFrozenTime();
    }
  }
  ChangedHolds& HoldsOfSelf();
  void Work(Ticks duration);
  void Pause();
  // See SimSpin.
  int Spin(const uint8_t* byte, uint8_t bit, SimAccess access, int most_turns);
  void Yield();
  // The time of one that finds nothing to do.
  void SystemCall() { self_->now += system_call_; }
  int Cpus() const { return cores_.cpus(); }
  // Notes what may be a turn of a loop that never pauses.
  void CountPoll(int64_t weight = 1) {
    ++self_->polls;
    if (poll_watchdog_.Count(weight)) [[unlikely]] {
      Audit(poll_watchdog_);
    }
  }
  void CheckThatTimePasses();
  [[noreturn]] void FailSpinOfSetUp();
  // Requires the turn. Sleeps on `list`, if any. Returns false if the time ran
  // out.
  bool Sleep(SimWaitList* list, Ticks timeout, const char* kind);
  // Requires the turn, and a sleeper.
  void WakeFirst(SimWaitList& list, bool hands_off = false);
  void WaitOnAtomic(const void* address);
  void NotifyAtomic(const void* address, bool all);

  absl::Status RunThreads(int count, const std::function<void(int)>& body);
  void RestartUsage();
  void EndUsage();
  [[noreturn]] void Abort(std::string_view why);

 private:
  static void ThreadMain();
  Thread& NewThread(size_t stack_size);
  void StartTeam(Team& team);
  void Finish();

  void Reschedule();
  void LeaveCore();
  void Resume(Thread& next);
  // These two are given the event that has just been popped.
  Thread& NextToExecute(EventQueue::Event event);
  void OnOtherEvent(EventQueue::Event event);
  template <SimAccess kAccess>
  void AccessAtomicInTurn();
  void AccessAtomicAtCheckup();
  void AuditAndReschedule();
  bool PauseAndMustWait(Thread& thread);
  bool Request(Thread& thread, SimAccess access);
  template <SimAccess kAccess>
  bool ContinueSpin(Thread& thread);
  EventQueue::Event PollInVain(const Thread& first);
  bool SpinOrPark(Thread& thread, EventQueue::Event& next);
  void SwitchTo(Thread& next);
  void EndSleep(Thread& thread);
  void CountWait(const char* kind);
  void Audit(Watchdog& watchdog);
  void SetHorizon(Thread& thread) {
    // A thread that spins alone would hit in its cache until the time limit,
    // and never leave the inline path. So its horizon is at most this far
    // ahead.
    constexpr Ticks kCheckupInterval = 100'000 * kTicksPerNs;
    thread.SetHorizon(
        std::min(events_.NextTime(), thread.now + kCheckupInterval));
  }
  void ScaleFrozenTime();
  void Describe(std::string_view why, Ticks when);
  [[noreturn]] void Stop();

  [[gnu::tls_model(
      "initial-exec")]] static constinit thread_local Simulation* current_;

  const SimulationOptions& options_;
  const Ticks pause_;
  const Ticks wake_call_;
  const Ticks system_call_;
  Arena arena_;
  EventQueue events_;
  Caches caches_;
  Cores cores_;
  Singletons singletons_;
  Residents residents_;

  std::vector<Thread*> threads_;  // By index. The first runs the set-up.
  std::vector<Thread*> finished_;
  std::deque<ChangedHolds> changed_holds_;
  Thread* self_ = nullptr;
  uint64_t threads_started_ = 0;
  // The threads that will execute again without being woken by another.
  int active_ = 0;
  absl::node_hash_map<const void*, SimWaitList> atomic_waiters_;

  Watchdog wait_watchdog_;
  Watchdog poll_watchdog_;
  std::vector<WatchedStack> stacks_;  // By thread index.

  Fiber host_;
  const std::function<absl::Status()>* main_ = nullptr;
  bool main_has_returned_ = false;
  absl::Status status_;
  // It is put into words on the host, which can cope if that needs memory.
  std::exception_ptr thrown_;
  std::optional<Ticks> stopped_at_;
  std::optional<MachineUsage> usage_;  // Of the stretches that have ended.
  OverflowWatch overflow_watch_;
};

}  // namespace sim
}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SIM_SIMULATION_H_
