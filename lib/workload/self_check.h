// The checks that every run makes on itself. Each fails with kInternal.

#ifndef LWSIM_LIB_WORKLOAD_SELF_CHECK_H_
#define LWSIM_LIB_WORKLOAD_SELF_CHECK_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "engine/server.h"
#include "workload/database.h"
#include "workload/ledger.h"

namespace lwsim::internal {

// A snapshot keeps commit order if the XIDs that it shows as ended are the
// first so many to end. It read that number as it began, so one that has missed
// an ending, or has seen a later one, shows another.
// One that has overflowed does not say which have ended.
inline absl::Status CheckSnapshot(const Snapshot& snapshot, Xid own,
                                  std::span<const Xid> own_subxids,
                                  Xid first_xid) {
  if (snapshot.subxids_overflowed) return absl::OkStatus();
  const auto is_below = [&](Xid xid) {
    return xid != kInvalidXid && XidPrecedes(xid, snapshot.xmax);
  };
  const uint64_t ended = XidDistance(first_xid, snapshot.xmax) -
                         snapshot.running.size() - snapshot.subxids.size() -
                         (is_below(own) ? 1 : 0) -
                         static_cast<uint64_t>(std::count_if(
                             own_subxids.begin(), own_subxids.end(), is_below));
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
    Server<P>& server, const Database<P>& database, const Ledger& ledger);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SELF_CHECK_H_
