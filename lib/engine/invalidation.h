#ifndef LWSIM_LIB_ENGINE_INVALIDATION_H_
#define LWSIM_LIB_ENGINE_INVALIDATION_H_

#include <cstdint>
#include <mutex>

#include "engine/server_settings.h"
#include "locks/lock_array.h"
#include "lwsim/locks/spin_lock.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The readers' side of the shared invalidation queue. pgbench changes no
// catalog, so the queue stays empty; but in 2011 finding that out takes an
// LWLock and a spinlock. From 9.2 each backend has a flag that senders set.
template <Platform P>
class InvalidationQueue {
 public:
  InvalidationQueue(const ServerSettings& settings, size_t max_backends,
                    LockStats* stats)
      : read_lock_(kSInvalReadLock, settings.DesignOf(kSInvalReadLock), stats),
        is_up_to_date_(max_backends, "invalidation flags"),
        has_flags_(settings.sinval_has_messages) {
    P::Label(&head_lock_, kCacheLine, "invalidation head");
  }

  void Poll(size_t backend) {
    if (has_flags_ && is_up_to_date_[backend].get()) return;
    const Hold hold(read_lock_[0], kShared);
    // Before the head is read, or a message sent in between would be missed.
    if (has_flags_) is_up_to_date_[backend].set(true);
    const std::lock_guard guard(head_lock_);
    head_.get();
  }

 private:
  const LockArray<P> read_lock_;
  const ZeroedArray<P, Racy<P, bool>> is_up_to_date_;
  const bool has_flags_;
  alignas(kCacheLine) SpinLock<P> head_lock_;
  Plain<P, uint32_t> head_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_INVALIDATION_H_
