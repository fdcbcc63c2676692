// The parts of a run's text that an explanation has too.

#ifndef LWSIM_LIB_REPORT_TEXT_RUN_SUMMARY_H_
#define LWSIM_LIB_REPORT_TEXT_RUN_SUMMARY_H_

#include <cstddef>
#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// What was run, and on what. It is not wrapped.
std::string DescribeRunOf(const Result& result);

// A paragraph of the settings in which a later server is not as initdb leaves
// it, or "".
std::string UnlikeInstalled(const RunOptions& config);

// The clients' time by state, in so many rows and one for the rest; and then
// how busy the CPUs and the devices were. "" if the result has none.
std::string TimeTable(const Result& result, size_t most_rows);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_RUN_SUMMARY_H_
