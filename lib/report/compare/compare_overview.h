#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_OVERVIEW_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_OVERVIEW_H_

#include <set>
#include <string>
#include <vector>

#include "report/case_order.h"

namespace lwsim::internal {

// What all the As share and what all the Bs do, and then a row for each pair:
// its clients, its tps and their change. Empty if no pair has both.
std::string FormatOverview(const std::vector<CasePair>& pairs,
                           const std::set<std::string>& chosen);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_OVERVIEW_H_
