#ifndef LWSIM_LIB_LOCKS_FREE_LOCK_H_
#define LWSIM_LIB_LOCKS_FREE_LOCK_H_

#include "lwsim/lock_design.h"

namespace lwsim::internal {

// What stands in for a lock that a what-if has made free, on a simulated
// machine only. It takes no time and has no cache line. Anyone finds it held
// only while its holder is waiting for something else; see sim/what_if.h.
LockDesign FreeLockDesign();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_FREE_LOCK_H_
