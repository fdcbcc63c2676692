// A mutex whose sleepers wait outside it, as they would in the kernel. It is a
// correct lock for as long as it lives; its test puts it in an object that its
// last user frees. Fault: a release reads a plain member after it has made the
// lock free. Two threads.
#pragma once
#include <lwsim/platform.h>

#include <new>

namespace cases {

template <class P, bool kSound>
class FreedLockRead {
 public:
  void lock() {
    if (uint32_t seen = kFree; state_.compare_exchange_strong(seen, kHeld))
      return;
    while (state_.exchange(kContended) != kFree) queue_.get()->Wait();
  }
  void unlock() {
    Queue* queue = kSound ? queue_.get() : nullptr;
    const uint32_t was = state_.exchange(kFree);
    if (!kSound) queue = queue_.get();
    if (was == kContended) queue->Post();
  }

 private:
  using Queue = typename P::Semaphore;
  static constexpr uint32_t kFree = 0, kHeld = 1, kContended = 2;

  lwsim::Atomic<P, uint32_t> state_{kFree};
  lwsim::Plain<P, Queue*> queue_{new (P::Allocate(sizeof(Queue)))
                                     Queue};  // It outlives the lock.
};

}  // namespace cases
