#ifndef LWSIM_LIB_ENGINE_STORAGE_LATCH_H_
#define LWSIM_LIB_ENGINE_STORAGE_LATCH_H_

#include <atomic>
#include <chrono>

#include "platform/memory.h"

namespace lwsim::internal {

// Where one background process sleeps, so that others can wake it or stop it.
template <Platform P>
class Latch {
 public:
  // SetLatch: ends the present Rest, or the next. Only the first call costs a
  // wake-up.
  void Set() {
    if (!is_set_.load() && !is_set_.exchange(true)) semaphore_.Post();
  }

  void Stop() {
    stopped_ = true;
    semaphore_.Post();
  }
  bool stopped() const { return stopped_; }

  // WaitLatch, and then ResetLatch. Returns false once stopped. A Set between
  // a look for work and the reset would be lost, so look after this returns.
  bool Rest(std::chrono::nanoseconds longest) {
    if (!stopped_ && semaphore_.WaitFor(longest)) is_set_.store(false);
    return !stopped_;
  }

 private:
  alignas(kCacheLine) Atomic<P, bool> is_set_{false};
  std::atomic<bool> stopped_{false};  // No part of the server.
  typename P::Semaphore semaphore_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_LATCH_H_
