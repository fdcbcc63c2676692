#ifndef LWSIM_LIB_FORMATS_CHROME_TRACE_H_
#define LWSIM_LIB_FORMATS_CHROME_TRACE_H_

#include <string>

#include "stats/run_trace.h"

namespace lwsim::internal {

// In Chrome's Trace Event Format, with a track for each process, under `title`.
// docs/reports.md describes the events.
std::string ToChromeTrace(const RunTrace& trace, const std::string& title);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_FORMATS_CHROME_TRACE_H_
