#ifndef LWSIM_INTERNAL_BACK_OFF_H_
#define LWSIM_INTERNAL_BACK_OFF_H_

#include "lwsim/platform.h"

namespace lwsim::internal {

// To the checker several pauses in a row are one, and would only take its time.
template <Platform P>
void BackOff(int pauses) {
  if constexpr (requires { P::kPausesMerge; }) pauses = 1;
  for (int i = 0; i < pauses; ++i) P::Pause();
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_BACK_OFF_H_
