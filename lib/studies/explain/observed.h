// --observed: a real server's figures beside the simulated ones.

#ifndef LWSIM_LIB_STUDIES_EXPLAIN_OBSERVED_H_
#define LWSIM_LIB_STUDIES_EXPLAIN_OBSERVED_H_

#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// Tables of its blocking, its wait events and its rate, as far as the log has
// them, each with a word on whether the model matches.
std::string FormatBesideObserved(const Result& log, const Result& run);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_EXPLAIN_OBSERVED_H_
