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
//  5. By 2 and 3, a new XID is never below xmax. So a scan would find the same
//     as the last one until something ends, and a snapshot can be reused.

#include "lwsim/proc_array.h"

#include <optional>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "engine/xact/group.h"
#include "engine/xact/proc_array_layouts.h"
#include "engine/xact/proc_array_parts.h"
#include "engine/xact/subxid_cache.h"
#include "locks/lock_array.h"
#include "platform/instantiate.h"
#include "platform/memory.h"

namespace lwsim {

using internal::Hold;
using internal::kExclusive;
using internal::kShared;

template <Platform P>
struct ProcArray<P>::State : internal::InPlatformMemory<P> {
  using Pgproc = internal::RecordLayout<P, internal::Pgproc<P>>;
  using Pgxact = internal::RecordLayout<P, internal::Pgxact<P>>;
  using Dense = internal::DenseLayout<P>;
  using Layout = std::variant<Pgproc, Pgxact, Dense>;

  struct Ending {
    int proc;
    Xid xid;             // The latest of its own and its subtransactions'.
    uint32_t count = 1;  // Of those that are still running.
    bool has_subxids = false;
  };
  using Subxids = internal::SubxidCache<P>;
  using Group = internal::Group<P, Ending>;

  explicit State(const internal::ProcArrayParts& parts)
      : array_lock(internal::kProcArrayLock, parts.locks),
        xid_lock(internal::kXidGenLock, parts.locks),
        before_assign(parts.before_assign),
        max_backends(static_cast<size_t>(parts.max_backends)),
        reuses_snapshots(parts.settings.snapshot_reuse),
        remembers_ended(parts.settings.remember_ended_xid),
        group(parts.settings.group_clear
                  ? std::make_unique<Group>(
                        array_lock, "ProcArray group",
                        internal::WaitEvent::kProcArrayGroupUpdate)
                  : nullptr),
        layout(MakeLayout(parts.settings.procarray_layout, max_backends)),
        subxids(max_backends, "PGPROC subxids"),
        next_xid(static_cast<Xid>(parts.settings.first_xid)),
        stop_xid(StopXid(static_cast<Xid>(parts.settings.first_xid))),
        oldest_xid(static_cast<Xid>(parts.settings.first_xid)),
        xmax(static_cast<Xid>(parts.settings.first_xid)) {
    P::Label(&next_xid, internal::kCacheLine, "ShmemVariableCache");
  }

  static Layout MakeLayout(ProcArrayLayout layout, size_t size) {
    if (layout == ProcArrayLayout::kPgproc) {
      return Layout(std::in_place_type<Pgproc>, size);
    }
    if (layout == ProcArrayLayout::kPgxact) {
      return Layout(std::in_place_type<Pgxact>, size);
    }
    return Layout(std::in_place_type<Dense>, size);
  }

  static Xid StopXid(Xid oldest) {
    constexpr Xid kMargin = 1'000'000;
    return std::max(oldest + (~Xid{0} >> 1) - kMargin, kFirstNormalXid);
  }

  bool is_dense() const { return std::holds_alternative<Dense>(layout); }

  // Unlike std::visit it cannot throw, so a destructor may call it.
  template <class Use>
  auto WithLayout(Use use) {
    if (auto* pgproc = std::get_if<Pgproc>(&layout)) return use(*pgproc);
    if (auto* pgxact = std::get_if<Pgxact>(&layout)) return use(*pgxact);
    return use(*std::get_if<Dense>(&layout));
  }

  // Calls change(layout) under the locks that joining and leaving need.
  template <class Change>
  auto ChangeMembers(Change change) {
    const Hold hold(array_lock[0], kExclusive);
    if (!is_dense()) return WithLayout(change);
    const Hold also(xid_lock[0], kExclusive);
    return WithLayout(change);
  }

  void SetXmin(int proc, Xid xmin) {
    WithLayout([&](auto& in) { in.xmin(static_cast<size_t>(proc)).set(xmin); });
  }

  // ProcArrayEndTransactionInternal. Requires ProcArrayLock, exclusive.
  void End(Ending ending) {
    WithLayout([&](auto& in) { in.Clear(static_cast<size_t>(ending.proc)); });
    if (ending.has_subxids) SetSubxidCount(ending.proc, 0);
    Complete(ending.xid, ending.count);
  }

  // MaintainLatestCompletedXid. Requires ProcArrayLock, exclusive.
  void Complete(Xid latest, size_t count) {
    if (!XidPrecedes(latest, xmax.get())) xmax.set(internal::NextXid(latest));
    completions.set(completions.get() + count);
  }

