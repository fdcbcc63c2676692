#include "engine/backend.h"

#include "base/status_macros.h"
#include "engine/wal/wal_format.h"
#include "engine/xact/subtrans.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Backend<P>::Backend(Server<P>& server, int number)
    : server_(server),
      settings_(server.settings),
      number_(static_cast<size_t>(number)),
      proc_(server.proc_array->Connect().value()),
      clog_(server.clog->Connect()),
      wal_(server.wal->Connect(number)),
      locks_(server.lock_manager, number_, activity_),
      buffers_(server.buffers, activity_),
      multixacts_(server.multixacts) {}

// StartTransaction.
template <Platform P>
void Backend<P>::Begin() {
  has_logged_ = false;
  command_ = 0;
  locks_.LockVirtualXid(uint64_t{number_} << 32 | ++transactions_begun_);
  server_.invalidations.Poll(number_);
}

template <Platform P>
absl::Status Backend<P>::AssignXid(int depth) {
  constexpr size_t kSubxidsPerRecord = 64;
  for (size_t at = 0; at <= static_cast<size_t>(depth); ++at) {
    Level& level = levels_[at];
    if (level.xid != kInvalidXid) continue;
    if (at == 0) {
      LWSIM_ASSIGN_OR_RETURN(level.xid, proc_.AssignXid());
      CountAsActive(1);
    } else {
      level.first_subxid = subxids_.size();
      if (subxids_.size() == subxids_.capacity())
        subxids_.reserve(2 * subxids_.size() + 8);
      LWSIM_ASSIGN_OR_RETURN(level.xid, proc_.AssignSubxid());
      subxids_.push_back(level.xid);
      ++activity_.subtransactions;
      // Before it is on any page, where a reader could ask for its parent.
      SubTransSetParent(server_.slru(kSubtransSlru), level.xid,
                        levels_[at - 1].xid);
    }
    locks_.Acquire(TagOf(LockTagType::kTransaction, level.xid),
                   HeavyMode::kExclusive, {.owner = static_cast<int>(at)});
    if (at > 0 && settings_.log_subxid_assignment &&
        ++unlogged_subxids_ % kSubxidsPerRecord == 0) {
      Log(With(kAssignmentRecord, kSubxidsPerRecord * sizeof(Xid)));
    }
  }
  return absl::OkStatus();
}

// RecordTransactionCommit and RecordTransactionAbort.
template <Platform P>
void Backend<P>::Record(Xid xid, std::span<const Xid> subxids,
                        XidStatus outcome) {
  Lsn unflushed_commit = 0;
  if (outcome == XidStatus::kAborted) {
    wal_.FlushLater(
        LogRecord(wal_, With(kAbortRecord, subxids.size_bytes()), xid));
  } else if (settings_.commit_record) {
    // A crash empties unlogged tables, so their commits never wait.
    const bool must_wait = settings_.synchronous_commit && has_logged_;
    const Lsn end = Log(With(kCommitRecord, subxids.size_bytes()));
    if (server_.commit_timestamps != nullptr)
      server_.commit_timestamps->Record(xid, subxids);
    if (must_wait && puts_off_flush_) {
      put_off_flush_ = end;
    } else if (must_wait) {
      wal_.Flush(end);
    } else {
      wal_.FlushLater(end);
      unflushed_commit = end;
    }
  }
  clog_.SetTreeStatus(xid, subxids, outcome, unflushed_commit,
                      xid == top_xid());
  Outcomes& tally = outcome == XidStatus::kAborted ? aborted_ : committed_;
  tally.Add(xid);
  for (const Xid subxid : subxids) tally.Add(subxid);
}

template <Platform P>
void Backend<P>::End(XidStatus outcome) {
  while (depth() > 0) {
    outcome == XidStatus::kAborted ? AbortSubtransaction()
                                   : CommitSubtransaction();
  }
  if (top_xid() != kInvalidXid) Record(top_xid(), subxids_, outcome);
  CountAsActive(-1);
  proc_.EndTransaction();
  levels_.front() = {};
  subxids_.clear();
  unlogged_subxids_ = 0;
  multixacts_.EndTransaction();
  locks_.ReleaseAll();
}

