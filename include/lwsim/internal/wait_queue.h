// The queue of sleepers that every generation of PostgreSQL's LWLock has.

#ifndef LWSIM_INTERNAL_WAIT_QUEUE_H_
#define LWSIM_INTERNAL_WAIT_QUEUE_H_

#include <atomic>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim::internal {

enum class WaitsFor : uint8_t { kShared, kExclusive, kRelease };

// Each thread has one, as in PGPROC. It is reused once `queued` is cleared.
template <Platform P>
struct alignas(32) Waiter {
  static Waiter& Mine(WaitsFor waits_for) {
    Waiter& self = P::template Local<Waiter>();
    self.semaphore.set(&P::ThreadSemaphore());
    self.waits_for.set(waits_for);
    return self;
  }

  // The semaphore has other uses, so a post is ours only if we are off the
  // queue. The others are given back.
  void Sleep(bool is_counted = true) {
    typename P::Semaphore& own = P::ThreadSemaphore();
    is_counted ? own.Wait() : own.WaitUncounted();
    int stray_posts = 0;
    // The acquire pairs with the release in WakeChain.
    for (; queued.load(std::memory_order_acquire); ++stray_posts)
      own.WaitUncounted();
    for (; stray_posts > 0; --stray_posts) own.Post();
  }

  // Call without the queue's lock: these are system calls.
  static void WakeChain(Waiter* waiter) {
    while (waiter != nullptr) {
      Waiter* following = waiter->next.get();
      typename P::Semaphore* its = waiter->semaphore.get();
      // The release keeps the reads above ahead of the waiter's reuse of its
      // node; it pairs with the acquire in Sleep.
      waiter->queued.store(false, std::memory_order_release);
      its->Post();
      waiter = following;
    }
  }

  Plain<P, typename P::Semaphore*> semaphore;
  Plain<P, WaitsFor> waits_for;
  Plain<P, Waiter*> next;
  Atomic<P, bool> queued{false};
};

// Every member requires whatever lock guards the queue.
template <Platform P>
class WaitQueue {
 public:
  enum class Pick : uint8_t { kSkip, kTake, kTakeLast, kStop };

  [[gnu::always_inline]] Waiter<P>* first() const { return head_.get(); }

  void PushBack(Waiter<P>& waiter) {
    waiter.next.set(nullptr);
    waiter.queued.store(true, std::memory_order_relaxed);
    (head_.get() == nullptr ? head_ : tail_.get()->next).set(&waiter);
    tail_.set(&waiter);
  }

  void PushFront(Waiter<P>& waiter) {
    if (head_.get() == nullptr) return PushBack(waiter);
    waiter.next.set(head_.get());
    waiter.queued.store(true, std::memory_order_relaxed);
    head_.set(&waiter);
  }

  // Unlinks the writer at the head, or the unbroken run of readers there, and
  // returns them as a chain. Any who only wait for a release, ahead of them or
  // among the readers, come too. Requires a waiter.
  Waiter<P>* TakeFront(bool* has_acquirer = nullptr) {
    Waiter<P>* front = head_.get();
    Waiter<P>* last = front;
    Waiter<P>* rest = last->next.get();
    WaitsFor mode = front->waits_for.get();
    while (mode == WaitsFor::kRelease && rest != nullptr) {
      last = rest;
      rest = last->next.get();
      mode = last->waits_for.get();
    }
    if (has_acquirer != nullptr) *has_acquirer = mode != WaitsFor::kRelease;
    if (mode == WaitsFor::kShared) {
      while (rest != nullptr && rest->waits_for.get() != WaitsFor::kExclusive) {
        last = rest;
        rest = last->next.get();
      }
    }
    head_.set(rest);
    last->next.set(nullptr);
    return front;
  }

  // Likewise, those at the head who only wait for a release, if any.
  Waiter<P>* TakeWatchers() {
    return Take([](const Waiter<P>& waiter) {
      return waiter.waits_for.get() == WaitsFor::kRelease ? Pick::kTake
                                                          : Pick::kStop;
    });
  }

  // Likewise, those that pick(waiter) chooses.
  template <class Picker>
  Waiter<P>* Take(Picker pick) {
    Waiter<P>* taken = nullptr;
    Waiter<P>* last_taken = nullptr;
    Waiter<P>* last_kept = nullptr;
    Waiter<P>* waiter = head_.get();
    for (Pick choice = Pick::kSkip;
         waiter != nullptr && choice != Pick::kTakeLast;) {
      choice = pick(*waiter);
      if (choice == Pick::kStop) break;
      Waiter<P>* const rest = waiter->next.get();
      if (choice == Pick::kSkip) {
        last_kept = waiter;
      } else {
        (last_kept == nullptr ? head_ : last_kept->next).set(rest);
        waiter->next.set(nullptr);
        if (last_taken != nullptr) last_taken->next.set(waiter);
        last_taken = waiter;
        if (taken == nullptr) taken = waiter;
      }
      waiter = rest;
    }
    if (waiter == nullptr) tail_.set(last_kept);
    return taken;
  }

 private:
  Plain<P, Waiter<P>*> head_;
  Plain<P, Waiter<P>*> tail_;  // Meaningful while head_ is not null.
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_WAIT_QUEUE_H_
