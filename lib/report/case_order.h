// Which case is the baseline, and in what order the others follow it.

#ifndef LWSIM_LIB_REPORT_CASE_ORDER_H_
#define LWSIM_LIB_REPORT_CASE_ORDER_H_

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "report/cases.h"

namespace lwsim::internal {

// A sweep writes its results as they finish, which should not decide the sign
// of a change. So the older server comes first, then that server's default, and
// then the smaller size or duration. Only logs, and names that have no order of
// their own, keep that of the file. `chosen` is as for GroupIntoCases.
void PutBaselineFirst(std::vector<Case>& cases,
                      const std::set<std::string>& chosen);

using CasePair = std::pair<Case, Case>;

// Each case of a later series, after the first series' case of as many clients.
// One for which there is none is left out.
std::vector<CasePair> AgainstFirstSeries(const std::vector<Case>& cases);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_CASE_ORDER_H_
