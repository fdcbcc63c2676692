#ifndef LWSIM_LIB_RUN_ROW_WAITS_H_
#define LWSIM_LIB_RUN_ROW_WAITS_H_

#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// No LWLock's counters show the waits for rows, so a reader would blame the top
// one. This is "" unless they took more time than all the LWLocks, and a tenth
// of the clients'.
std::string RowWaitNote(const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_ROW_WAITS_H_
