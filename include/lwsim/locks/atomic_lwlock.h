// PostgreSQL's LWLock from 9.6 on (9.5 had a spinlock for the queue): the
// holders are in one atomic word, so a reader takes no spinlock.
//
// Trying and queueing are then two steps. The holder can release between them,
// find the queue empty and wake nobody, and the waiter would sleep for ever.
// So:
//
//  1. Try. 2. Queue, setting kHasWaiters. 3. Try again.
//  4. If that succeeded, leave the queue. If a waker got there first, its post
//     is on the way and must be consumed.
//  5. Otherwise sleep: whoever holds the lock now will see kHasWaiters.
//
// Waking and releaseOK are as in SpinLWLock, but a reader at the front brings
// every queued reader with it. Readers can starve writers.

#ifndef LWSIM_LOCKS_ATOMIC_LWLOCK_H_
#define LWSIM_LOCKS_ATOMIC_LWLOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/internal/wait_queue.h"
#include "lwsim/locks/spin_delay.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P>
class AtomicLWLock {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]]
      AcquireSlow(WaitsFor::kExclusive);
  }
  bool try_lock() { return Attempt(WaitsFor::kExclusive); }
  void unlock() { Release(kExclusive); }

  void lock_shared() {
    if (!try_lock_shared()) [[unlikely]]
      AcquireSlow(WaitsFor::kShared);
  }
  bool try_lock_shared() { return Attempt(WaitsFor::kShared); }
  void unlock_shared() { Release(1); }

  // As lock, but returns false if it had to sleep.
  bool Acquire() { return try_lock() || AcquireSlow(WaitsFor::kExclusive); }

  // LWLockAcquireOrWait. Takes the lock exclusively if it is free. Otherwise
  // waits until it has been released, and returns false: the holder may have
  // done the caller's work.
  bool AcquireOrWait() {
    return try_lock() ||
           QueueAndSleep(WaitsFor::kRelease, [this] { return try_lock(); });
  }

  // LWLockWaitForVar. Returns true once there is no exclusive holder, or false
  // once the holder has changed `variable` from `value`, which then has the new
  // one.
  bool WaitForVar(const Atomic<P, uint64_t>& variable, uint64_t& value) {
    bool is_free = false;
    const auto is_over = [&, old = value] {
      is_free = (state_.load(std::memory_order_acquire) & kExclusive) == 0;
      return is_free ||
             (value = variable.load(std::memory_order_acquire)) != old;
    };
    // We will not acquire, and so must not be what holds further waking back.
    const auto allow_waking_and_test = [&] {
      state_.fetch_or(kReleaseOk, std::memory_order_relaxed);
      return is_over();
    };
    while (!is_over() &&
           !QueueAndSleep(WaitsFor::kRelease, allow_waking_and_test)) {
    }
    return is_free;
  }

  // LWLockUpdateVar, for the exclusive holder. The queue's lock orders it with
  // a waiter's recheck.
  void UpdateVar(Atomic<P, uint64_t>& variable, uint64_t value) {
    variable.store(value, std::memory_order_release);
    LockQueue();
    Waiter* woken = queue_.TakeWatchers();
    UnlockQueue(0);
    Waiter::WakeChain(woken);
  }

 private:
  using Waiter = internal::Waiter<P>;
  using WaitsFor = internal::WaitsFor;
  using Pick = typename internal::WaitQueue<P>::Pick;

  static constexpr uint32_t kExclusive = 1 << 24;  // Below it, the readers.
  static constexpr uint32_t kHolders = 2 * kExclusive - 1;
  static constexpr uint32_t kQueueLocked = 1 << 28;
  static constexpr uint32_t kReleaseOk = 1 << 29;
  static constexpr uint32_t kHasWaiters = 1 << 30;

  // LWLockAttemptLock. As in the server, it swaps even when it fails, and so
  // never fails on a stale value. The acquire pairs with the release in
  // Release.
  [[gnu::always_inline]] bool Attempt(WaitsFor mode) {
    const bool exclusive = mode == WaitsFor::kExclusive;
    for (uint32_t state = state_.load(std::memory_order_relaxed);;) {
      const bool is_free = (state & (exclusive ? kHolders : kExclusive)) == 0;
      const uint32_t added = !is_free ? 0 : exclusive ? kExclusive : 1;
      if (state_.compare_exchange_weak(state, state + added,
                                       std::memory_order_acquire,
                                       std::memory_order_relaxed)) {
        return is_free;
      }
    }
  }

  // LWLockAcquire, after its first attempt. Returns false if it slept.
  [[gnu::noinline]] bool AcquireSlow(WaitsFor mode) {
    bool slept = false;
    while (!QueueAndSleep(mode, [&] { return Attempt(mode); })) {
      slept = true;
      state_.fetch_or(kReleaseOk, std::memory_order_relaxed);
      if (Attempt(mode)) break;
    }
    return !slept;
  }

  // Steps 2 to 5: LWLockQueueSelf, and perhaps LWLockDequeueSelf. Returns
  // whether `recheck` spared it the sleep.
  template <class Recheck>
  bool QueueAndSleep(WaitsFor waits_for, Recheck recheck) {
    Waiter& self = Waiter::Mine(waits_for);
    LockQueue();
    state_.fetch_or(kHasWaiters, std::memory_order_relaxed);
    waits_for == WaitsFor::kRelease ? queue_.PushFront(self)
                                    : queue_.PushBack(self);
    UnlockQueue(0);
    if (!recheck()) {
      self.Sleep();
      return false;
    }
    internal::NoteWait<P>(&internal::LockCounters::self_dequeues);
    LockQueue();
    const bool was_queued = queue_.Take([&](const Waiter& waiter) {
      return &waiter == &self ? Pick::kTakeLast : Pick::kSkip;
    }) != nullptr;
    UnlockQueue(queue_.first() == nullptr ? kHasWaiters : 0);
    if (!was_queued) {
      state_.fetch_or(kReleaseOk, std::memory_order_relaxed);
      self.Sleep(/*is_counted=*/false);
    }
    return true;
  }

  // LWLockRelease.
  [[gnu::always_inline]] void Release(uint32_t holder) {
    const uint32_t before = state_.fetch_sub(holder, std::memory_order_release);
    // One test finds both those to wake and a lock that was not held.
    if (((before - holder) & (kHasWaiters | kExclusive)) != 0) [[unlikely]] {
      ReleaseSlow(before - holder);
    }
  }

  // LWLockWakeup.
  [[gnu::noinline]] void ReleaseSlow(uint32_t state) {
    if ((state & kExclusive) != 0)
      P::Fail("AtomicLWLock: unlock of a lock that is not held");
    if ((state & (kHolders | kReleaseOk)) != kReleaseOk) return;
    LockQueue();
    bool has_acquirer = false;
    Waiter* woken = queue_.Take([&](const Waiter& waiter) {
      const WaitsFor waits_for = waiter.waits_for.get();
      if (waits_for == WaitsFor::kExclusive && has_acquirer) return Pick::kSkip;
      has_acquirer |= waits_for != WaitsFor::kRelease;
      return waits_for == WaitsFor::kExclusive ? Pick::kTakeLast : Pick::kTake;
    });
    UnlockQueue((has_acquirer ? kReleaseOk : 0) |
                (woken == nullptr ? kHasWaiters : 0));
    Waiter::WakeChain(woken);
  }

  // LWLockWaitListLock. The acquire pairs with the release in UnlockQueue.
  void LockQueue() {
    while ((state_.fetch_or(kQueueLocked, std::memory_order_acquire) &
            kQueueLocked) != 0) {
      SpinDelay<P> delay;
      while ((state_.load(std::memory_order_relaxed) & kQueueLocked) != 0 &&
             !delay.WaitForClear(state_, kQueueLocked)) {
      }
      delay.Finish();
    }
  }
  void UnlockQueue(uint32_t also_clear) {
    state_.fetch_and(~(kQueueLocked | also_clear), std::memory_order_release);
  }

  Atomic<P, uint32_t> state_{kReleaseOk};
  internal::WaitQueue<P> queue_;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_ATOMIC_LWLOCK_H_
