#ifndef LWSIM_LIB_REPORT_TEXT_TEXT_OF_LOG_H_
#define LWSIM_LIB_REPORT_TEXT_TEXT_OF_LOG_H_

#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// "LWLock:WALWrite", or "not waiting".
std::string NameOfWait(const WaitSamples& wait);

// Its title, and what it says of its server and its workload.
std::string DescribeLog(const Result& result);

// The heading and the tables, which have only the figures that the log gives.
std::string TextOfLog(const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_TEXT_OF_LOG_H_
