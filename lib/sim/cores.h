// The kernel's scheduler, after Linux's.
//
// A woken thread takes its last core, or else an idle one on that die. If all
// are busy it preempts the thread on its last core, once that has had a minimum
// run. Threads that share a core take turns by time slice. Only when a queue
// has lasted for a while does an idle core, anywhere, take a thread from it.

#ifndef LWSIM_LIB_SIM_CORES_H_
#define LWSIM_LIB_SIM_CORES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "lwsim/machine_usage.h"
#include "machine/machine.h"
#include "sim/event_queue.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

// Calls come in order of time. A thread that gets a core gets an event.
class Cores {
 public:
  // With `slow_paths`, no thread's inline hit test succeeds.
  Cores(const Machine& machine, EventQueue& events, bool slow_paths);

  // A new thread. They are spread over the dies.
  void Start(Thread& thread, Ticks now);
  void Wake(Thread& thread, Ticks now);
  // Wakes it on the core of a waker that is about to sleep, as a socket does.
  void QueueBehind(Thread& thread, const Thread& waker);

  // These two are for the thread that is executing. Yield returns false if
  // nobody is waiting for its core.
  void Leave(Thread& thread);
  bool Yield(Thread& thread);

  void OnTimer(int core, Ticks now);

  // Fills in all but the transfers, for the time since the last reset.
  void Report(Ticks now, MachineUsage& usage) const;
  void ResetUsage(Ticks now);
  void AddSpinning(Ticks time) { usage_.spinning += time; }

 private:
  static constexpr Ticks kNever = INT64_MAX;

  struct Core {
    Thread* running = nullptr;
    SimWaitList queue;
    Ticks run_since = 0;   // Of the running thread.
    Ticks busy_since = 0;  // Or, if idle, from when.
    Ticks queue_since = 0;
    size_t place_in_with_queues = 0;
    // Its one event is at the earlier of these.
    Ticks preempt_at = kNever;
    Ticks balance_at = kNever;
    Ticks timer = kNever;
    // The threads whose data its cache still has: a backend and its client.
    std::array<const Thread*, 2> warm{};
  };
  struct Usage {
    Ticks since = 0;
    Ticks busy = 0;
    Ticks spinning = 0;
    uint64_t sleeps = 0;
    uint64_t preemptions = 0;
    uint64_t migrations = 0;
  };

  Core& At(int core) { return cores_[static_cast<size_t>(core)]; }
  int FindIdle(int first, int count, int from);
  void RunOnIdle(Thread& thread, int core, Ticks now);
  void Run(Thread& thread, int core, Ticks at);
  void Enqueue(Thread& thread, int core, Ticks now, bool was_woken);
  Thread& Dequeue(int core);
  void PreemptBy(int core, Ticks time);
  void UpdateTimer(int core);

  EventQueue& events_;
  const int count_;
  const int per_die_;
  const Ticks wake_;
  const Ticks switch_;
  const Ticks cold_cache_;
  const Ticks balance_;
  const Ticks time_slice_;
  const Ticks min_run_;
  const bool slow_paths_;

  std::vector<Core> cores_;
  std::vector<int16_t> start_order_;
  size_t started_ = 0;
  std::vector<int> with_queues_;  // The cores whose queues are not empty.
  Usage usage_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_CORES_H_
