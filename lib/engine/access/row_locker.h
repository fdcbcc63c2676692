// Locking a row that others want too: heap_lock_tuple, and the waits in
// heap_update and heap_delete.
//
// A row's lock is its xmax. A backend cannot sleep with the page locked, and
// once it lets go, a newcomer could take the row first, time and again. So it
// queues for a heavyweight lock on the tuple, waits for the holder's XID, and
// then looks afresh. If that one replaced the tuple, READ COMMITTED follows the
// row to its newest tuple, and locks that.
//
// Those whose modes do not conflict share the xmax, through a MultiXact.

#ifndef LWSIM_LIB_ENGINE_ACCESS_ROW_LOCKER_H_
#define LWSIM_LIB_ENGINE_ACCESS_ROW_LOCKER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "engine/access/heap.h"

namespace lwsim::internal {

// TM_Result.
struct TupleOutcome {
  enum Kind : uint8_t { kOk, kSelfModified, kUpdated, kDeleted, kWouldBlock };

  Kind kind = kOk;
  // If kOk, the tuple that is now ours. If kUpdated, the successor and its
  // xmin.
  Tid tid = {};
  Xid xmin = kInvalidXid;
};

// For one backend. A deadlock, or NOWAIT, is a TransactionError.
template <Platform P>
class RowLocker {
 public:
  explicit RowLocker(Backend<P>& backend) : backend_(backend) {}

  // That very tuple.
  absl::StatusOr<TupleOutcome> Lock(Heap<P>& heap, Tid tid, RowLockMode mode,
                                    WaitPolicy wait);
  // After kUpdated: the row's newest tuple. It never gives kUpdated.
  absl::StatusOr<TupleOutcome> LockNewest(Heap<P>& heap, TupleOutcome updated,
                                          RowLockMode mode, WaitPolicy wait);

  // For HeapWriter. These require the page's exclusive lock.

  // Waits, without that lock, until nobody's mode conflicts.
  absl::StatusOr<TupleOutcome> Claim(Heap<P>& heap, const Buffer<P>& buffer,
                                     Tid tid, RowLockMode mode,
                                     WaitPolicy wait);
  // compute_new_xmax_infomask, after Claim. False if we had the lock already.
  bool SetXmax(HeapPage<P> page, OffsetNumber offset, RowLockMode mode,
               bool is_update);
  // Others' FOR KEY SHARE goes on to the tuple that replaces the one they
  // locked.
  void CarryLockers(HeapPage<P> from, OffsetNumber old, HeapPage<P> to,
                    OffsetNumber added);

 private:
  // Finds who must be waited for, if anyone, and fills in holders_.
  TupleOutcome::Kind Examine(Heap<P>& heap, const Buffer<P>& buffer, Tid tid,
                             RowLockMode mode, Xid ended, Xid& blocker);
  // False if they must be examined afresh.
  bool MayJoinHolders(const Buffer<P>& buffer, HeapPage<P> page,
                      OffsetNumber offset);
  // Makes holders_ the tuple's xmax.
  void Store(HeapPage<P> page, OffsetNumber offset);
  absl::StatusOr<TupleOutcome> FindNewest(Heap<P>& heap, TupleOutcome next,
                                          RowLockMode mode, WaitPolicy wait);
  RowLockMode AsTheServerHasIt(RowLockMode mode) const;

  Backend<P>& backend_;
  std::vector<MultiXactMember> holders_;  // Those still running, ourselves too.
  bool is_holder_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_ROW_LOCKER_H_
