#include "engine/backend.h"

#include <utility>

#include "base/status_macros.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Backend<P>::Backend(Server<P>& server, int number)
    : server_(server),
      number_(static_cast<size_t>(number)),
      proc_(server.proc_array->Connect().value()),
      clog_(server.clog->Connect()),
      wal_(server.wal->Connect(number)),
      locks_(server.lock_manager, number_),
      buffers_(server.buffers, activity_) {}

template <Platform P>
void Backend<P>::Begin() {
  has_logged_ = false;
  holds_back_multixacts_ = false;
  locks_.LockVirtualXid(uint64_t{number_} << 32 | ++transactions_begun_);
  server_.invalidations.Poll(number_);
}

template <Platform P>
absl::Status Backend<P>::AssignXid() {
  if (xid() != kInvalidXid) return absl::OkStatus();
  LWSIM_RETURN_IF_ERROR(proc_.AssignXid().status());
  locks_.Acquire(LockPurpose::kOwnXid, xid());
  return absl::OkStatus();
}

template <Platform P>
void Backend<P>::HoldBackMultiXacts() {
  if (!settings().multixact_horizon ||
      std::exchange(holds_back_multixacts_, true))
    return;
  const Hold hold(server_.multixact_lock[0], kShared);
}

template <Platform P>
void Backend<P>::End(XidStatus outcome) {
  if (xid() != kInvalidXid) {
    Lsn unflushed_commit = 0;
    if (outcome == XidStatus::kAborted) {
      wal_.FlushLater(Log(kAbortRecord));
    } else if (settings().commit_record) {
      // A crash empties unlogged tables, so their commits never wait.
      const bool must_wait = settings().synchronous_commit && has_logged_;
      const Lsn end = Log(kCommitRecord);
      if (must_wait) {
        wal_.Flush(end);
      } else {
        wal_.FlushLater(end);
        unflushed_commit = end;
      }
    }
    clog_.SetStatus(xid(), outcome, unflushed_commit);
  }
  proc_.EndTransaction();
  locks_.ReleaseAll();
}

template <Platform P>
void Backend<P>::LockRelation(RelationId relation, RelationAccess access) {
  // The relation may have been altered before we had the lock.
  if (locks_.LockRelation(relation, access))
    server_.invalidations.Poll(number_);
}

template <Platform P>
void Backend<P>::WaitForRowLock(LockPurpose purpose, uint64_t object) {
  const std::chrono::nanoseconds start = P::Now();
  if (locks_.Acquire(purpose, object)) {
    activity_.row_wait_ns += static_cast<uint64_t>((P::Now() - start).count());
  }
}

template <Platform P>
void Backend<P>::WaitForEndOf(Xid xid) {
  WaitForRowLock(LockPurpose::kOtherXid, xid);
  locks_.Release(LockPurpose::kOtherXid);
  // The server asks in case it was a subtransaction. A top-level one leaves
  // the ProcArray before it releases its lock.
  if (IsInProgress(xid)) P::Fail("a transaction outlived the lock on its XID");
}

template <Platform P>
Lsn Backend<P>::Log(RecordType type,
                    std::initializer_list<WalPageChange> pages) {
  has_logged_ = true;
  return LogRecord(wal_, type, xid(), pages);
}

template class Backend<ThisPlatform>;

}  // namespace lwsim::internal
