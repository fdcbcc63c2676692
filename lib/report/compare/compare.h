#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_H_

#include <set>
#include <string>
#include <vector>

#include "report/case_order.h"

namespace lwsim::internal {

struct CompareOptions {
  // The settings that any run was given. The heading names these.
  std::set<std::string> chosen = {};
  // Otherwise locks under a thousandth of both totals share one row.
  bool all_locks = false;
};

// Each pair lock by lock, in 80 columns. If there are several, one table of
// their throughput comes first.
std::string FormatComparisons(const std::vector<CasePair>& pairs,
                              const CompareOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_H_
