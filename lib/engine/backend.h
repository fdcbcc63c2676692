#ifndef LWSIM_LIB_ENGINE_BACKEND_H_
#define LWSIM_LIB_ENGINE_BACKEND_H_

#include <initializer_list>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "engine/server.h"
#include "engine/storage/activity.h"
#include "engine/transaction_error.h"
#include "engine/wal/wal_records.h"

namespace lwsim::internal {

// The XIDs that a backend has ended one way, to hold CLOG against.
struct Outcomes {
  bool operator==(const Outcomes&) const = default;
  void Add(Xid xid) {
    ++count;
    sum += xid;
  }

  uint64_t count = 0;
  uint64_t sum = 0;
};

// One connection to a Server, and its transaction, as xact.c has it. For one
// thread.
template <Platform P>
class Backend {
 public:
  // `number` is below the server's max_backends, and this connection's alone.
  Backend(Server<P>& server, int number);

  void Begin();
  // Both do their work in the order that readers rely on: the record, CLOG,
  // the ProcArray, and last the locks that others are waiting for.
  void Commit() { End(XidStatus::kCommitted); }
  void Abort() { End(XidStatus::kAborted); }

  // For a what-if: this transaction's commit waits for its flush only in
  // FinishCommit, when it has released its locks.
  void PutOffFlush() { puts_off_flush_ = true; }
  void FinishCommit() {
    puts_off_flush_ = false;
    if (put_off_flush_ != 0) wal_.Flush(std::exchange(put_off_flush_, 0));
  }

  // 0 at the top level.
  int depth() const { return static_cast<int>(levels_.size()) - 1; }
  void BeginSubtransaction() { levels_.push_back({}); }
  void CommitSubtransaction();
  void AbortSubtransaction();

  // AssignTransactionId: gives an XID to each level, down to the present one or
  // to `depth`, that has none, and locks it.
  absl::Status AssignXid() {
    return xid() != kInvalidXid ? absl::OkStatus() : AssignXid(depth());
  }
  absl::Status AssignXid(int depth);
  Xid xid() const { return levels_.back().xid; }
  Xid top_xid() const { return proc_.xid(); }
  // Of its subtransactions, but for those that aborted. Ascending.
  std::span<const Xid> subxids() const { return subxids_; }
  // TransactionIdIsCurrentTransactionId.
  bool IsOurs(Xid xid) const {
    return xid == top_xid() ||
           (!subxids_.empty() &&
            std::binary_search(subxids_.begin(), subxids_.end(), xid,
                               XidPrecedes));
  }

  // A statement does not see the rows that it writes itself.
  uint32_t command() const { return command_; }
  void NextCommand() { ++command_; }

  const Snapshot& TakeSnapshot() {
    return *(snapshot_ = &proc_.TakeSnapshot());
  }
  void ReleaseSnapshots() { proc_.ReleaseSnapshots(); }
  // XidInMVCCSnapshot, for the latest snapshot.
  bool IsRunningInSnapshot(Xid xid) {
    return snapshot_->subxids_overflowed ? IsRunningByParent(xid)
                                         : snapshot_->IsRunning(xid);
  }

  // TransactionIdIsInProgress. Ask this first: CLOG says "committed" a little
  // before that may be seen.
  bool IsInProgress(Xid xid);
  bool IsRemovable(Xid xid) { return proc_.IsRemovable(xid); }
  ClogEntry LookUp(Xid xid) { return clog_.Lookup(xid); }
  bool IsFlushed(Lsn lsn) { return wal_.IsFlushed(lsn); }

  // LockRelationOid.
  LockOutcome LockRelation(RelationId relation, HeavyMode mode,
                           bool may_wait = true) {
    const LockOutcome outcome =
        locks_.LockRelation(relation, mode, {depth(), may_wait});
    // The relation may have been altered before we had the lock.
    if (outcome != LockOutcome::kAlreadyHeld)
      server_.invalidations.Poll(number_);
    return outcome;
  }
  // For a row or a transaction; the time that it waits is a row wait.
  LockOutcome LockForRow(LockTag tag, HeavyMode mode, bool may_wait);
  // XactLockTableWait.
  LockOutcome WaitForEndOf(Xid xid, bool may_wait = true);
  typename LockManager<P>::Backend& locks() { return locks_; }

  typename MultiXacts<P>::Backend& multixacts() { return multixacts_; }

  Buffer<P> Read(PageId page) { return buffers_.Read(page); }
  Buffer<P> ReadNew(PageId page) { return buffers_.ReadNew(page); }

  Lsn Log(RecordType type, std::initializer_list<WalPageChange> pages = {});
  // LogLogicalMessage. What is past the longest record is left out.
  Lsn LogMessage(size_t bytes);

  const Settings& settings() const { return settings_; }
  Activity& activity() { return activity_; }
  const Outcomes& committed() const { return committed_; }
  const Outcomes& aborted() const { return aborted_; }

 private:
  struct Level {
    Xid xid = kInvalidXid;
    size_t first_subxid = 0;  // If it has an XID: its place in subxids_.
  };

  void CountAsActive(int change) {
    if (settings_.commit_delay > 0 && top_xid() != kInvalidXid)
      server_.active_transactions += change;
  }
  void End(XidStatus outcome);
  void Record(Xid xid, std::span<const Xid> subxids, XidStatus outcome);
  Xid TopmostOf(Xid xid);
  bool IsRunningByParent(Xid xid);

  Server<P>& server_;
  const Settings& settings_;
  const size_t number_;
  Activity activity_;
  typename ProcArray<P>::Backend proc_;
  typename Clog<P>::Backend clog_;
  typename WalBuffer<P>::Backend wal_;
  typename LockManager<P>::Backend locks_;
  typename BufferPool<P>::Backend buffers_;
  typename MultiXacts<P>::Backend multixacts_;
  const Snapshot* snapshot_ = nullptr;
  std::vector<Level> levels_ = {Level()};
  std::vector<Xid> subxids_;
  std::vector<Xid> overflowed_;  // For IsInProgress.
  uint32_t transactions_begun_ = 0;
  uint32_t command_ = 0;
  size_t unlogged_subxids_ = 0;
  bool has_logged_ = false;
  bool puts_off_flush_ = false;
  Lsn put_off_flush_ = 0;
  Outcomes committed_;
  Outcomes aborted_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BACKEND_H_
