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
//
// It follows lwlock.c of PostgreSQL 18, access for access.

#ifndef LWSIM_LOCKS_ATOMIC_LWLOCK_H_
#define LWSIM_LOCKS_ATOMIC_LWLOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/internal/proc_list.h"
#include "lwsim/locks/spin_delay.h"
#include "lwsim/platform.h"

namespace lwsim {
namespace internal {

// How a waiter learns, in step 4, whether it is still in the queue.
enum class Dequeue : uint8_t { kByItsState, kByWalking };

template <Platform P, Dequeue kDequeue>
class BasicAtomicLWLock {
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
    variable.exchange(value, std::memory_order_release);
    WakeList woken;
    LockQueue();
    queue_.ForEach([&](Waiter& waiter) {
      if (waiter.waits_for.get() != WaitsFor::kRelease) return false;
      MoveTo(woken, waiter);
      return true;
    });
    UnlockQueue();
    Wake(woken);
  }

 private:
  using Waiter = Proc<P>;
  using WakeList = ProcList<P, Unshared>;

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

  // Steps 2 to 5. Returns whether `recheck` spared it the sleep.
  template <class Recheck>
  bool QueueAndSleep(WaitsFor waits_for, Recheck recheck) {
    Waiter& self = P::template Local<Waiter>();
    QueueSelf(self, waits_for);
    const bool is_spared = recheck();
    is_spared ? DequeueSelf(self) : Sleep(self, /*is_counted=*/true);
    return is_spared;
  }

  // LWLockQueueSelf.
  void QueueSelf(Waiter& self, WaitsFor waits_for) {
    if (self.state.load(std::memory_order_relaxed) != WaitState::kNotWaiting)
      P::Fail("AtomicLWLock: queueing while waiting for another lock");
    LockQueue();
    state_.fetch_or(kHasWaiters, std::memory_order_relaxed);
    self.state.store(WaitState::kWaiting, std::memory_order_relaxed);
    self.waits_for.set(waits_for);
    waits_for == WaitsFor::kRelease ? queue_.PushFront(self)
                                    : queue_.PushBack(self);
    UnlockQueue();
  }

  // LWLockDequeueSelf.
  void DequeueSelf(Waiter& self) {
    NoteWait<P>(&LockCounters::self_dequeues);
    LockQueue();
    const bool was_queued = IsQueued(self);
    if (was_queued) queue_.Remove(self);
    if (queue_.empty() &&
        (state_.load(std::memory_order_relaxed) & kHasWaiters) != 0) {
      state_.fetch_and(~kHasWaiters, std::memory_order_relaxed);
    }
    UnlockQueue();
    if (was_queued) {
      self.state.store(WaitState::kNotWaiting, std::memory_order_relaxed);
    } else {
      state_.fetch_or(kReleaseOk, std::memory_order_relaxed);
      Sleep(self, /*is_counted=*/false);
    }
  }

  // Requires the queue's lock.
  bool IsQueued(const Waiter& self) {
    if constexpr (kDequeue == Dequeue::kByItsState)
      return self.state.load(std::memory_order_relaxed) == WaitState::kWaiting;
    bool is_found = false;
    queue_.ForEach([&](const Waiter& waiter) {
      is_found = &waiter == &self;
      return !is_found;
    });
    return is_found;
  }

  // The semaphore has other uses, so a post is ours only if the waker has
  // finished with us. The others are given back.
  static void Sleep(Waiter& self, bool is_counted) {
    typename P::Semaphore& own = *self.semaphore.get();
    is_counted ? own.Wait() : own.WaitUncounted();
    int stray_posts = 0;
    // The acquire pairs with the release in Wake.
    for (; self.state.load(std::memory_order_acquire) != WaitState::kNotWaiting;
         ++stray_posts) {
      own.WaitUncounted();
    }
    for (; stray_posts > 0; --stray_posts) own.Post();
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
    WakeList woken;
    bool has_acquirer = false;
    LockQueue();
    queue_.ForEach([&](Waiter& waiter) {
      const WaitsFor waits_for = waiter.waits_for.get();
      if (waits_for == WaitsFor::kExclusive && has_acquirer) return true;
      MoveTo(woken, waiter);
      has_acquirer |= waits_for != WaitsFor::kRelease;
      return waits_for != WaitsFor::kExclusive;
    });
    // One swap sets the flags and unlocks the queue. The release pairs with the
    // acquire in LockQueue.
    const uint32_t cleared =
        kQueueLocked | kReleaseOk | (woken.empty() ? kHasWaiters : 0);
    state = state_.load(std::memory_order_relaxed);
    while (!state_.compare_exchange_weak(
        state, (state & ~cleared) | (has_acquirer ? 0 : kReleaseOk),
        std::memory_order_release, std::memory_order_relaxed)) {
    }
    Wake(woken);
  }

  // Requires the queue's lock.
  void MoveTo(WakeList& woken, Waiter& waiter) {
    queue_.Remove(waiter);
    woken.PushBack(waiter);
    if constexpr (kDequeue == Dequeue::kByItsState)
      waiter.state.store(WaitState::kPendingWakeUp, std::memory_order_relaxed);
  }

  // Call without the queue's lock: these are system calls.
  static void Wake(WakeList& woken) {
    woken.ForEach([&](Waiter& waiter) {
      woken.Remove(waiter);
      typename P::Semaphore* const its = waiter.semaphore.get();
      // The release keeps the accesses above ahead of the waiter's reuse of its
      // links; it pairs with the acquire in Sleep.
      waiter.state.store(WaitState::kNotWaiting, std::memory_order_release);
      its->Post();
      return true;
    });
  }

  // LWLockWaitListLock. The acquire pairs with the release in UnlockQueue.
  void LockQueue() {
    while ((state_.fetch_or(kQueueLocked, std::memory_order_acquire) &
            kQueueLocked) != 0) {
      SpinDelay<P> delay;
      while (!delay.WaitForClear(state_, kQueueLocked) &&
             (state_.load(std::memory_order_relaxed) & kQueueLocked) != 0) {
      }
      delay.Finish();
    }
  }
  void UnlockQueue() {
    state_.fetch_and(~kQueueLocked, std::memory_order_release);
  }

  Atomic<P, uint32_t> state_{kReleaseOk};
  ProcList<P> queue_;
};

}  // namespace internal

template <Platform P>
class AtomicLWLock
    : public internal::BasicAtomicLWLock<P, internal::Dequeue::kByItsState> {};

// As it was before commit a4adc31f69, which 16 was the first to have. A waiter
// that leaves the queue first looks for itself there, with the queue locked,
// and that takes a cache miss for each waiter ahead of it.
template <Platform P>
class ListWalkLWLock
    : public internal::BasicAtomicLWLock<P, internal::Dequeue::kByWalking> {};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_ATOMIC_LWLOCK_H_
