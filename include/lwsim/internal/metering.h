// The counting that surrounds every lock operation, whatever the design.

#ifndef LWSIM_INTERNAL_METERING_H_
#define LWSIM_INTERNAL_METERING_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/internal/thread_context.h"

namespace lwsim::internal {

inline uintptr_t HeldKey(const void* lock, LockMode mode) {
  return reinterpret_cast<uintptr_t>(lock) << 1 | mode;
}

std::string DescribeNotHeld(const ThreadContext& self, const LockMeter& meter,
                            const void* lock, LockMode mode);
std::string DescribeTooManyHeld(const LockMeter& meter);

// For a thread that has a trace: the wait or the hold that ends now.
void TraceWait(const ThreadContext& self, const LockMeter& meter, LockMode mode,
               std::chrono::nanoseconds now);
void TraceHold(const ThreadContext& self, const LockMeter& meter, LockMode mode,
               std::chrono::nanoseconds now);

template <class P>
[[gnu::always_inline]] inline std::chrono::nanoseconds ClockOf(
    [[maybe_unused]] const ThreadContext& self) {
  if constexpr (requires { P::ClockOf(self); }) {
    return P::ClockOf(self);
  } else {
    return P::Now();
  }
}

template <class P>
[[gnu::noinline]] void FinishWait(ThreadContext& self, const LockMeter& meter,
                                  LockMode mode) {
  self.waiting = false;
  const std::chrono::nanoseconds now = P::Now();
  // Under a what-if, a clock can go back a little.
  const auto ns = static_cast<uint64_t>(
      std::max<int64_t>(0, (now - self.waiting_since).count()));
  if (self.clock != nullptr) NoteLockWaitEnded(*self.clock);
  meter.CountersOf(self.index).wait_ns.Add(ns);
  if (meter.histograms != nullptr) {
    meter.HistogramsOf(self.times_row).waits[mode].Record(ns);
    if (self.trace != nullptr) TraceWait(self, meter, mode, now);
  }
}

template <class P>
[[gnu::always_inline]] inline void RecordHold(ThreadContext& self,
                                              const LockMeter& meter,
                                              LockMode mode) {
  const std::chrono::nanoseconds now = ClockOf<P>(self);
  meter.HistogramsOf(self.times_row)
      .holds[mode]
      .Record(static_cast<uint64_t>(
          (now - self.held_since[self.held_count]).count()));
  if (self.trace != nullptr) [[unlikely]] {
    TraceHold(self, meter, mode, now);
  }
}

template <class P>
[[gnu::noinline]] void FinishHold(ThreadContext& self, const LockMeter& meter,
                                  LockMode mode) {
  RecordHold<P>(self, meter, mode);
}

// Moves a lock that is released out of order to the top of the held list.
template <class P>
[[gnu::noinline]] void RaiseHeld(ThreadContext& self, const LockMeter& meter,
                                 const void* lock, LockMode mode) {
  for (size_t i = 0; i < self.held_count; ++i) {
    if (self.held[i] != HeldKey(lock, mode)) continue;
    std::swap(self.held[i], self.held[self.held_count - 1]);
    self.held_since[self.held_count - 1] =
        std::exchange(self.held_since[i], self.held_since[self.held_count - 1]);
    return;
  }
  P::Fail(DescribeNotHeld(self, meter, lock, mode));
}

template <class P>
[[noreturn, gnu::noinline]] void FailTooManyHeld(const LockMeter& meter) {
  P::Fail(DescribeTooManyHeld(meter));
}

template <class P>
[[gnu::always_inline]] inline void NoteHeld(ThreadContext& self,
                                            const LockMeter& meter,
                                            const void* lock, LockMode mode) {
  const size_t count = self.held_count;
  if (count == ThreadContext::kMaxHeldLocks) [[unlikely]] {
    FailTooManyHeld<P>(meter);
  }
  self.held[count] = HeldKey(lock, mode);
  self.held_count = count + 1;
  if constexpr (P::kClockIsFree) {
    self.held_since[count] = ClockOf<P>(self);
  } else if (meter.histograms != nullptr) [[unlikely]] {
    self.held_since[count] = P::Now();
  }
}

// For an acquisition that PostgreSQL counts nowhere, such as a conditional one.
template <class P>
void NoteUncounted(const LockMeter& meter, const void* lock, LockMode mode) {
  ThreadContext& self = P::Context();
  if (meter.counters != nullptr) {
    meter.CountersOf(self.index).uncounted[mode].Add(1);
  }
  NoteHeld<P>(self, meter, lock, mode);
}

// Charges what `wait` does to the lock: its sleeps, and its time.
template <class P, class Wait>
[[gnu::always_inline]] inline void MeteredWait(ThreadContext& self,
                                               const LockMeter& meter,
                                               LockMode mode, Wait wait) {
  self.acquiring = &meter;
  if constexpr (P::kClockIsFree) self.waiting_since = ClockOf<P>(self);
  {
    // Even if the design throws, or later waits would be charged to this lock.
    struct Finally {
      ~Finally() { context.acquiring = nullptr; }
      ThreadContext& context;
    } const finally = {self};
    wait();
  }
  if (self.waiting) [[unlikely]] {
    FinishWait<P>(self, meter, mode);
  }
}

// For a group's follower, whose time counts although its sleep is no `blk`.
template <class P, class Wait>
void MeteredFollow(const LockMeter& meter, Wait wait) {
  if (meter.counters == nullptr) return wait();
  ThreadContext& self = P::Context();
  meter.CountersOf(self.index).followers.Add(1);
  self.waiting_since = P::Now();
  wait();
  FinishWait<P>(self, meter, kExclusive);
}

// Counts one acquisition, however often `acquire` retries or sleeps.
template <class P, class Acquire>
[[gnu::always_inline]] inline void MeteredAcquire(const LockMeter& meter,
                                                  const void* lock,
                                                  LockMode mode,
                                                  Acquire acquire) {
  ThreadContext& self = P::Context();
  if (meter.counters != nullptr) [[likely]] {
    meter.CountAcquisition(self.index, mode);
  }
  MeteredWait<P>(self, meter, mode, acquire);
  NoteHeld<P>(self, meter, lock, mode);
}

// Call before the release: stops the run if the thread does not hold the lock.
template <class P>
[[gnu::always_inline]] inline void NoteRelease(const LockMeter& meter,
                                               const void* lock,
                                               LockMode mode) {
  ThreadContext& self = P::Context();
  const size_t count = self.held_count;
  if (count == 0 || self.held[count - 1] != HeldKey(lock, mode)) [[unlikely]] {
    RaiseHeld<P>(self, meter, lock, mode);
  }
  self.held_count = count - 1;
  if constexpr (P::kClockIsFree) {  // Then locks are timed by default.
    if (meter.histograms != nullptr) RecordHold<P>(self, meter, mode);
  } else if (meter.histograms != nullptr) [[unlikely]] {
    FinishHold<P>(self, meter, mode);
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_METERING_H_
