// Wait samples in reports and comparisons. Two tables are seldom sampled as
// often or as long, so they are set side by side as shares.

#ifndef LWSIM_LIB_REPORT_WAIT_SHARES_H_
#define LWSIM_LIB_REPORT_WAIT_SHARES_H_

#include <vector>

#include "report/cases.h"
#include "report/chart.h"
#include "report/compare_table.h"

namespace lwsim::internal {

// None if no case has samples.
std::vector<Chart> WaitCharts(const Cases& cases);

// Nothing if neither side has.
void AddWaitSection(ComparisonTable& table, bool all_events);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_WAIT_SHARES_H_
