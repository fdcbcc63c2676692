// Telling a stuck simulation from a slow one.

#ifndef LWSIM_LIB_SIM_WATCHDOG_H_
#define LWSIM_LIB_SIM_WATCHDOG_H_

#include <span>
#include <string>

#include "sim/labels.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

// Whether, since the last audit at `since`, every thread has been blocked, has
// stayed inside one acquisition, or has spun without changing anything.
bool AuditFindsLivelock(std::span<Thread* const> threads, Ticks since);

// A line for each set of unfinished threads that are in the same plight.
std::string WhoWaitsForWhat(std::span<Thread* const> threads,
                            const Labels& labels);

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_WATCHDOG_H_
