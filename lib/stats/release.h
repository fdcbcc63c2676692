// The servers whose LWLOCK_STATS lines are written or read.

#ifndef LWSIM_LIB_STATS_RELEASE_H_
#define LWSIM_LIB_STATS_RELEASE_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// Each keeps the counters of the one before.
enum class LineFormat {
  kIds = 1,      // 8.2 to 9.2: "lwlock 4: shacq 1 exacq 2 blk 0"
  kSpinDelay,    // 9.3 adds "spindelay 0".
  kTranches,     // 9.4: "lwlock main 4"
  kDequeueSelf,  // 9.5 and 9.6 add "dequeue self 0".
  kAddresses,    // From 10: "lwlock ProcArray 0x7f3a5c001200"
};

struct Release {
  std::string_view name;
  // 9.4 is 940 and 18 is 1800. The two snapshots of master lie between 9.1 and
  // 9.2, and 7.2, which printed nothing, borrows the first one's number.
  int number;

  LineFormat Format() const;
};

inline constexpr Release kJuly2011{"pg2011", 913};
inline constexpr Release kJanuary2012{"pg2012", 917};

std::span<const Release> Releases();

// "pg9.4", "9.4", "9.4.26", "PG18", "18beta1", "v18" or "PostgreSQL 18.1".
absl::StatusOr<Release> FindRelease(std::string_view name);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_RELEASE_H_
