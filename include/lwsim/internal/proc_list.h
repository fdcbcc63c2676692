// PostgreSQL's proclist: the doubly linked queue of an LWLock from 9.6 on. It
// makes the same accesses in the same order, since each may be a cache miss.

#ifndef LWSIM_INTERNAL_PROC_LIST_H_
#define LWSIM_INTERNAL_PROC_LIST_H_

#include <cstdint>

#include "lwsim/internal/wait_queue.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

// lwWaiting. A waker that has unlinked a thread, but has yet to post it, leaves
// it kPendingWakeUp.
enum class WaitState : uint8_t { kNotWaiting, kWaiting, kPendingWakeUp };

// The fields of PGPROC that an LWLock uses. Each thread has one.
template <Platform P>
struct alignas(32) Proc {
  Plain<P, typename P::Semaphore*> semaphore{&P::ThreadSemaphore()};
  Atomic<P, WaitState> state{WaitState::kNotWaiting};
  Plain<P, WaitsFor> waits_for;
  Plain<P, Proc*> next;
  Plain<P, Proc*> previous;
};

// In place of Plain, for the ends of a list that only one thread knows of.
template <class P, class T>
struct Unshared {
  T get() const { return value; }
  void set(T to) { value = to; }
  T value{};
};

template <Platform P, template <class, class> class End = Plain>
class ProcList {
 public:
  bool empty() const { return head_.get() == nullptr; }

  void PushBack(Proc<P>& proc) {
    Proc<P>* const last = tail_.get();
    proc.previous.set(last);
    last == nullptr ? head_.set(&proc) : last->next.set(&proc);
    proc.next.set(nullptr);
    tail_.set(&proc);
  }

  void PushFront(Proc<P>& proc) {
    Proc<P>* const first = head_.get();
    proc.next.set(first);
    first == nullptr ? tail_.set(&proc) : first->previous.set(&proc);
    proc.previous.set(nullptr);
    head_.set(&proc);
  }

  void Remove(Proc<P>& proc) {
    Proc<P>* const before = proc.previous.get();
    Proc<P>* const after = proc.next.get();
    before == nullptr ? head_.set(after) : before->next.set(after);
    after == nullptr ? tail_.set(before) : after->previous.set(before);
    proc.next.set(nullptr);
    proc.previous.set(nullptr);
  }

  // Until visit(proc) returns false. It may remove the one that it is given.
  template <class Visit>
  void ForEach(Visit visit) {
    for (Proc<P>* proc = head_.get(); proc != nullptr;) {
      Proc<P>* const following = proc->next.get();
      if (!visit(*proc)) return;
      proc = following;
    }
  }

 private:
  End<P, Proc<P>*> head_;
  End<P, Proc<P>*> tail_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_PROC_LIST_H_
