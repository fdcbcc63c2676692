#ifndef LWSIM_LIB_REPORT_COMPARE_H_
#define LWSIM_LIB_REPORT_COMPARE_H_

#include <set>
#include <string>

#include "report/cases.h"

namespace lwsim::internal {

struct CompareOptions {
  // The settings that any run was given. The heading names these.
  std::set<std::string> chosen = {};
  // Otherwise locks under a thousandth of both totals share one row.
  bool all_locks = false;
};

// Lock by lock, in 80 columns.
std::string FormatComparison(const Case& a, const Case& b,
                             const CompareOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_H_
