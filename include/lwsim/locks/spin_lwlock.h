// PostgreSQL's LWLock from 7.2 to 9.4 (lwlock.c): a spinlock guards the holder
// counts and a queue, and waiters sleep on their own semaphores.
//
// The obvious release hands the lock to the first waiter. But that waiter is
// asleep, so until it has been scheduled the lock is held by nobody useful; the
// releaser soon wants it again and queues, and from then on every acquisition
// costs a context switch. So:
//
//  1. A release grants nothing. It wakes waiters to try again, and a running
//     thread may take the lock first. A loser goes back to the tail.
//  2. That thread could release many times before the woken one runs, and wake
//     the whole queue in vain. So waking clears release_ok_, which stops
//     further waking until one of the woken has had its try.
//
// Readers pass queued writers, so they can starve them. From 9.2 a thread may
// also queue only to hear of a release. It will not have a try, so waking it
// leaves release_ok_ set.

#ifndef LWSIM_LOCKS_SPIN_LWLOCK_H_
#define LWSIM_LOCKS_SPIN_LWLOCK_H_

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "lwsim/internal/wait_queue.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P, class Spin = SpinPolicy<>,
          class HasReleaseOk = std::true_type>
class SpinLWLock {
 public:
  void lock() { Acquire(/*exclusive=*/true); }
  bool try_lock() { return TryAcquire(/*exclusive=*/true); }
  void unlock() {
    mutex_.lock();
    if (holders_.get() != kWriter) [[unlikely]] {
      P::Fail("SpinLWLock: unlock of a lock that is not held exclusively");
    }
    Leave(0);
  }

  void lock_shared() { Acquire(/*exclusive=*/false); }
  bool try_lock_shared() { return TryAcquire(/*exclusive=*/false); }
  void unlock_shared() {
    mutex_.lock();
    const int readers = holders_.get();
    if (readers <= 0) [[unlikely]] {
      P::Fail("SpinLWLock: unlock_shared of a lock that is not held shared");
    }
    Leave(readers - 1);
  }

  // These four mean what AtomicLWLock's do.
  bool Acquire() { return Acquire(/*exclusive=*/true); }

  bool AcquireOrWait() {
    mutex_.lock();
    if (Admit(/*exclusive=*/true)) {
      mutex_.unlock();
      return true;
    }
    Waiter& self = Waiter::Mine(internal::WaitsFor::kRelease);
    queue_.PushBack(self);
    mutex_.unlock();
    self.Sleep();
    return false;
  }

  bool WaitForVar(const Atomic<P, uint64_t>& variable, uint64_t& value) {
    for (const uint64_t old = value;;) {
      mutex_.lock();
      const bool is_free = holders_.get() != kWriter;
      if (!is_free) value = variable.load(std::memory_order_relaxed);
      if (is_free || value != old) {
        mutex_.unlock();
        return is_free;
      }
      // At the head, where UpdateVar looks.
      Waiter& self = Waiter::Mine(internal::WaitsFor::kRelease);
      queue_.PushFront(self);
      release_ok_.set(true);
      mutex_.unlock();
      self.Sleep();
    }
  }

  void UpdateVar(Atomic<P, uint64_t>& variable, uint64_t value) {
    mutex_.lock();
    variable.store(value, std::memory_order_relaxed);
    Waiter* woken = queue_.TakeWatchers();
    mutex_.unlock();
    Waiter::WakeChain(woken);
  }

 private:
  static constexpr int kWriter = -1;

  using Waiter = internal::Waiter<P>;

  // LWLockAcquire. Returns false if it slept.
  [[gnu::always_inline]] bool Acquire(bool exclusive) {
    mutex_.lock();
    if (Admit(exclusive)) [[likely]] {
      mutex_.unlock();
      return true;
    }
    WaitAndRetry(exclusive);
    return false;
  }

  // LWLockConditionalAcquire.
  bool TryAcquire(bool exclusive) {
    mutex_.lock();
    const bool admitted = Admit(exclusive);
    mutex_.unlock();
    return admitted;
  }

  // Requires mutex_.
  [[gnu::always_inline]] bool Admit(bool exclusive) {
    const int holders = holders_.get();
    if (exclusive ? holders != 0 : holders == kWriter) return false;
    holders_.set(exclusive ? kWriter : holders + 1);
    return true;
  }

  // Requires mutex_, and releases it.
  [[gnu::noinline]] void WaitAndRetry(bool exclusive) {
    Waiter& self = Waiter::Mine(exclusive ? internal::WaitsFor::kExclusive
                                          : internal::WaitsFor::kShared);
    do {
      queue_.PushBack(self);
      mutex_.unlock();
      self.Sleep();
      mutex_.lock();
      release_ok_.set(true);
    } while (!Admit(exclusive));
    mutex_.unlock();
  }

  // The rest of LWLockRelease. Requires mutex_, and releases it.
  [[gnu::always_inline]] void Leave(int remaining_holders) {
    holders_.set(remaining_holders);
    if (remaining_holders == 0 && queue_.first() != nullptr &&
        release_ok_.get()) {
      WakeWaiters();
    } else {
      mutex_.unlock();
    }
  }

  // Requires mutex_, and releases it.
  [[gnu::noinline]] void WakeWaiters() {
    bool has_acquirer = false;
    Waiter* woken = queue_.TakeFront(&has_acquirer);
    release_ok_.set(!HasReleaseOk::value || !has_acquirer);
    mutex_.unlock();
    Waiter::WakeChain(woken);
  }

  SpinLock<P, Spin> mutex_;
  Plain<P, bool> release_ok_{true};
  Plain<P, int> holders_;  // The number of readers, or kWriter.
  internal::WaitQueue<P> queue_;
};

// The read before each retry that 9.4 added on x86-64.
template <Platform P>
using TestFirstLWLock = SpinLWLock<P, SpinPolicy<0, SpinRest::kSleep, true>>;
// The spinlock of 7.2, and the two changes to it that Tom Lane tried.
template <Platform P>
using FixedSpinLWLock = SpinLWLock<P, SpinPolicy<100>>;
template <Platform P>
using LongSpinLWLock = SpinLWLock<P, SpinPolicy<1000>>;
template <Platform P>
using YieldLWLock = SpinLWLock<P, SpinPolicy<100, SpinRest::kYield>>;

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_LWLOCK_H_
