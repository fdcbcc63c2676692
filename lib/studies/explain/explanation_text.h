#ifndef LWSIM_LIB_STUDIES_EXPLAIN_EXPLANATION_TEXT_H_
#define LWSIM_LIB_STUDIES_EXPLAIN_EXPLANATION_TEXT_H_

#include <span>
#include <string>

#include "studies/explain/explain.h"

namespace lwsim::internal {

// One screen, in 80 columns. `observed` are a real server's logs or wait
// events.
std::string FormatExplanation(const Explanation& explanation,
                              std::span<const Result> observed);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_EXPLAIN_EXPLANATION_TEXT_H_
