#ifndef LWSIM_LIB_ENGINE_INVALIDATION_H_
#define LWSIM_LIB_ENGINE_INVALIDATION_H_

#include <cstdint>
#include <mutex>

#include "locks/lock_array.h"
#include "lwsim/locks/spin_lock.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The readers' side of the shared invalidation queue. pgbench changes no
// catalog, so the queue stays empty; but in 2011 finding that out takes an
// LWLock and a spinlock.
template <Platform P>
class InvalidationQueue {
 public:
  InvalidationQueue(const LockDesign& design, LockStats* stats)
      : read_lock_(kSInvalReadLock, design, stats) {
    P::Label(&head_lock_, kCacheLine, "invalidation head");
  }

  // Returns the number of messages that have ever been sent.
  uint32_t Poll() {
    const Hold hold(read_lock_[0], kShared);
    const std::lock_guard guard(head_lock_);
    return head_.get();
  }

 private:
  const LockArray<P> read_lock_;
  alignas(kCacheLine) SpinLock<P> head_lock_;
  Plain<P, uint32_t> head_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_INVALIDATION_H_
