#ifndef LWSIM_LIB_WORKLOAD_AGING_H_
#define LWSIM_LIB_WORKLOAD_AGING_H_

#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "engine/backend.h"
#include "lwsim/internal/random.h"
#include "workload/checkpointer.h"
#include "workload/ledger.h"
#include "workload/tables.h"

namespace lwsim::internal {

// Commits `count` transactions that each update one account, from one backend.
// The accounts and CLOG are what remember a long past; the small tables reach
// their steady state in seconds. Stops early if `go_on` returns false.
template <Platform P>
absl::StatusOr<Ledger> AgeAccounts(Server<P>& server, Table<P>& accounts,
                                   const Workload& workload, uint64_t count,
                                   const std::function<bool()>& go_on) {
  Backend<P> backend(server, 0);
  Random random(workload.seed, ~uint64_t{0});
  Block room = kNoBlock;
  Ledger ledger;
  for (uint64_t& done = ledger.transactions_with_xid; done < count; ++done) {
    if (done % 1024 == 0) {
      server.wal->Connect().FlushInBackground();
      if (FilledFraction(server, workload.settings) >= 1) server.Checkpoint();
      if (done % 32'768 == 0 && !go_on()) break;
    }
    backend.TakeSnapshot();
    const absl::Status status =
        accounts.Update(backend, ScanChoice::kIndex,
                        random.Below(accounts.heap().shape().rows), 0, room);
    LWSIM_RETURN_IF_ERROR(status);
    backend.Commit();
  }
  return ledger;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_AGING_H_
