// What-ifs on the locks that last until a transaction's end: a table's rows,
// and advisory locks.
//
// Such a hold has round trips in it, and perhaps a flush. A row cannot be given
// to a second updater before the first has ended. So to make it free, the
// holder puts all that off, with its CPU time, until it has released the lock.

#ifndef LWSIM_LIB_WORKLOAD_TRANSACTION_HOLDS_H_
#define LWSIM_LIB_WORKLOAD_TRANSACTION_HOLDS_H_

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/backend.h"
#include "sim/what_if.h"

namespace lwsim::internal {

template <Platform P>
class TransactionHolds {
 public:
  struct PutOff {
    int round_trips = 0;
    Duration sleep{};
  };

  explicit TransactionHolds(Backend<P>& backend) : backend_(backend) {}

  // Before a statement that may take such a lock. `change` must outlive this.
  void Begin(const HoldChange& change) {
    if (!change.IsAny() || std::count(held_.begin(), held_.end(), &change) > 0)
      return;
    held_.push_back(&change);
    SimBeforeAcquire(change);
    SimAfterAcquire(change, &change);
    if (change.is_free) {
      is_putting_off_ = true;
      backend_.PutOffFlush();
    }
  }

  // Each returns whether it has put that off.
  bool PutsOffRoundTrip() {
    put_off_.round_trips += is_putting_off_ ? 1 : 0;
    return is_putting_off_;
  }
  bool PutsOffSleep(Duration time) {
    put_off_.sleep += is_putting_off_ ? time : Duration();
    return is_putting_off_;
  }

  // Once the transaction has ended. Returns what the caller must make up.
  PutOff End() {
    if (held_.empty()) return {};
    for (; !held_.empty(); held_.pop_back()) {
      SimBeforeRelease();
      SimAfterRelease(held_.back());
    }
    is_putting_off_ = false;
    backend_.FinishCommit();
    return std::exchange(put_off_, {});
  }

 private:
  Backend<P>& backend_;
  std::vector<const HoldChange*> held_;
  bool is_putting_off_ = false;
  PutOff put_off_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_TRANSACTION_HOLDS_H_
