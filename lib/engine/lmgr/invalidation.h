#ifndef LWSIM_LIB_ENGINE_LMGR_INVALIDATION_H_
#define LWSIM_LIB_ENGINE_LMGR_INVALIDATION_H_

#include <cstdint>

#include "config/settings.h"
#include "locks/lock_array.h"
#include "locks/spin_meter.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The readers' side of the shared invalidation queue. pgbench changes no
// catalog, so the queue stays empty; but in 2011 finding that out takes an
// LWLock and a spinlock. From 9.2 each backend has a flag that senders set.
template <Platform P>
class InvalidationQueue {
 public:
  InvalidationQueue(const Settings& settings, size_t max_backends,
                    const LockChoices& locks)
      : read_lock_(kSInvalReadLock, locks),
        is_up_to_date_(max_backends, "invalidation flags"),
        meter_(kSInvalSpinlock, locks),
        has_flags_(settings.sinval_has_messages) {
    P::Label(&head_lock_, kCacheLine, "invalidation head");
  }

  void Poll(size_t backend) {
    if (has_flags_ && is_up_to_date_[backend].get()) return;
    const Hold hold(read_lock_[0], kShared);
    // Before the head is read, or a message sent in between would be missed.
    if (has_flags_) is_up_to_date_[backend].set(true);
    const SpinHold spin(meter_, head_lock_);
    head_.get();
  }

 private:
  const LockArray<P> read_lock_;
  const ZeroedArray<P, Racy<P, bool>> is_up_to_date_;
  const SpinMeter<P> meter_;
  const bool has_flags_;
  alignas(kCacheLine) SpinLock<P> head_lock_;
  Plain<P, uint32_t> head_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_INVALIDATION_H_
