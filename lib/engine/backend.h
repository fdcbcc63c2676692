#ifndef LWSIM_LIB_ENGINE_BACKEND_H_
#define LWSIM_LIB_ENGINE_BACKEND_H_

#include <cstdint>
#include <initializer_list>

#include "absl/status/status.h"
#include "engine/server.h"
#include "engine/storage/activity.h"
#include "engine/wal/wal_records.h"

namespace lwsim::internal {

// One connection to a Server, and its transaction. For one thread.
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

  // Gives the transaction an XID if it has none, and locks it.
  absl::Status AssignXid();
  // Before a row is updated: from 9.3 its lock could become a MultiXact.
  void HoldBackMultiXacts();
  Xid xid() const { return proc_.xid(); }

  const Snapshot& TakeSnapshot() {
    return *(snapshot_ = &proc_.TakeSnapshot());
  }
  void ReleaseSnapshots() { proc_.ReleaseSnapshots(); }
  // The latest. Requires that one has been taken.
  const Snapshot& snapshot() const { return *snapshot_; }

  // Ask this first: CLOG says "committed" a little before that may be seen.
  // Until 2022 the server trusted its CLOG cache here all the same.
  bool IsInProgress(Xid xid) {
    return (settings().remember_ended_xid || !clog_.IsCached(xid)) &&
           proc_.IsInProgress(xid);
  }
  bool IsRemovable(Xid xid) { return proc_.IsRemovable(xid); }
  ClogEntry LookUp(Xid xid) { return clog_.Lookup(xid); }
  bool IsFlushed(Lsn lsn) { return wal_.IsFlushed(lsn); }

  void LockRelation(RelationId relation, RelationAccess access);
  // For a row or a transaction; the time that it waits is a row wait.
  void WaitForRowLock(LockPurpose purpose, uint64_t object);
  void WaitForEndOf(Xid xid);
  typename LockManager<P>::Backend& locks() { return locks_; }

  Buffer<P> Read(PageId page) { return buffers_.Read(page); }
  Buffer<P> ReadNew(PageId page) { return buffers_.ReadNew(page); }
  Lsn Log(RecordType type, std::initializer_list<WalPageChange> pages = {});

  const Settings& settings() const { return settings_; }
  Activity& activity() { return activity_; }

 private:
  void End(XidStatus outcome);

  Server<P>& server_;
  const Settings& settings_ = server_.settings;
  const size_t number_;
  Activity activity_;
  typename ProcArray<P>::Backend proc_;
  typename Clog<P>::Backend clog_;
  typename WalBuffer<P>::Backend wal_;
  typename LockManager<P>::Backend locks_;
  typename BufferPool<P>::Backend buffers_;
  const Snapshot* snapshot_ = nullptr;
  uint32_t transactions_begun_ = 0;
  bool has_logged_ = false;
  bool holds_back_multixacts_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BACKEND_H_
