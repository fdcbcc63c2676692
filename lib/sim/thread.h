#ifndef LWSIM_LIB_SIM_THREAD_H_
#define LWSIM_LIB_SIM_THREAD_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lwsim/sim.h"
#include "platform/fiber.h"
#include "sim/what_if.h"

namespace lwsim::internal::sim {

// The threads of one call of RunThreads.
struct Team {
  const std::function<void(int)>& body;
  int unfinished;
  Thread& parent;
  SimWaitList joiner;  // The parent, unless it is the set-up.
};

// One thread's locks, from the first that a what-if has changed.
struct ChangedHolds {
  struct Hold {
    const void* lock = nullptr;  // Null during an acquisition or a release.
    HoldChange change = {};
  };

  std::vector<Hold> stack;
  Ticks frozen_at = 0;
  Ticks stalls_when_frozen = 0;  // The machine's, on transfers.
  Ticks put_off = 0;
};

// It lives in simulated memory, so a change of its size, which is a multiple of
// 128 bytes, moves what is allocated after it and changes results.
struct Thread : SimThread {
  enum class State : uint8_t {
    kRunning,  // It has a CPU, and an event at `now` unless it is executing.
    kReady,    // It is in a run queue.
    kAsleep,   // It has an event at `wake_at`.
    kBlocked,  // Only another thread can wake it.
    kFinished,
  };

  // What the scheduler does for it when its event is due, before it resumes.
  enum class Step : uint8_t {
    kNone,
    kRequest,  // The atomic access at `awaited` joins its line's queue.
    kGrant,    // That access gets the line.
    // The same in a turn of a spin loop, which goes on without resuming it.
    kSpinRequest,
    kSpinGrant,
  };

  // Between the rounds of a periodic task, which can end nobody's wait.
  bool RestsInBackground() const {
    return context.is_background && state == State::kAsleep &&
           list != nullptr && context.acquiring == nullptr;
  }

  // See what_if.h. With this horizon, every miss leaves the inline path.
  static constexpr Ticks kFrozenHorizon = -1;
  bool IsFrozen() const { return horizon == kFrozenHorizon; }

  void LoseCode() { cold_code.fill(context.is_backend ? ~uint64_t{0} : 0); }

  // The scheduler's, on one line of the host's cache.
  State state = State::kFinished;
  Step step = Step::kNone;
  SimAccess access = SimAccess::kRead;
  uint8_t spin_bit = 0;  // Of the byte at `awaited`.
  int16_t core = 0;      // Of `cpu`.
  int16_t spin_turns_left = 0;
  int index = 0;
  const void* awaited = nullptr;  // The atomic of its last sleep, spin or miss.
  SimLine* requested = nullptr;
  Ticks last_stall = 0;
  SimThread* timed = nullptr;  // What sim_thread is while it executes.
  Fiber fiber;

  uint64_t waits = 0;  // For the watchdog.
  uint64_t polls = 0;  // Likewise.
  Ticks debt = 0;      // What it had left to do when it was preempted.
  Ticks refill = 0;    // What its cold cache has yet to cost it.
  Ticks pace = 0;      // See Pace.
  Ticks cpu_time = 0;  // Up to its present run.
  // When it last ran, as Refill counts.
  uint32_t core_runs_seen = 0;
  uint32_t die_runs_seen = 0;
  int16_t cpu = 0;          // Its present or last one.
  bool is_pausing = false;  // It has paused since it last worked or slept.
  bool was_woken = false;   // In a run queue: it was not preempted.
  bool timed_out = false;
  int number = 0;  // In its team.
  Ticks queued_at = 0;
  Ticks wake_at = 0;
  SimWaitList* list = nullptr;  // The one that it sleeps on.
  Thread* next = nullptr;       // There, or in a run queue.
  const char* wait_kind = "running";

  Ticks run_queue = 0;  // These two are totals.
  Ticks stalls = 0;
  ChangedHolds* holds = nullptr;

  Ticks clock_when_checked = -1;  // The watchdog's.

  Team* team = nullptr;
  std::span<std::byte> stack;
  Sim::Semaphore semaphore;
};

#ifdef __x86_64__  // A sanitizer's fiber is larger, and must fit too.
static_assert(sizeof(Thread) == 4864);
#endif

// At the front if `before` is null.
inline void InsertAfter(SimWaitList& list, Thread* before, Thread& thread) {
  Thread*& link = before == nullptr ? list.first : before->next;
  thread.next = link;
  link = &thread;
  if (thread.next == nullptr) list.last = &thread;
}

// Requires that it is on the list.
inline Thread& Remove(SimWaitList& list, Thread& thread) {
  Thread* before = nullptr;
  for (Thread* at = list.first; at != &thread; at = at->next) before = at;
  (before == nullptr ? list.first : before->next) = thread.next;
  if (list.last == &thread) list.last = before;
  return thread;
}

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_THREAD_H_
