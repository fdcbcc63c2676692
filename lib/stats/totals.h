// Sums over a result's counts, and what a log leaves unknown.

#ifndef LWSIM_LIB_STATS_TOTALS_H_
#define LWSIM_LIB_STATS_TOTALS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

inline bool IsLog(const Result& result) { return result.source == "log"; }

// The configuration of a log that says nothing of its run.
RunOptions UnknownConfig();

// With what LWLOCK_STATS leaves out.
inline uint64_t TrueShacq(const LockCounts& lock) {
  return lock.shacq + lock.uncounted_shacq;
}
inline uint64_t TrueExacq(const LockCounts& lock) {
  return lock.exacq + lock.uncounted_exacq + lock.followers;
}

// Every counter; not the names or the times.
void AddCounts(const LockCounts& from, LockCounts& to);

// Labelled "total".
LockCounts SumOf(std::span<const LockCounts> locks);

// The denominator of shares: a log's grand total, or else the locks' sum.
LockCounts TotalOf(const Result& result);

// Whether a lock that it does not list may still have been used, as in the sums
// that people post.
inline bool IsExcerpt(const Result& result) {
  return IsLog(result) && !result.activity.contains("processes");
}

using Count = uint64_t LockCounts::*;

// By `count`, descending, and then by acquisitions.
void Rank(std::vector<LockCounts>& locks, Count count);

// The locks that were used, ranked, and last their total.
std::vector<LockCounts> Ranked(const Result& result, Count count);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_TOTALS_H_
