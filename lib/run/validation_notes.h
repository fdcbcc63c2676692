#ifndef LWSIM_LIB_RUN_VALIDATION_NOTES_H_
#define LWSIM_LIB_RUN_VALIDATION_NOTES_H_

#include <string>
#include <vector>

#include "lwsim/result.h"
#include "machine/machine.h"

namespace lwsim::internal {

// That a result is simulated, how far its machine has been compared with a real
// one, and where the run goes beyond that. The result must have its config.
std::vector<std::string> NotesOnValidation(const Machine& machine,
                                           const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_VALIDATION_NOTES_H_
