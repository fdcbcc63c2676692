// A queue lock. A waiter raises its own flag, links itself behind the last, and
// spins on the flag. Fault: the link is a relaxed store. The holder can see it
// and lower the flag, and the waiter's earlier store can take effect after
// that. The waiter then spins for ever. Two threads.
#pragma once
#include <lwsim/platform.h>

namespace cases {

template <class P, bool kSound>
class LinkNotReleased {
 public:
  void lock() {
    Node& me = Mine();
    me.must_wait.store(true, std::memory_order_relaxed);
    me.behind.store(nullptr, std::memory_order_relaxed);
    Node* ahead = last_.exchange(&me, std::memory_order_acq_rel);
    if (ahead == nullptr) return;
    ahead->behind.store(
        &me, kSound ? std::memory_order_release : std::memory_order_relaxed);
    while (me.must_wait.load(std::memory_order_acquire)) P::Pause();
  }
  void unlock() {
    Node& me = Mine();
    Node* behind = me.behind.load(std::memory_order_acquire);
    if (behind == nullptr) {
      Node* expected = &me;
      if (last_.compare_exchange_strong(expected, nullptr,
                                        std::memory_order_release,
                                        std::memory_order_relaxed)) {
        return;
      }
      while ((behind = me.behind.load(std::memory_order_acquire)) == nullptr)
        P::Pause();
    }
    behind->must_wait.store(false, std::memory_order_release);
  }

 private:
  struct Node {
    lwsim::Atomic<P, bool> must_wait{false};
    lwsim::Atomic<P, Node*> behind{nullptr};
  };
  Node& Mine() {
    return nodes_[P::ThreadIndex() % 16];
  }  // Enough for the checker.

  lwsim::Atomic<P, Node*> last_{nullptr};
  Node nodes_[16];
};

}  // namespace cases
