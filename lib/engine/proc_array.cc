// Suppose that a snapshot scanned the array with no lock. It reads that A is
// running. A then commits; B takes a snapshot, sees A's row, updates it and
// commits. The scan goes on, and reads that B has ended. The snapshot now shows
// B's update without the row that it updated. So:
//
//  1. A scan holds ProcArrayLock shared and an ending holds it exclusive: no
//     XID leaves the running set during a scan.
//  2. The same exclusive section advances xmax past the XID.
//  3. A new XID enters the array without ProcArrayLock, but before XidGenLock
//     is released. No later XID can end before that, so each XID below xmax is
//     either in the array or ended.
//  4. By 3, an entry may change during a scan: read each field once.

#include "lwsim/proc_array.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "locks/lock_array.h"
#include "platform/instantiate.h"
#include "platform/memory.h"
#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim {

using internal::Hold;
using internal::kExclusive;
using internal::kShared;

template <Platform P>
struct ProcArray<P>::State : internal::InPlatformMemory<P> {
  // PGPROC's size and the places of the fields that a snapshot reads, so that
  // a scan touches as many cache lines as the server's does.
  struct Proc {
    std::array<std::byte, 28> links_and_semaphore;
    internal::Racy<P, Xid> xid;
    internal::Racy<P, Xid> xmin;
    std::array<std::byte, 356> lock_waits;
    Plain<P, int> subxid_count;  // Always 0: pgbench has no subtransactions.
    std::array<std::byte, 348> subxids_and_fast_path;
  };

  explicit State(const ProcArrayOptions& options)
      : array_lock(internal::kProcArrayLock, options.lock, options.stats),
        xid_lock(internal::kXidGenLock, options.xid_lock, options.stats),
        before_assign(options.before_assign),
        procs(static_cast<size_t>(options.max_backends), "PGPROC"),
        members(procs.size(), "ProcArray"),
        next_xid(options.first_xid),
        stop_xid(StopXid(options.first_xid)),
        xmax(options.first_xid) {
    P::Label(&next_xid, internal::kCacheLine, "ShmemVariableCache");
    for (size_t i = 0; i < procs.size(); ++i) members[i].set(&procs[i]);
  }

  static Xid StopXid(Xid oldest) {
    constexpr Xid kMargin = 1'000'000;
    return std::max(oldest + (~Xid{0} >> 1) - kMargin, kFirstNormalXid);
  }

  // Requires ProcArrayLock.
  std::span<Plain<P, Proc*>> Connected() const {
    return {members.begin(), member_count.get()};
  }

  Proc& ProcAt(int index) const { return procs[static_cast<size_t>(index)]; }

  // Requires ProcArrayLock, exclusive.
  void End(Proc& proc, Xid xid) {
    proc.xid.set(kInvalidXid);
    proc.xmin.set(kInvalidXid);
    proc.subxid_count.set(0);
    if (!XidPrecedes(xid, xmax.get())) xmax.set(internal::NextXid(xid));
    completions.set(completions.get() + 1);
  }

  const internal::LockArray<P> array_lock;
  const internal::LockArray<P> xid_lock;
  const std::function<void(Xid)> before_assign;
  const internal::ObjectArray<P, Proc> procs;
  // The connected, unsorted, and then the free. Guarded by ProcArrayLock.
  const internal::ObjectArray<P, Plain<P, Proc*>> members;
  Plain<P, size_t> member_count;

  // One cache line under two locks, as in the server.
  alignas(internal::kCacheLine) Plain<P, Xid> next_xid;  // XidGenLock.
  Plain<P, Xid> stop_xid;                                // XidGenLock.
  Plain<P, Xid> xmax;              // latestCompletedXid + 1. ProcArrayLock.
  Plain<P, uint64_t> completions;  // ProcArrayLock.
};

template <Platform P>
absl::StatusOr<std::unique_ptr<ProcArray<P>>> ProcArray<P>::Create(
    const ProcArrayOptions& options) {
  LWSIM_RETURN_IF_ERROR(internal::CheckRange(
      "max_backends", options.max_backends, 1, internal::kMaxThreads));
  LWSIM_RETURN_IF_ERROR(internal::CheckRange("first_xid", options.first_xid,
                                             kFirstNormalXid, ~Xid{0}));
  return std::unique_ptr<ProcArray>(new ProcArray(options));
}

template <Platform P>
ProcArray<P>::ProcArray(const ProcArrayOptions& options)
    : state_(std::make_unique<State>(options)) {}

template <Platform P>
ProcArray<P>::~ProcArray() = default;

template <Platform P>
absl::StatusOr<typename ProcArray<P>::Backend> ProcArray<P>::Connect() {
  typename State::Proc* proc = nullptr;
  {
    const Hold hold(state_->array_lock[0], kExclusive);
    const size_t count = state_->member_count.get();
    if (count < state_->members.size()) {
      proc = state_->members[count].get();
      state_->member_count.set(count + 1);
    }
  }
  if (proc == nullptr) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "too many backends: max_backends is ", state_->procs.size()));
  }
  return Backend(state_.get(), static_cast<int>(proc - state_->procs.begin()));
}

template <Platform P>
Xid ProcArray<P>::OldestXmin() {
  const Hold hold(state_->array_lock[0], kShared);
  Xid oldest = state_->xmax.get();
  for (const auto& member : state_->Connected()) {
    const typename State::Proc* proc = member.get();
    for (const Xid xid : {proc->xid.get(), proc->xmin.get()}) {
      if (xid != kInvalidXid) oldest = internal::OlderXid(oldest, xid);
    }
  }
  return oldest;
}