// Its XID stays in the ProcArray. Those who wait for it wake, find it still
// running, and wait for the top level.
template <Platform P>
void Backend<P>::CommitSubtransaction() {
  if (xid() != kInvalidXid)
    locks_.Release(TagOf(LockTagType::kTransaction, xid()),
                   HeavyMode::kExclusive);
  locks_.GiveToParent(depth());
  levels_.pop_back();
}

template <Platform P>
void Backend<P>::AbortSubtransaction() {
  if (xid() != kInvalidXid) {
    const auto tree = subxids().subspan(levels_.back().first_subxid);
    Record(xid(), tree.subspan(1), XidStatus::kAborted);
    proc_.RemoveSubxids(tree);
    subxids_.resize(levels_.back().first_subxid);
  }
  locks_.ReleaseFrom(depth());
  levels_.pop_back();
}

template <Platform P>
Xid Backend<P>::TopmostOf(Xid xid) {
  return SubTransGetTopmostTransaction(server_.slru(kSubtransSlru), xid,
                                       snapshot_->xmin);
}

// Some backend has more subtransactions than it can show, so any XID in the
// snapshot's range might be one of them.
template <Platform P>
bool Backend<P>::IsRunningByParent(Xid xid) {
  return snapshot_->IsRunning(XidPrecedes(xid, snapshot_->xmax) ? TopmostOf(xid)
                                                                : xid);
}

template <Platform P>
bool Backend<P>::IsInProgress(Xid xid) {
  // Until 2022 the server trusted its CLOG cache here.
  if (!settings_.remember_ended_xid && clog_.IsCached(xid)) return false;
  if (IsOurs(xid)) return true;
  overflowed_.clear();
  if (proc_.IsInProgress(xid, &overflowed_)) return true;
  if (overflowed_.empty() || LookUp(xid).status == XidStatus::kAborted)
    return false;
  return std::find(overflowed_.begin(), overflowed_.end(), TopmostOf(xid)) !=
         overflowed_.end();
}

template <Platform P>
LockOutcome Backend<P>::LockForRow(LockTag tag, HeavyMode mode, bool may_wait) {
  const std::chrono::nanoseconds start = P::Now();
  CountAsActive(-1);
  const LockOutcome outcome = locks_.Acquire(tag, mode, {depth(), may_wait});
  CountAsActive(1);
  if (outcome != LockOutcome::kAcquired && may_wait) {
    activity_.row_wait_ns +=
        static_cast<uint64_t>(std::max(P::Now() - start, Duration()).count());
  }
  return outcome;
}

template <Platform P>
LockOutcome Backend<P>::WaitForEndOf(Xid xid, bool may_wait) {
  for (;;) {
    const LockTag tag = TagOf(LockTagType::kTransaction, xid);
    const LockOutcome outcome = LockForRow(tag, HeavyMode::kShare, may_wait);
    if (!IsHeld(outcome)) return outcome;
    locks_.Release(tag, HeavyMode::kShare);
    if (!IsInProgress(xid)) return outcome;
    // A top-level one leaves the ProcArray before it releases its lock.
    if (const Xid top = TopmostOf(xid); std::exchange(xid, top) == top) {
      P::Fail("a transaction outlived the lock on its XID");
    }
  }
}

template <Platform P>
Lsn Backend<P>::Log(RecordType type,
                    std::initializer_list<WalPageChange> pages) {
  has_logged_ = true;
  return LogRecord(wal_, type, xid(), pages);
}

template <Platform P>
Lsn Backend<P>::LogMessage(size_t bytes) {
  if (bytes + kMessageRecord.fixed_bytes <= kPageSize)
    return Log(With(kMessageRecord, bytes));
  has_logged_ = true;
  const std::vector<std::byte> message(std::min(bytes, kMaxWalRecordBytes));
  return wal_.Insert({kMessageRecord.kind, xid(), message}).value();
}

template class Backend<ThisPlatform>;

}  // namespace lwsim::internal
