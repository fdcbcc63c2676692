// The kernel's scheduler, after Linux's CFS. A CPU is a hardware thread.
//
// A woken thread takes its last CPU, or else an idle core on that die, or else
// an idle CPU there. The longer that has idled, the longer it takes to wake. If
// all are busy, the thread queues on its last CPU, and preempts only one that
// has had more CPU time. Threads that share a CPU take turns by time slice.
// Only when a queue has lasted for a while does an idle CPU, anywhere, take a
// thread from it.

#ifndef LWSIM_LIB_SIM_CORES_H_
#define LWSIM_LIB_SIM_CORES_H_

#include <cstdint>
#include <vector>

#include "lwsim/machine_usage.h"
#include "machine/machine.h"
#include "sim/event_queue.h"
#include "sim/pace.h"
#include "sim/refill.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

// Calls come in order of time. A thread that gets a CPU gets an event.
class Cores {
 public:
  // With `slow_paths`, no thread's inline hit test succeeds.
  Cores(const Machine& machine, EventQueue& events, bool slow_paths);

  // New threads are spread over the dies, and then over the cores. If they
  // outnumber the cores, it is chance which of them share one.
  void ExpectStarts(int count);
  int cpus() const { return count_; }
  void Start(Thread& thread, Ticks now);
  void Wake(Thread& thread, Ticks now);
  // The same, by a waker that is about to sleep, as through a socket.
  void HandOff(Thread& thread, const Thread& waker);

  // These two are for the thread that is executing. Yield returns false if
  // nobody is waiting for its CPU.
  void Leave(Thread& thread);
  bool Yield(Thread& thread);

  void OnTimer(int cpu, Ticks now);

  // Sets a running thread's pace, by what runs beside it at this moment.
  void UpdatePace(Thread& thread) const;

  // Fills in all but the transfers, for the time since the last reset.
  void Report(Ticks now, MachineUsage& usage) const;
  void ResetUsage(Ticks now);
  void AddSpinning(Ticks time) { usage_.spinning += time; }

 private:
  static constexpr Ticks kNever = INT64_MAX;

  struct Cpu {
    Thread* running = nullptr;
    SimWaitList queue;
    int queued = 0;
    int16_t core = 0;
    int16_t die = 0;
    Ticks run_since = 0;   // Of the running thread.
    Ticks busy_since = 0;  // Or, if idle, from when.
    Ticks queue_since = 0;
    size_t place_in_with_queues = 0;
    // Its one event is at the earlier of these.
    Ticks preempt_at = kNever;
    Ticks balance_at = kNever;
    Ticks timer = kNever;
  };
  struct Usage {
    Ticks since = 0;
    Ticks busy = 0;
    Ticks spinning = 0;
    uint64_t sleeps = 0;
    uint64_t preemptions = 0;
    uint64_t migrations = 0;
  };

  Cpu& At(int cpu) { return cpus_[static_cast<size_t>(cpu)]; }
  const Cpu& At(int cpu) const { return cpus_[static_cast<size_t>(cpu)]; }
  bool IsIdle(int cpu) const { return At(cpu).running == nullptr; }
  int FindIdle(int first, int count, int from) const;
  int SelectIdleSibling(int target) const;
  double DepthOfIdle(int cpu, Ticks now) const;
  void SetBusy(int cpu, int change);
  void RunOnIdle(Thread& thread, int cpu, Ticks now);
  void Run(Thread& thread, int cpu, Ticks at, double depth = 0);
  void Stop(Thread& thread, Ticks now);
  void QueueWoken(Thread& thread, int cpu, Ticks now);
  void Enqueue(Thread& thread, int cpu, Ticks now, bool was_woken);
  Thread& Dequeue(int cpu);
  void PreemptBy(int cpu, Ticks time);
  void UpdateTimer(int cpu);

  EventQueue& events_;
  // All in CPUs, which are numbered core by core.
  const int count_;
  const int per_core_;
  const int per_die_;
  const int per_socket_;
  const Ticks wake_;
  const Ticks deep_wake_;
  const Ticks deep_idle_;
  const Ticks switch_;
  const Ticks balance_;
  const Ticks time_slice_;
  const Ticks min_run_;
  const double preempt_lag_;
  const bool spreads_hand_offs_;
  const bool wake_seeks_idle_;
  const bool slow_paths_;
  const Pace pace_;
  Refill refill_;

  std::vector<Cpu> cpus_;
  int busy_ = 0;
  std::vector<int> busy_in_core_;
  std::vector<int> idle_in_die_;
  std::vector<int16_t> start_order_;
  size_t started_ = 0;
  std::vector<int> with_queues_;  // The CPUs whose queues are not empty.
  Usage usage_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_CORES_H_
