#ifndef LWSIM_LIB_PLATFORM_UNTIMED_H_
#define LWSIM_LIB_PLATFORM_UNTIMED_H_

#include "lwsim/platform.h"

namespace lwsim::internal {

// Calls `work` as if the set-up had: on a simulated machine it takes no time,
// touches no cache and lets no other thread run. It is for building on first
// use what a server has ready from the start, and must not wait for anything.
template <Platform P, class Work>
void Untimed(Work work) {
  if constexpr (requires { typename P::UntimedScope; }) {
    const typename P::UntimedScope scope;
    work();
  } else {
    work();
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_UNTIMED_H_
