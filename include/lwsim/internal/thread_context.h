#ifndef LWSIM_INTERNAL_THREAD_CONTEXT_H_
#define LWSIM_INTERNAL_THREAD_CONTEXT_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/internal/random.h"
#include "lwsim/internal/thread_locals.h"

namespace lwsim::internal {

class ClientClock;
struct ThreadTrace;

// What every platform keeps for each of its threads. Only that thread uses it.
struct alignas(128) ThreadContext {
  static constexpr size_t kMaxHeldLocks = 200;

  void MarkAsBackground() {
    is_background = true;
    times_row = index;
  }

  int index = 0;
  int times_row = 0;  // Its histograms: its index, or that of a thread like it.
  // A periodic task, whose timer does not save the others from deadlock.
  bool is_background = false;
  // Its work is a server's, with as much code and data as fills a cache.
  bool is_backend = false;

  // Whether it has had to wait yet for the lock that it is inside an
  // acquisition of.
  bool waiting = false;
  const LockMeter* acquiring = nullptr;
  std::chrono::nanoseconds waiting_since{};

  ThreadTrace* trace = nullptr;  // Null unless its run is traced.

  // The counted locks that it holds: address and mode, and since when.
  size_t held_count = 0;
  std::array<uintptr_t, kMaxHeldLocks> held;
  std::array<std::chrono::nanoseconds, kMaxHeldLocks> held_since;

  Random random;
  ClientClock* clock = nullptr;  // Null unless it is a client of a run.
  ThreadLocals locals;
};

void NoteLockWait(ClientClock& clock, const LockMeter& meter, bool sleeps);
void NoteLockWaitEnded(ClientClock& clock);

// Platforms call this as a thread pauses, yields, sleeps or blocks. Inside an
// acquisition it starts the wait's clock, and adds one to `event` if given.
template <class P>
void NoteWait(Counter LockCounters::*event = nullptr) {
  ThreadContext& self = P::Context();
  if (self.acquiring == nullptr || self.acquiring->counters == nullptr) return;
  if (!P::kClockIsFree && !self.waiting) self.waiting_since = P::Now();
  const bool sleeps = event == &LockCounters::blocks;
  if (self.clock != nullptr && (sleeps || !self.waiting))
    NoteLockWait(*self.clock, *self.acquiring, sleeps);
  self.waiting = true;
  if (event != nullptr) (self.acquiring->CountersOf(self.index).*event).Add(1);
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_THREAD_CONTEXT_H_
