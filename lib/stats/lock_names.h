// What each release called its locks. A lock's name is the same in all of
// them, and is that of its latest wait event; its label is a release's own.

#ifndef LWSIM_LIB_STATS_LOCK_NAMES_H_
#define LWSIM_LIB_STATS_LOCK_NAMES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/release.h"

namespace lwsim::internal {

// Lock 0 from 9.5 on, which has no name. Only the printing of the statistics
// takes it, and 18 prints it thus.
inline constexpr std::string_view kUnassignedLock = "(null)";

// The names of the locks that are not part of an array, in order of id. From
// 10 on no id is printed, and these are only the ids that 9.6 had.
std::vector<std::string_view> SingleLocks(const Release& release);

// `name` itself if it is not one of PostgreSQL's.
std::string LabelIn(const Release& release, std::string_view name);

// What is printed before the lock's index or address. Empty before 9.4.
std::string_view TrancheIn(const Release& release, std::string_view name);

// For a name, or any release's label, in any letter case and with or without a
// final "Lock". Empty if it is not one of those whose label ever changed or
// that had an id.
std::optional<std::string_view> NameForLabel(std::string_view label);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_LOCK_NAMES_H_