  void SetSubxidCount(int proc, uint8_t count) {
    WithLayout(
        [&](auto& in) { in.SetSubxidCount(static_cast<size_t>(proc), count); });
  }

  // Requires XidGenLock, exclusive.
  absl::StatusOr<Xid> TakeNextXid() {
    const Xid xid = next_xid.get();
    if (!XidPrecedes(xid, stop_xid.get())) [[unlikely]] {
      return absl::ResourceExhaustedError(
          absl::StrCat("XID ", xid,
                       " is refused to avoid wraparound: it is nearly 2^31 "
                       "past the oldest unfrozen XID"));
    }
    if (before_assign) before_assign(xid);
    next_xid.set(internal::NextXid(xid));
    return xid;
  }

  // The rest of GetSnapshotData's loop. Requires ProcArrayLock.
  void AddSubxids(size_t self, Snapshot& snapshot) {
    WithLayout([&](auto& in) {
      in.ForEachWithSubxids([&](size_t proc, Xid top, int count) {
        if (proc == self || top == kInvalidXid ||
            !XidPrecedes(top, snapshot.xmax))
          return;
        snapshot.subxids_overflowed |= (count & Subxids::kOverflowed) != 0;
        if (snapshot.subxids_overflowed) return;
        subxids[proc].ForEach(count, [&](Xid xid) {
          if (XidPrecedes(xid, snapshot.xmax)) snapshot.subxids.push_back(xid);
        });
      });
    });
  }

  // Requires ProcArrayLock. If it is not, `overflowed` gets the transactions
  // whose subtransaction it could still be.
  bool IsCachedSubxid(Xid xid, std::vector<Xid>* overflowed) {
    bool is_found = false;
    WithLayout([&](auto& in) {
      in.ForEachWithSubxids([&](size_t proc, Xid top, int count) {
        if (is_found || top == kInvalidXid || XidPrecedes(xid, top)) return;
        subxids[proc].ForEach(count, [&](Xid one) { is_found |= one == xid; });
        if (overflowed != nullptr && (count & Subxids::kOverflowed) != 0)
          overflowed->push_back(top);
      });
    });
    return is_found;
  }

  Xid Horizon() {
    const Hold hold(array_lock[0], kShared);
    return WithLayout([&](auto& in) { return in.Horizon(xmax.get()); });
  }

  // A dense scan computes no global_xmin, so the snapshot keeps its previous
  // one, unless wraparound may have overtaken that. `ended` is how many
  // transactions have ended since.
  void CarryOverHorizon(Snapshot& snapshot, uint64_t ended) const {
    const Xid oldest = internal::OlderXid(oldest_xid.get(), snapshot.xmin);
    if (snapshot.global_xmin == kInvalidXid || ended >= uint64_t{1} << 31 ||
        snapshot.global_xmin - oldest > snapshot.xmin - oldest) {
      snapshot.global_xmin = oldest;
    }
  }

  const internal::LockArray<P> array_lock;
  const internal::LockArray<P> xid_lock;
  const std::function<void(Xid)> before_assign;
  const size_t max_backends;
  const bool reuses_snapshots;
  const bool remembers_ended;
  const std::unique_ptr<Group> group;  // Null without group_clear.
  Layout layout;
  const internal::ObjectArray<P, Subxids> subxids;
  // It spares IsInProgress a second pass. XidGenLock orders it before any XID
  // that could be asked about.
  std::atomic<bool> has_had_subxids{false};

  // One cache line under two locks, as in the server.
  alignas(internal::kCacheLine) Plain<P, Xid> next_xid;  // XidGenLock.
  Plain<P, Xid> stop_xid;                                // XidGenLock.
  internal::Racy<P, Xid> oldest_xid;  // Unfrozen. An earlier value will do.
  Plain<P, Xid> xmax;                 // latestCompletedXid + 1. ProcArrayLock.
  Plain<P, uint64_t> completions;     // ProcArrayLock.
};

template <Platform P>
absl::StatusOr<std::unique_ptr<ProcArray<P>>> ProcArray<P>::Create(
    const ProcArrayOptions& options) {
  LWSIM_RETURN_IF_ERROR(internal::CheckRange(
      "max_backends", options.max_backends, 1, internal::kMaxThreads));
  LWSIM_RETURN_IF_ERROR(internal::CheckRange("first_xid", options.first_xid,
                                             kFirstNormalXid, ~Xid{0}));
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("layout", static_cast<int>(options.layout), 0,
                           static_cast<int>(ProcArrayLayout::kDense)));
  if (options.group_clear) {
    LWSIM_RETURN_IF_ERROR(internal::CheckCanGroup<P>(
        "group_clear", internal::kProcArrayLock, options.lock));
  }
  return internal::UnlessOutOfMemory(
      [&]() -> absl::StatusOr<std::unique_ptr<ProcArray>> {
        const internal::Settings settings = {
            .procarray_layout = options.layout,
            .group_clear = options.group_clear,
            .snapshot_reuse = options.snapshot_reuse,
            .remember_ended_xid = options.remember_ended,
            .first_xid = options.first_xid};
        internal::LockChoices locks;
        locks.Choose(internal::kProcArrayLock, options.lock)
            .Choose(internal::kXidGenLock, options.xid_lock)
            .CountIn(options.stats);
        return std::unique_ptr<ProcArray>(new ProcArray(
            {settings, locks, options.max_backends, options.before_assign}));
      });
}

