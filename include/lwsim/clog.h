#ifndef LWSIM_CLOG_H_
#define LWSIM_CLOG_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "lwsim/device.h"
#include "lwsim/internal/lifetime.h"
#include "lwsim/lock_design.h"
#include "lwsim/lock_stats.h"
#include "lwsim/platform.h"
#include "lwsim/xid.h"

namespace lwsim {
namespace internal {
template <Platform P>
struct Server;
template <Platform P>
class Backend;
template <Platform P>
struct SlruParts;
}  // namespace internal

enum class XidStatus : uint8_t {
  kInProgress = 0,
  kCommitted = 1,
  kAborted = 2
};

struct ClogEntry {
  XidStatus status = XidStatus::kInProgress;
  // With WAL flushed this far, the commit is durable. 32 neighbouring XIDs
  // share one value, so it may be later than the commit's own record.
  Lsn commit_lsn = 0;
};

template <Platform P>
struct ClogOptions {
  // Cached pages of 32,768 XIDs; 2 to 1,024, or if banked to 131,072.
  int slots = 8;
  LockDesign lock = {};     // CLogControlLock, or each bank's.
  LockDesign io_lock = {};  // One for each slot.
  LockStats* stats = nullptr;
  Device<P>* device = nullptr;  // Null: I/O takes no time.
  // Called before a page is written, with its latest commit_lsn. If it throws,
  // the call that led to it is finished first, and then throws the same.
  std::function<void(Lsn)> flush_wal = {};
  // Called under CLogControlLock when Extend has started a page.
  std::function<void()> log_new_page = {};

  // 11: callers of Backend::SetStatus that find the lock taken leave it to one
  // of them to set them all. `lock` must have try_lock.
  bool group_update = false;
  // 17: a lock and an LRU clock for every 16 slots, of which `slots` must be a
  // multiple. A page's number decides its bank.
  bool banked = false;
  // 9.2: a slot with I/O in progress is the victim only if all are so.
  bool skip_busy_victims = false;
  // 14: an eviction's write is not synced until the next checkpoint.
  bool defer_sync = false;
};

// The commit log, two bits for each XID, behind an SLRU cache, by default that
// of July 2011. Thread-safe; each Backend is for one thread at a time, and must
// not outlive the log.
template <Platform P>
class Clog {
  struct State;
  using Borrowed = internal::Borrowed<P, State>;

 public:
  // A connection, which remembers the last ended XID that it looked up.
  class Backend {
   public:
    // Takes no lock if IsCached(xid), or if the XID is not a normal one.
    ClogEntry Lookup(Xid xid);
    bool IsCached(Xid xid) const {
      return xid == cached_xid_ && xid != kInvalidXid;
    }

    // As Clog::SetStatus, but with group_update it may join a group.
    void SetStatus(Xid xid, XidStatus status, Lsn commit_lsn = 0);

   private:
    friend Clog;
    friend internal::Backend<P>;
    explicit Backend(const Borrowed& state) : state_(state) {}

    void SetTreeStatus(Xid xid, std::span<const Xid> subxids, XidStatus status,
                       Lsn commit_lsn, bool is_top_level);

    Borrowed state_;
    Xid cached_xid_ = kInvalidXid;
    ClogEntry cached_;
  };

  static absl::StatusOr<std::unique_ptr<Clog>> Create(
      const ClogOptions<P>& options = {});
  ~Clog();

  Backend Connect() { return Backend(state_); }

  // Call with each XID in order, before it is used: if it is the first of its
  // page, the page is zeroed. See ProcArrayOptions::before_assign.
  void Extend(Xid xid);

  // An asynchronous commit gives the end of its commit record as `commit_lsn`.
  void SetStatus(Xid xid, XidStatus status, Lsn commit_lsn = 0);

  // Writes and syncs every dirty page.
  void Checkpoint();

  // For a background process: writes the least recently used dirty page other
  // than the latest, as an eviction would; if banked, that of the first bank
  // which has one. False if there is none.
  bool CleanOldest();

 private:
  friend internal::Server<P>;

  explicit Clog(const internal::SlruParts<P>& parts);

  const internal::Owned<P, State> state_;
};

}  // namespace lwsim

#endif  // LWSIM_CLOG_H_
