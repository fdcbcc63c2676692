// A release hands the lock to a waiter, whose node is on its own stack.
// Fault: it grants first, and then reads from the node whom to wake. A waiter
// that had not yet gone to sleep has returned by then. Two threads.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class DeadNodeRead {
 public:
  void lock() {
    const int thread = P::ThreadIndex();
    Waiter me(thread);
    Enter();
    const bool was_held = is_held_.get();
    is_held_.set(true);
    if (was_held) {
      me.next.set(waiters_.get());
      waiters_.set(&me);
    }
    Leave();
    while (was_held && !me.is_granted.load(std::memory_order_acquire))
      Bed(thread).Wait();
  }
  void unlock() {
    Enter();
    Waiter* waiter = waiters_.get();
    waiter != nullptr ? waiters_.set(waiter->next.get()) : is_held_.set(false);
    Leave();
    if (waiter == nullptr) return;
    int thread = kSound ? waiter->thread.get() : 0;
    waiter->is_granted.store(true, std::memory_order_release);
    if (!kSound) thread = waiter->thread.get();
    Bed(thread).Post();
  }

 private:
  struct Waiter {
    explicit Waiter(int index) : thread(index) {}
    lwsim::Plain<P, int> thread;
    lwsim::Plain<P, Waiter*> next;
    lwsim::Atomic<P, bool> is_granted{false};
  };
  void Enter() {
    while (guard_.exchange(true, std::memory_order_acquire)) P::Pause();
  }
  void Leave() { guard_.store(false, std::memory_order_release); }
  typename P::Semaphore& Bed(int thread) {
    return beds_[thread & 15];
  }  // Enough for the checker.

  lwsim::Atomic<P, bool> guard_{false};
  lwsim::Plain<P, bool> is_held_;
  lwsim::Plain<P, Waiter*> waiters_;
  typename P::Semaphore beds_[16];
};

}  // namespace cases