template <Platform P>
ProcArray<P>::ProcArray(const internal::ProcArrayParts& parts)
    : state_("ProcArray", std::make_unique<State>(parts)) {}

template <Platform P>
ProcArray<P>::~ProcArray() = default;

// ProcArrayAdd.
template <Platform P>
absl::StatusOr<typename ProcArray<P>::Backend> ProcArray<P>::Connect() {
  Snapshot snapshot;  // Reserved in full, so that no scan allocates.
  LWSIM_RETURN_IF_ERROR(internal::UnlessOutOfMemory([&] {
    snapshot.running.reserve(state_->max_backends);
    return absl::OkStatus();
  }));
  const std::optional<size_t> proc =
      state_->ChangeMembers([](auto& layout) { return layout.Join(); });
  if (!proc) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "too many backends: max_backends is ", state_->max_backends));
  }
  return Backend(state_, static_cast<int>(*proc), std::move(snapshot));
}

// GetOldestXmin.
template <Platform P>
Xid ProcArray<P>::OldestXmin() {
  return state_->Horizon();
}

template <Platform P>
Xid ProcArray<P>::NextXid() {
  const Hold hold(state_->xid_lock[0], kShared);
  return state_->next_xid.get();
}

// SetTransactionIdLimit.
template <Platform P>
void ProcArray<P>::SetOldestUnfrozenXid(Xid xid) {
  const Hold hold(state_->xid_lock[0], kExclusive);
  state_->stop_xid.set(State::StopXid(xid));
  state_->oldest_xid.set(xid);
}

template <Platform P>
ProcArray<P>::Backend::Backend(const Borrowed& state, int proc,
                               Snapshot snapshot)
    : state_(state), proc_(proc), snapshot_(std::move(snapshot)) {}

template <Platform P>
ProcArray<P>::Backend::Backend(Backend&& other) noexcept
    : state_(std::exchange(other.state_, {})),
      proc_(other.proc_),
      xid_(other.xid_),
      has_xmin_(other.has_xmin_),
      snapshot_(std::move(other.snapshot_)),
      memory_(other.memory_) {}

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
auto ProcArray<P>::Backend::TakeEnding() {
  const Xid xid = std::exchange(xid_, kInvalidXid);
  const Xid latest = std::exchange(memory_.latest_subxid, kInvalidXid);
  memory_.cached_subxids = 0;
  return typename State::Ending{proc_, latest != kInvalidXid ? latest : xid,
                                1 + std::exchange(memory_.subxids, 0),
                                latest != kInvalidXid};
}

// ProcArrayRemove.
template <Platform P>
ProcArray<P>::Backend::~Backend() {
  if (!state_.NeedsCleanUp()) return;
  state_->ChangeMembers([this](auto& layout) {
    if (xid_ != kInvalidXid) state_->End(TakeEnding());
    state_->SetXmin(proc_, kInvalidXid);
    layout.Leave(static_cast<size_t>(proc_));
  });
}

// GetNewTransactionId.
template <Platform P>
absl::StatusOr<Xid> ProcArray<P>::Backend::AssignXid() {
  if (xid_ != kInvalidXid) return xid_;
  State& state = *state_;
  const Hold hold(state.xid_lock[0], kExclusive);
  LWSIM_ASSIGN_OR_RETURN(const Xid xid, state.TakeNextXid());
  state.WithLayout([&](auto& layout) {
    layout.Publish(static_cast<size_t>(proc_), xid);  // Step 3.
  });
  xid_ = xid;
  return xid;
}

template <Platform P>
absl::StatusOr<Xid> ProcArray<P>::Backend::AssignSubxid() {
  State& state = *state_;
  const Hold hold(state.xid_lock[0], kExclusive);
  LWSIM_ASSIGN_OR_RETURN(memory_.latest_subxid, state.TakeNextXid());
  state.has_had_subxids.store(true, std::memory_order_relaxed);
  ++memory_.subxids;
  memory_.cached_subxids = state.subxids[static_cast<size_t>(proc_)].Add(
      memory_.cached_subxids, memory_.latest_subxid);
  state.SetSubxidCount(proc_, memory_.cached_subxids);  // Step 3.
  return memory_.latest_subxid;
}

