#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_LOCKS_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_LOCKS_H_

#include "report/compare/compare_table.h"

namespace lwsim::internal {

// A section for each counter, with a row for each lock, if both sides have
// counts of locks. `all_locks` is as in CompareOptions.
void AddLockSections(ComparisonTable& table, bool all_locks);

// Nothing if neither side has samples of wait events.
void AddWaitSection(ComparisonTable& table, bool all_events);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_LOCKS_H_
