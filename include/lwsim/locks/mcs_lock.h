// Mellor-Crummey and Scott's queue lock: exclusive, first come first served,
// and each waiter spins, and then sleeps, on a line of its own.
//
// The classic form keeps the holder's node until the release, which would need
// a node for each lock held. Here, as in K42, a new holder moves its link into
// the lock itself, so one node for each thread will do.

#ifndef LWSIM_LOCKS_MCS_LOCK_H_
#define LWSIM_LOCKS_MCS_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim {

namespace internal {

inline constexpr int kSpinsForEver = -1;

template <Platform P, int kSpinsBeforeSleep>
class McsQueue {
 public:
  static constexpr bool kIsFair = true;

  void lock() {
    if (!try_lock()) [[unlikely]]
      LockSlow();
  }

  // Each swap of tail_ acquires the one before: a node's reset, or a release.
  bool try_lock() {
    Link* none = nullptr;
    return tail_.compare_exchange_strong(none, &successor_,
                                         std::memory_order_acq_rel,
                                         std::memory_order_relaxed);
  }

  void unlock() {
    Node* next = SuccessorOrClose(successor_, nullptr);
    if (next == nullptr) return;
    // The release pairs with the acquires in AwaitTurn.
    if (!kSleeps) {
      next->turn.store(kGranted, std::memory_order_release);
    } else if (next->turn.exchange(kGranted, std::memory_order_release) ==
               kAsleep) {
      next->turn.notify_one();
    }
  }

 private:
  static constexpr uint32_t kSpinning = 0;
  static constexpr uint32_t kAsleep = 1;
  static constexpr uint32_t kGranted = 2;
  static constexpr bool kSleeps = kSpinsBeforeSleep != kSpinsForEver;

  struct Node;
  using Link = Atomic<P, Node*>;
  struct alignas(64) Node {
    Link next{nullptr};
    Atomic<P, uint32_t> turn{kSpinning};
  };

  [[gnu::noinline]] void LockSlow() {
    Node& self = P::template Local<Node>();
    self.next.store(nullptr, std::memory_order_relaxed);
    self.turn.store(kSpinning, std::memory_order_relaxed);
    if (Link* previous =
            tail_.exchange(&self.next, std::memory_order_acq_rel)) {
      previous->store(&self, std::memory_order_release);
      AwaitTurn(self);
    }
    successor_.store(nullptr, std::memory_order_relaxed);
    if (Node* next = SuccessorOrClose(self.next, &successor_)) {
      successor_.store(next, std::memory_order_relaxed);
    }
  }

  static void AwaitTurn(Node& self) {
    if (!kSleeps) {
      while (self.turn.load(std::memory_order_acquire) != kGranted) P::Pause();
      return;
    }
    for (int spins = 0; spins < kSpinsBeforeSleep &&
                        self.turn.load(std::memory_order_relaxed) != kGranted;
         ++spins) {
      P::Pause();
    }
    if (self.turn.exchange(kAsleep, std::memory_order_acquire) != kGranted) {
      self.turn.wait(kAsleep, std::memory_order_acquire);
    }
  }

  // If `link` is the last, makes `new_tail` the last instead and returns null.
  // A successor may have swapped the tail and have yet to fill the link in.
  Node* SuccessorOrClose(Link& link, Link* new_tail) {
    Node* next = link.load(std::memory_order_acquire);  // Pairs with LockSlow.
    Link* last = &link;
    if (next != nullptr ||
        tail_.compare_exchange_strong(last, new_tail, std::memory_order_acq_rel,
                                      std::memory_order_relaxed)) {
      return next;
    }
    for (int spins = 0;
         (next = link.load(std::memory_order_acquire)) == nullptr; ++spins) {
      !kSleeps || spins < kSpinsBeforeSleep ? P::Pause() : P::Yield();
    }
    return next;
  }

  Atomic<P, Link*> tail_{nullptr};  // Null if the lock is free.
  Link successor_{nullptr};         // The holder's.
};

}  // namespace internal

template <Platform P>
class McsLock : public internal::McsQueue<P, 100> {};

// As in the paper, for a baseline: its waiters never sleep.
template <Platform P>
class SpinMcsLock : public internal::McsQueue<P, internal::kSpinsForEver> {};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_MCS_LOCK_H_
