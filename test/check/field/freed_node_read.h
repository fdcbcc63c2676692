// A queue lock whose waiters sleep. Each acquisition allocates a node, and its
// release frees it. Fault: a release lowers the next node's flag, and then
// reads from that node whom to wake. Its owner may have had the lock, and freed
// the node, in between. Two threads.
#pragma once
#include <lwsim/platform.h>

#include <new>

namespace cases {

template <class P, bool kSound>
class FreedNodeRead {
 public:
  void lock() {
    Node* me = new (P::Allocate(sizeof(Node))) Node(&P::ThreadSemaphore());
    if (Node* ahead = last_.exchange(me)) {
      ahead->behind.store(me);
      while (me->must_wait.load()) P::ThreadSemaphore().Wait();
    }
    holder_.set(me);
  }
  void unlock() {
    Node* me = holder_.get();
    if (Node* expected = me;
        !last_.compare_exchange_strong(expected, nullptr)) {
      Node* behind;
      while ((behind = me->behind.load()) == nullptr) P::Pause();
      typename P::Semaphore* bed = kSound ? behind->bed.get() : nullptr;
      behind->must_wait.store(false);
      (kSound ? bed : behind->bed.get())->Post();
    }
    me->~Node();
    P::Free(me, sizeof(Node));
  }

 private:
  struct Node {
    explicit Node(typename P::Semaphore* own) : bed(own) {}
    lwsim::Plain<P, typename P::Semaphore*> bed;
    lwsim::Atomic<P, bool> must_wait{true};
    lwsim::Atomic<P, Node*> behind{nullptr};
  };

  lwsim::Atomic<P, Node*> last_{nullptr};
  lwsim::Plain<P, Node*> holder_;
};

}  // namespace cases