// XidCacheRemoveRunningXids.
template <Platform P>
void ProcArray<P>::Backend::RemoveSubxids(std::span<const Xid> latest) {
  State& state = *state_;
  const Hold hold(state.array_lock[0], kExclusive);
  memory_.subxids -= static_cast<uint32_t>(latest.size());
  memory_.cached_subxids = state.subxids[static_cast<size_t>(proc_)].RemoveFrom(
      memory_.cached_subxids, latest.front());
  state.SetSubxidCount(proc_, memory_.cached_subxids);
  state.Complete(latest.back(), latest.size());
}

// GetSnapshotData, and from 14 GetSnapshotDataReuse.
template <Platform P>
const Snapshot& ProcArray<P>::Backend::TakeSnapshot() {
  State& state = *state_;
  const Hold hold(state.array_lock[0], kShared);
  const uint64_t ended = state.completions.get() - snapshot_.completions;
  const bool is_first = snapshot_.xmax == kInvalidXid;
  if (!state.reuses_snapshots || ended != 0 || is_first) {  // Step 5.
    snapshot_.completions += ended;
    snapshot_.xmax = state.xmax.get();
    snapshot_.subxids.clear();
    snapshot_.subxids_overflowed = false;
    const auto self = static_cast<size_t>(proc_);
    if (state.WithLayout(
            [&](auto& layout) { return layout.Scan(self, snapshot_); }))
      state.AddSubxids(self, snapshot_);
    if (state.is_dense()) state.CarryOverHorizon(snapshot_, ended);
  }
  // Set under the lock, or a horizon computed next could pass this snapshot.
  if (!std::exchange(has_xmin_, true)) state.SetXmin(proc_, snapshot_.xmin);
  return snapshot_;
}

// SnapshotResetXmin.
template <Platform P>
void ProcArray<P>::Backend::ReleaseSnapshots() {
  if (std::exchange(has_xmin_, false)) state_->SetXmin(proc_, kInvalidXid);
}

// TransactionIdIsInProgress.
template <Platform P>
bool ProcArray<P>::Backend::IsInProgress(Xid xid) {
  return IsInProgress(xid, nullptr);
}

template <Platform P>
bool ProcArray<P>::Backend::IsInProgress(Xid xid,
                                         std::vector<Xid>* overflowed) {
  if (xid < kFirstNormalXid || XidPrecedes(xid, snapshot_.xmin)) return false;
  if (xid == memory_.last_ended) return false;
  if (xid == xid_) return true;
  const Hold hold(state_->array_lock[0], kShared);
  if (!XidPrecedes(xid, state_->xmax.get()) ||
      state_->WithLayout([xid](auto& in) { return in.IsRunning(xid); }) ||
      (state_->has_had_subxids.load(std::memory_order_relaxed) &&
       state_->IsCachedSubxid(xid, overflowed))) {
    return true;
  }
  if (state_->remembers_ended && (overflowed == nullptr || overflowed->empty()))
    memory_.last_ended = xid;
  return false;
}

// A test against RecentGlobalXmin, or from 14 GlobalVisTestIsRemovableXid.
template <Platform P>
bool ProcArray<P>::Backend::IsRemovable(Xid xid) {
  if (XidPrecedes(xid, snapshot_.global_xmin)) return true;
  // Between the two bounds, a fresh horizon may tell. But while our own xmin
  // stands still, the horizon is unlikely to have moved.
  if (!state_->is_dense() || !XidPrecedes(xid, snapshot_.xmin) ||
      memory_.xmin_at_horizon == snapshot_.xmin) {
    return false;
  }
  memory_.xmin_at_horizon = snapshot_.xmin;
  snapshot_.global_xmin = state_->Horizon();
  return XidPrecedes(xid, snapshot_.global_xmin);
}

// ProcArrayEndTransaction, and from 9.6 ProcArrayGroupClearXid.
template <Platform P>
void ProcArray<P>::Backend::EndTransaction() {
  if (xid_ == kInvalidXid) return ReleaseSnapshots();
  const typename State::Ending ending = TakeEnding();
  has_xmin_ = false;
  if (state_->group != nullptr) {
    return state_->group->Submit(ending,
                                 [this](auto one) { state_->End(one); });
  }
  const Hold hold(state_->array_lock[0], kExclusive);
  state_->End(ending);
}

template class ProcArray<internal::ThisPlatform>;

}  // namespace lwsim
