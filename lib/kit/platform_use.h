// All of a simulation's threads take turns on one real thread. A lock that
// waits on a std::atomic or a std::mutex never gives up its turn, so its holder
// never runs again, and no watchdog does either.

#ifndef LWSIM_LIB_KIT_PLATFORM_USE_H_
#define LWSIM_LIB_KIT_PLATFORM_USE_H_

#include <chrono>
#include <string>

#include "absl/status/status.h"
#include "lwsim/lock_design.h"

namespace lwsim::internal {

// Of a lock on Check. Empty if each of its modes makes some access through the
// platform; otherwise it says which does not, and what to use.
std::string DescribeBypass(const LockOps& lock);

// Fails with kFailedPrecondition if the design bypasses its platform. It tries
// the design for some milliseconds in a child process, which is taken for stuck
// after `patience`. The calling process must have no other thread.
absl::Status CheckPlatformUse(
    const LockDesign& design,
    std::chrono::seconds patience = std::chrono::seconds(10));

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_PLATFORM_USE_H_
