// A queue lock that keeps to one NUMA node for a while, so that the guarded
// data seldom crosses between sockets. It is exclusive, and it never sleeps.
// After Dice and Kogan, "Compact NUMA-aware locks", EuroSys 2019.
//
//  1. Waiters queue as in MCS, and only the first of them polls the lock.
//  2. As it enters, it makes the next waiter of its own node the first. Those
//     that it passes over wait in a second queue.
//  3. They go back to the front when that node has no more waiters, or after so
//     many turns, so that nobody starves.

#ifndef LWSIM_LOCKS_COMPACT_NUMA_LOCK_H_
#define LWSIM_LOCKS_COMPACT_NUMA_LOCK_H_

#include <atomic>
#include <type_traits>

#include "lwsim/platform.h"

namespace lwsim {

template <Platform P, class MostTurns = std::integral_constant<int, 64>>
class CompactNumaLock {
 public:
  static constexpr bool kIsFair = true;

  void lock() {
    if (tail_.load(std::memory_order_relaxed) != nullptr || !try_lock())
      LockSlow();
  }
  // The acquire pairs with the release in unlock.
  bool try_lock() {
    return !is_held_.exchange(true, std::memory_order_acquire);
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  struct alignas(64) Waiter {
    Atomic<P, Waiter*> next{nullptr};
    Atomic<P, bool> is_first{false};
    Plain<P, int> node;
  };

  // Each swap of tail_ acquires the one before, and each load of a link pairs
  // with the release that filled it.
  [[gnu::noinline]] void LockSlow() {
    Waiter& self = P::template Local<Waiter>();
    self.next.store(nullptr, std::memory_order_relaxed);
    self.is_first.store(false, std::memory_order_relaxed);
    self.node.set(P::Node());
    if (Waiter* previous = tail_.exchange(&self, std::memory_order_acq_rel)) {
      previous->next.store(&self, std::memory_order_release);
      while (!self.is_first.load(std::memory_order_acquire)) P::Pause();
    }
    while (is_held_.load(std::memory_order_relaxed) || !try_lock()) P::Pause();
    // The release pairs with the acquire above.
    if (Waiter* next = Leave(self))
      next->is_first.store(true, std::memory_order_release);
  }

  // Returns the new first waiter, or null.
  Waiter* Leave(Waiter& self) {
    Waiter* next = self.next.load(std::memory_order_acquire);
    if (next == nullptr) {
      Waiter* last = &self;
      if (tail_.compare_exchange_strong(last, last_passed_.get(),
                                        std::memory_order_acq_rel,
                                        std::memory_order_relaxed)) {
        return TakePassed();
      }
      while ((next = self.next.load(std::memory_order_acquire)) == nullptr)
        P::Pause();
    }
    if (turns_.get() < MostTurns::value) {
      if (Waiter* neighbour = PassOverTo(self.node.get(), next))
        return neighbour;
    }
    if (last_passed_.get() == nullptr) return next;
    last_passed_.get()->next.store(next, std::memory_order_release);
    return TakePassed();
  }

  // The first waiter on `node`, from `first` on. If there is none it changes
  // nothing, and returns null.
  Waiter* PassOverTo(int node, Waiter* first) {
    Waiter* before = nullptr;
    Waiter* found = first;
    while (found != nullptr && found->node.get() != node) {
      before = found;
      found = found->next.load(std::memory_order_acquire);
    }
    if (found == nullptr) return nullptr;
    if (before != nullptr) {
      before->next.store(nullptr, std::memory_order_relaxed);
      Waiter* last = last_passed_.get();
      last != nullptr ? last->next.store(first, std::memory_order_release)
                      : first_passed_.set(first);
      last_passed_.set(before);
    }
    if (last_passed_.get() != nullptr) turns_.set(turns_.get() + 1);
    return found;
  }

  Waiter* TakePassed() {
    if (last_passed_.get() == nullptr) return nullptr;
    last_passed_.set(nullptr);
    turns_.set(0);
    return first_passed_.get();
  }

  Atomic<P, bool> is_held_{false};
  // The lock itself guards these three.
  Plain<P, int> turns_;
  Plain<P, Waiter*> first_passed_;
  Plain<P, Waiter*> last_passed_;  // Null if nobody has been passed over.
  Atomic<P, Waiter*> tail_{nullptr};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_COMPACT_NUMA_LOCK_H_
