// One simulated machine: its threads, and the order in which they execute.
//
// A thread's clock runs ahead as it works and touches plain data. Before it
// does anything that another could observe, it waits until it is the earliest.

#ifndef LWSIM_LIB_SIM_SIMULATION_H_
#define LWSIM_LIB_SIM_SIMULATION_H_

#include <functional>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "lwsim/simulate.h"
#include "platform/singletons.h"
#include "sim/arena.h"
#include "sim/caches.h"
#include "sim/cores.h"
#include "sim/event_queue.h"

namespace lwsim::internal {

// As Simulate, on a machine that is already configured.
absl::StatusOr<MachineUsage> SimulateOn(
    const Machine& machine, const SimulationOptions& options,
    const std::function<absl::Status()>& main);

// Within a simulation: the usage that it returns starts from here.
void RestartMachineUsage();

namespace sim {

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
  Arena& arena() { return arena_; }
  Singletons& singletons() { return singletons_; }
  Caches& caches() { return caches_; }

  void AccessAtomic(const void* address, SimAccess access);
  void AccessPlain(const void* address, size_t size, SimAccess access);

  void WaitForTurn() {
    if (self_->now >= self_->horizon && !IsInSetUp()) Reschedule();
  }
  void Work(Ticks duration);
  void Pause();
  void Yield();
  // Requires the turn. Sleeps on `list`, if any. Returns false if the time ran
  // out.
  bool Sleep(SimWaitList* list, Ticks timeout, const char* kind);
  // Requires the turn, and a sleeper.
  void WakeFirst(SimWaitList& list, bool hands_off = false);
  void WaitOnAtomic(const void* address);
  void NotifyAtomic(const void* address, bool all);

  absl::Status RunThreads(int count, const std::function<void(int)>& body);
  void RestartUsage();
  [[noreturn]] void Abort(std::string_view why);

 private:
  static void ThreadMain();
  Thread& NewThread(size_t stack_size);
  void Finish();

  void Reschedule();
  void LeaveCore();
  void SwitchToNext();
  Thread& NextToExecute();
  void OnOtherEvent(EventQueue::Event event);
  void SwitchTo(Thread& next);
  void EndSleep(Thread& thread);
  void CountWait(const char* kind);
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

  std::vector<Thread*> threads_;  // By index. The first runs the set-up.
  std::vector<Thread*> finished_;
  Thread* self_ = nullptr;
  uint64_t threads_started_ = 0;
  // The threads that will execute again without being woken by another.
  int active_ = 0;
  absl::node_hash_map<const void*, SimWaitList> atomic_waiters_;

  uint64_t waits_since_audit_ = 0;
  Ticks last_audit_ = 0;

  Fiber host_;
  const std::function<absl::Status()>* main_ = nullptr;
  absl::Status status_;
};

}  // namespace sim
}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SIM_SIMULATION_H_
