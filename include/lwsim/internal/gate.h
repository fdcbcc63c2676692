#ifndef LWSIM_INTERNAL_GATE_H_
#define LWSIM_INTERNAL_GATE_H_

#include <atomic>

#include "lwsim/platform.h"

namespace lwsim::internal {

// Holds threads back until all have come. It is used once. The count is in
// std::atomic, so that no platform takes it for part of what is measured.
template <Platform P>
class Gate {
 public:
  explicit Gate(int threads) : threads_(threads), absent_(threads) {}

  // The last to come calls `before_opening`, whose writes all then see.
  template <class Action>
  void Pass(Action before_opening) {
    if (absent_.fetch_sub(1) == 1) {
      before_opening();
      for (int i = 0; i < threads_; ++i) open_.Post();
    }
    open_.Wait();
  }

 private:
  const int threads_;
  std::atomic<int> absent_;
  typename P::Semaphore open_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_GATE_H_
