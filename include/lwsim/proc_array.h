#ifndef LWSIM_PROC_ARRAY_H_
#define LWSIM_PROC_ARRAY_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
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
struct ProcArrayParts;
}  // namespace internal

// Which other transactions were running at one moment.
struct Snapshot {
  // True also of every XID that had not been assigned yet.
  bool IsRunning(Xid xid) const {
    if (XidPrecedes(xid, xmin)) return false;
    if (!XidPrecedes(xid, xmax)) return true;
    return std::find(running.begin(), running.end(), xid) != running.end() ||
           std::find(subxids.begin(), subxids.end(), xid) != subxids.end();
  }

  Xid xmin = kInvalidXid;    // All older XIDs had ended.
  Xid xmax = kInvalidXid;    // This and all later XIDs had not.
  std::vector<Xid> running;  // Those in between, without the taker's own.
  // All older XIDs had ended for every snapshot that anyone held. In the dense
  // layout it may lag far behind: ask Backend::IsRemovable.
  Xid global_xmin = kInvalidXid;
  // How many transactions with an XID had ended.
  uint64_t completions = 0;

  // For the library's own use. The running subtransactions, unless some backend
  // has more than it can show.
  std::vector<Xid> subxids = {};
  bool subxids_overflowed = false;
};

// Where a snapshot finds each backend's XID.
enum class ProcArrayLayout : uint8_t {
  kPgproc,  // 2011: in its PGPROC, of 740 bytes.
  kPgxact,  // 9.2: in an array of 12-byte records, with its xmin.
  kDense,   // 14: in a gapless array of XIDs. Snapshots do not read xmins.
};

struct ProcArrayOptions {
  int max_backends = 100;  // Up to 16,384.
  Xid first_xid = kFirstNormalXid;
  LockDesign lock = {};      // ProcArrayLock.
  LockDesign xid_lock = {};  // XidGenLock.
  LockStats* stats = nullptr;
  // Called under XidGenLock with each XID before it is given out. The server
  // extends CLOG here.
  std::function<void(Xid)> before_assign = {};

  ProcArrayLayout layout = ProcArrayLayout::kPgproc;
  // 9.6: endings that find ProcArrayLock taken leave it to one of them to end
  // them all. `lock` must have try_lock.
  bool group_clear = false;
  // 14: a snapshot skips the scan, though not the lock, if no transaction has
  // ended since the backend's last.
  bool snapshot_reuse = false;
  // 2022: IsInProgress remembers the last XID that it found ended.
  bool remember_ended = false;
};

// XID assignment and the array of running transactions, by default as in July
// 2011.
//
// The rule: if a snapshot sees T as ended, it sees as ended all that T's own
// snapshots did. Thread-safe; each Backend is for one thread at a time, and
// must not outlive the array.
template <Platform P>
class ProcArray {
  struct State;
  using Borrowed = internal::Borrowed<P, State>;

 public:
  // One connection. Destroying it ends its transaction and disconnects.
  class Backend {
   public:
    Backend(Backend&& other) noexcept;
    Backend& operator=(Backend&& other) noexcept;
    ~Backend();

    // The transaction's XID, assigned now if it has none. Fails, as the server
    // does, a million XIDs short of wrapping past the oldest unfrozen one.
    absl::StatusOr<Xid> AssignXid();
    Xid xid() const { return xid_; }

    // The result is overwritten by this backend's next snapshot. The first one
    // holds back global_xmin until ReleaseSnapshots or EndTransaction.
    const Snapshot& TakeSnapshot();
    void ReleaseSnapshots();

    // Takes no lock for its own XID, or one older than its last snapshot.
    bool IsInProgress(Xid xid);

    // Whether `xid` is older than every snapshot's horizon, so that a row which
    // it deleted can go. It may err towards false, and does before the first
    // snapshot. Only the dense layout may take a lock, shared.
    bool IsRemovable(Xid xid);

    // For commit and abort alike. Takes no lock if there is no XID.
    void EndTransaction();

   private:
    friend ProcArray;
    friend internal::Backend<P>;
    Backend(const Borrowed& state, int proc, Snapshot snapshot);

    // Subtransactions, which need a server's pg_subtrans as well. The first
    // requires an XID, and the second is for those that have aborted.
    absl::StatusOr<Xid> AssignSubxid();
    void RemoveSubxids(std::span<const Xid> latest);
    bool IsInProgress(Xid xid, std::vector<Xid>* overflowed);
    auto TakeEnding();

    // What spares it a look at the array.
    struct Memory {
      Xid last_ended = kInvalidXid;
      // The snapshot's xmin when the dense layout last computed a horizon.
      Xid xmin_at_horizon = kInvalidXid;
      Xid latest_subxid = kInvalidXid;
      uint32_t subxids = 0;  // Those that have not aborted.
      uint8_t cached_subxids = 0;
    };

    Borrowed state_;
    int proc_;
    Xid xid_ = kInvalidXid;
    bool has_xmin_ = false;
    Snapshot snapshot_;
    Memory memory_;
  };

  static absl::StatusOr<std::unique_ptr<ProcArray>> Create(
      const ProcArrayOptions& options = {});
  ~ProcArray();

  // Fails if max_backends are connected.
  absl::StatusOr<Backend> Connect();

  // No transaction or snapshot, now or later, sees an older XID as running.
  Xid OldestXmin();

  // The XID that will be assigned next.
  Xid NextXid();

  // Declares that nothing older than `xid` is in use any more, as vacuum does.
  // Until then first_xid is the oldest.
  void SetOldestUnfrozenXid(Xid xid);

 private:
  friend internal::Server<P>;

  explicit ProcArray(const internal::ProcArrayParts& parts);

  const internal::Owned<P, State> state_;
};

}  // namespace lwsim

#endif  // LWSIM_PROC_ARRAY_H_
