#ifndef LWSIM_LIB_REPORT_TEXT_SWEEP_SUMMARY_H_
#define LWSIM_LIB_REPORT_TEXT_SWEEP_SUMMARY_H_

#include <string>

#include "report/cases.h"

namespace lwsim::internal {

// A row for each case, with its tps and the lock most waited for, in the width
// of a mail.
std::string FormatSweep(const Cases& cases);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_SWEEP_SUMMARY_H_
