#ifndef LWSIM_LIB_REPORT_TEXT_FIT_RANGE_H_
#define LWSIM_LIB_REPORT_TEXT_FIT_RANGE_H_

#include <span>
#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// The least and the greatest of the main figures, over one run with each fit.
std::string FormatFitRange(std::span<const Result> results);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_FIT_RANGE_H_
