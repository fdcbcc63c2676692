// Puts a checked lock's steps in its own terms: its lines and its variables.

#ifndef LWSIM_LIB_UNMODIFIED_PLACE_NAMES_H_
#define LWSIM_LIB_UNMODIFIED_PLACE_NAMES_H_

#include <functional>

#include "check/trace.h"
#include "unmodified/debug_info.h"
#include "unmodified/guest_thread.h"

namespace lwsim::internal::unmodified {

// Where things are, in one schedule.
struct Whereabouts {
  AddressRange lock;
  AddressRange processes;
  size_t process_size = 0;
  // By the checker's number for it. Null unless it has called the lock.
  std::function<const GuestThread*(size_t)> thread;
};

check::Trace::Symbols NamePlaces(const DebugInfo& info, Whereabouts where);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_PLACE_NAMES_H_
