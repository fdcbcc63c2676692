#ifndef LWSIM_LIB_RUN_RUN_NOTES_H_
#define LWSIM_LIB_RUN_RUN_NOTES_H_

#include <string>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

// "" unless its clients waited more for one another's rows than for LWLocks.
std::string RowWaitNote(const Result& result);

// Warnings of what may mislead in a run's figures. It must have its config.
std::vector<std::string> NotesOnRun(const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_RUN_NOTES_H_
