// What a comparison says above and below its tables.

#ifndef LWSIM_LIB_REPORT_COMPARE_WORDS_H_
#define LWSIM_LIB_REPORT_COMPARE_WORDS_H_

#include <set>
#include <string>

#include "report/cases.h"

namespace lwsim::internal {

// What the counts are divided by.
enum class Basis {
  kPerTransaction,
  kCounts,  // Neither side has a count of transactions.
  kShares,  // Only one has, so their lengths are unrelated.
};

Basis BasisOf(const Case& a, const Case& b);

std::string DescribeCase(const Case& one, const std::set<std::string>& chosen);

std::string ComparisonNotes(const Case& a, const Case& b, Basis basis);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_WORDS_H_
