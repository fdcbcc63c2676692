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
// Readers pass queued writers, so they can starve them.

#ifndef LWSIM_LOCKS_SPIN_LWLOCK_H_
#define LWSIM_LOCKS_SPIN_LWLOCK_H_

#include <atomic>

#include "lwsim/locks/spin_lock.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P>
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

 private:
  static constexpr int kWriter = -1;

  // Each thread has one, as in PGPROC. It is reused once `queued` is cleared.
  struct alignas(32) Waiter {
    Plain<P, typename P::Semaphore*> semaphore;
    Plain<P, bool> exclusive;
    Plain<P, Waiter*> next;
    Atomic<P, bool> queued{false};
  };

  void Acquire(bool exclusive) {
    mutex_.lock();
    if (Admit(exclusive)) [[likely]] {
      mutex_.unlock();
    } else {
      WaitAndRetry(exclusive);
    }
  }

  bool TryAcquire(bool exclusive) {
    mutex_.lock();
    const bool admitted = Admit(exclusive);
    mutex_.unlock();
    return admitted;
  }

  // Requires mutex_.
  bool Admit(bool exclusive) {
    const int holders = holders_.get();
    if (exclusive ? holders != 0 : holders == kWriter) return false;
    holders_.set(exclusive ? kWriter : holders + 1);
    return true;
  }

  // Requires mutex_, and releases it.
  [[gnu::noinline]] void WaitAndRetry(bool exclusive) {
    typename P::Semaphore& semaphore = P::ThreadSemaphore();
    Waiter& self = P::template Local<Waiter>();
    self.semaphore.set(&semaphore);
    self.exclusive.set(exclusive);
    int stray_posts = 0;
    do {
      self.next.set(nullptr);
      self.queued.store(true, std::memory_order_relaxed);
      (head_.get() == nullptr ? head_ : tail_.get()->next).set(&self);
      tail_.set(&self);
      mutex_.unlock();

      // The semaphore has other uses, so a post is ours only if we are off the
      // queue. The acquire pairs with the release in WakeWaiters.
      semaphore.Wait();
      while (self.queued.load(std::memory_order_acquire)) {
        ++stray_posts;
        semaphore.WaitUncounted();
      }

      mutex_.lock();
      release_ok_.set(true);
    } while (!Admit(exclusive));
    mutex_.unlock();
    for (; stray_posts > 0; --stray_posts) semaphore.Post();
  }

  // Requires mutex_, and releases it.
  void Leave(int remaining_holders) {
    holders_.set(remaining_holders);
    if (remaining_holders == 0 && head_.get() != nullptr && release_ok_.get()) {
      WakeWaiters();
    } else {
      mutex_.unlock();
    }
  }

  // Wakes the writer at the head, or the unbroken run of readers there.
  // Requires mutex_, and releases it before the system calls.
  [[gnu::noinline]] void WakeWaiters() {
    Waiter* waiter = head_.get();
    Waiter* last = waiter;
    Waiter* rest = last->next.get();
    if (!waiter->exclusive.get()) {
      while (rest != nullptr && !rest->exclusive.get()) {
        last = rest;
        rest = last->next.get();
      }
    }
    head_.set(rest);
    last->next.set(nullptr);
    release_ok_.set(false);
    mutex_.unlock();

    while (waiter != nullptr) {
      Waiter* next = waiter->next.get();
      typename P::Semaphore* semaphore = waiter->semaphore.get();
      // The release keeps the reads above ahead of the waiter's reuse of its
      // node; it pairs with the acquire in WaitAndRetry.
      waiter->queued.store(false, std::memory_order_release);
      semaphore->Post();
      waiter = next;
    }
  }

  SpinLock<P> mutex_;
  Plain<P, bool> release_ok_{true};
  Plain<P, int> holders_;  // The number of readers, or kWriter.
  Plain<P, Waiter*> head_;
  Plain<P, Waiter*> tail_;  // Meaningful while head_ is not null.
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_LWLOCK_H_
