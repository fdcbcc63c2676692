#ifndef LWSIM_LIB_STUDIES_VALIDATION_COMPARISON_TEXT_H_
#define LWSIM_LIB_STUDIES_VALIDATION_COMPARISON_TEXT_H_

#include <string>
#include <vector>

#include "studies/validation/validation.h"

namespace lwsim::internal {

// Adds the cells of a table's row: the basis, the recorded figure, ours and the
// error; and if there is a target, that and the verdict.
void AppendComparison(const Comparison& one, std::vector<std::string>& row);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_COMPARISON_TEXT_H_
