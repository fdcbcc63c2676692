// The checks that every run makes on itself. Each fails with kInternal.

#ifndef LWSIM_LIB_WORKLOAD_SELF_CHECK_H_
#define LWSIM_LIB_WORKLOAD_SELF_CHECK_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "engine/server.h"
#include "workload/ledger.h"
#include "workload/tables.h"

namespace lwsim::internal {

// A snapshot keeps commit order if the XIDs that it shows as ended are the
// first so many to end. It read that number as it began, so one that has missed
// an ending, or has seen a later one, shows another.
inline absl::Status CheckSnapshot(const Snapshot& snapshot, Xid own,
                                  Xid first_xid) {
  const bool own_is_below =
      own != kInvalidXid && XidPrecedes(own, snapshot.xmax);
  const uint64_t ended = XidDistance(first_xid, snapshot.xmax) -
                         snapshot.running.size() - (own_is_below ? 1 : 0);
  if (ended == snapshot.completions) [[likely]] {
    return absl::OkStatus();
  }
  return absl::InternalError(absl::StrCat(
      "a snapshot breaks commit order: it shows ", ended,
      " transactions as ended when ", snapshot.completions, " had"));
}

// Requires that every client has finished, with `ledger` as their sum. Returns
// how many items each check examined, or all that failed.
template <Platform P>
absl::StatusOr<std::map<std::string, uint64_t>> CheckFinalState(
    Server<P>& server, const Tables<P>& tables, const Ledger& ledger);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SELF_CHECK_H_