template <Platform P>
Xid ProcArray<P>::NextXid() {
  const Hold hold(state_->xid_lock[0], kShared);
  return state_->next_xid.get();
}

template <Platform P>
void ProcArray<P>::SetOldestUnfrozenXid(Xid xid) {
  const Hold hold(state_->xid_lock[0], kExclusive);
  state_->stop_xid.set(State::StopXid(xid));
}

template <Platform P>
ProcArray<P>::Backend::Backend(State* state, int proc)
    : state_(state), proc_(proc) {
  snapshot_.running.reserve(state->procs.size());
}

template <Platform P>
ProcArray<P>::Backend::Backend(Backend&& other) noexcept
    : state_(std::exchange(other.state_, nullptr)),
      proc_(other.proc_),
      xid_(other.xid_),
      has_xmin_(other.has_xmin_),
      snapshot_(std::move(other.snapshot_)) {}

template <Platform P>
typename ProcArray<P>::Backend& ProcArray<P>::Backend::operator=(
    Backend&& other) noexcept {
  if (this != &other) {
    std::destroy_at(this);
    std::construct_at(this, std::move(other));
  }
  return *this;
}

template <Platform P>
ProcArray<P>::Backend::~Backend() {
  if (state_ == nullptr) return;
  typename State::Proc& proc = state_->ProcAt(proc_);
  const Hold hold(state_->array_lock[0], kExclusive);
  if (xid_ != kInvalidXid) state_->End(proc, xid_);
  proc.xmin.set(kInvalidXid);
  const auto connected = state_->Connected();
  for (auto& member : connected) {
    if (member.get() != &proc) continue;
    member.set(connected.back().get());
    connected.back().set(&proc);
    state_->member_count.set(connected.size() - 1);
    break;
  }
}

template <Platform P>
absl::StatusOr<Xid> ProcArray<P>::Backend::AssignXid() {
  if (xid_ != kInvalidXid) return xid_;
  const Hold hold(state_->xid_lock[0], kExclusive);
  const Xid xid = state_->next_xid.get();
  if (!XidPrecedes(xid, state_->stop_xid.get())) [[unlikely]] {
    return absl::ResourceExhaustedError(
        absl::StrCat("XID ", xid,
                     " is refused to avoid wraparound: it is nearly 2^31 past "
                     "the oldest unfrozen XID"));
  }
  if (state_->before_assign) state_->before_assign(xid);
  state_->next_xid.set(internal::NextXid(xid));
  state_->ProcAt(proc_).xid.set(xid);  // Step 3.
  xid_ = xid;
  return xid;
}

template <Platform P>
const Snapshot& ProcArray<P>::Backend::TakeSnapshot() {
  typename State::Proc& self = state_->ProcAt(proc_);
  snapshot_.running.clear();

  const Hold hold(state_->array_lock[0], kShared);
  snapshot_.completions = state_->completions.get();
  const Xid xmax = state_->xmax.get();
  Xid xmin = xmax;
  Xid global_xmin = xmax;
  for (const auto& member : state_->Connected()) {
    const typename State::Proc* proc = member.get();
    if (const Xid other_xmin = proc->xmin.get(); other_xmin != kInvalidXid) {
      global_xmin = internal::OlderXid(global_xmin, other_xmin);
    }
    if (const Xid xid = proc->xid.get(); xid != kInvalidXid) {
      if (!XidPrecedes(xid, xmax)) continue;
      if (proc != &self) snapshot_.running.push_back(xid);
      xmin = internal::OlderXid(xmin, xid);
    }
    // The server reads this even when it is 0, and it is on another line.
    if (proc != &self && proc->subxid_count.get() != 0) {
      P::Fail("ProcArray: an entry has subtransactions");
    }
  }
  // Set under the lock, or a horizon computed next could pass this snapshot.
  if (!std::exchange(has_xmin_, true)) self.xmin.set(xmin);
  snapshot_.xmin = xmin;
  snapshot_.xmax = xmax;
  snapshot_.global_xmin = internal::OlderXid(global_xmin, xmin);
  return snapshot_;
}

template <Platform P>
void ProcArray<P>::Backend::ReleaseSnapshots() {
  if (std::exchange(has_xmin_, false)) {
    state_->ProcAt(proc_).xmin.set(kInvalidXid);
  }
}

template <Platform P>
bool ProcArray<P>::Backend::IsInProgress(Xid xid) {
  if (xid < kFirstNormalXid || XidPrecedes(xid, snapshot_.xmin)) return false;
  if (xid == xid_) return true;
  const Hold hold(state_->array_lock[0], kShared);
  if (!XidPrecedes(xid, state_->xmax.get())) return true;
  for (const auto& member : state_->Connected()) {
    if (member.get()->xid.get() == xid) return true;
  }
  return false;
}

template <Platform P>
bool ProcArray<P>::Backend::IsRemovable(Xid xid) {
  return XidPrecedes(xid, snapshot_.global_xmin);
}

template <Platform P>
void ProcArray<P>::Backend::EndTransaction() {
  if (xid_ == kInvalidXid) return ReleaseSnapshots();
  const Hold hold(state_->array_lock[0], kExclusive);
  state_->End(state_->ProcAt(proc_), std::exchange(xid_, kInvalidXid));
  has_xmin_ = false;
}

template class ProcArray<internal::ThisPlatform>;

}  // namespace lwsim
