// Each waiter sleeps on a semaphore on its own stack. A release takes one off
// the list and posts, and that one tries again. Fault: a waiter whose sleep
// ends early, and who finds itself off the list, goes on without waiting for
// the post. The post then goes to a semaphore that no longer exists. Two
// threads.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class DeadSemaphore {
 public:
  void lock() {
    while (!TakeOrSleep()) {
    }
  }
  void unlock() {
    Enter();
    is_held_.set(false);
    Waiter* waiter = waiters_.get();
    if (waiter != nullptr) {
      waiters_.set(waiter->next.get());
      waiter->is_listed.set(false);
    }
    Leave();
    if (waiter != nullptr) waiter->bed.Post();
  }

 private:
  struct Waiter {
    typename P::Semaphore bed;
    lwsim::Plain<P, bool> is_listed{true};
    lwsim::Plain<P, Waiter*> next;
  };
  bool TakeOrSleep() {
    Waiter me;
    Enter();
    const bool was_held = is_held_.get();
    is_held_.set(true);
    if (was_held) {
      me.next.set(waiters_.get());
      waiters_.set(&me);
    }
    Leave();
    if (!was_held) return true;
    if (me.bed.WaitFor(std::chrono::microseconds(50))) return false;
    Enter();
    const bool is_listed = me.is_listed.get();
    Leave();
    if (kSound || is_listed) me.bed.Wait();
    return false;
  }
  void Enter() {
    while (guard_.exchange(true, std::memory_order_acquire)) P::Pause();
  }
  void Leave() { guard_.store(false, std::memory_order_release); }

  lwsim::Atomic<P, bool> guard_{false};
  lwsim::Plain<P, bool> is_held_;
  lwsim::Plain<P, Waiter*> waiters_;
};

}  // namespace cases
