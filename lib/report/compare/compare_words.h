// What a comparison says above and below its tables.

#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_WORDS_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_WORDS_H_

#include <set>
#include <string>
#include <vector>

#include "report/cases.h"

namespace lwsim::internal {

// pgbench's own output, for one, has none.
bool HasLocks(const Case& one);

// What the counts are divided by.
enum class Basis {
  kPerTransaction,
  kCounts,  // Neither side has a count of transactions.
  kShares,  // Only one has, so their lengths are unrelated.
};

Basis BasisOf(const Case& a, const Case& b);

std::string DescribeCase(const Case& one, const std::set<std::string>& chosen);

// Each is a wrapped paragraph.
std::vector<std::string> ComparisonNotes(const Case& a, const Case& b);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_WORDS_H_
