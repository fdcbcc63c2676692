// A release hands the lock to a waiter, whose node is on its own stack, and
// posts only if it sleeps. Fault: it grants first, and then loads from the node
// whether the waiter sleeps. One that does not has returned by then. The sound
// twin does both in one exchange. Two threads.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class DeadNodeLoaded {
 public:
  void lock() {
    Enter();
    if (is_held_.get()) return QueueAndWait();
    is_held_.set(true);
    Leave();
  }
  void unlock() {
    Enter();
    Waiter* waiter = waiters_.get();
    waiter != nullptr ? waiters_.set(waiter->next.get()) : is_held_.set(false);
    Leave();
    if (waiter == nullptr) return;
    typename P::Semaphore* bed = waiter->bed.get();
    const bool was_asleep = waiter->state.exchange(kGranted) == kAsleep;
    if (kSound ? was_asleep : waiter->sleeps.load()) bed->Post();
  }

 private:
  static constexpr uint32_t kAsleep = 1, kGranted = 2;
  struct Waiter {
    explicit Waiter(typename P::Semaphore* own) : bed(own) {}
    lwsim::Atomic<P, bool> sleeps{false};
    lwsim::Atomic<P, uint32_t> state{0};
    lwsim::Plain<P, typename P::Semaphore*> bed;
    lwsim::Plain<P, Waiter*> next;
  };
  [[gnu::noinline]] void QueueAndWait() {
    Waiter me(&P::ThreadSemaphore());
    me.next.set(waiters_.get());
    waiters_.set(&me);
    Leave();
    if (me.state.load() == kGranted) return;
    if (kSound) {
      if (me.state.exchange(kAsleep) != kGranted) P::ThreadSemaphore().Wait();
    } else {
      me.sleeps.store(true);
      while (me.state.load() != kGranted) P::ThreadSemaphore().Wait();
    }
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
