// What a run may ask of its simulated machine, beyond the Platform's members.

#ifndef LWSIM_LIB_SIM_INSTRUMENTS_H_
#define LWSIM_LIB_SIM_INSTRUMENTS_H_

#include "stats/client_clock.h"

namespace lwsim::internal {

// Of the thread that is executing.
ThreadTimes SimThreadTimes();

// Every thread's waits for its turn, and its pauses: most of what contention
// costs the host.
uint64_t SimTurnsTaken();

// While it is set, that thread's work takes no time and touches no cache. It
// may still sleep and wait for others, who then run as usual.
void SetSimFastForward(bool is_on);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SIM_INSTRUMENTS_H_
