#include "engine/access/row_locker.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "engine/access/visibility.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

// Each mode conflicts with one more than the last: KEY SHARE only with UPDATE,
// and UPDATE with all four.
bool RowLocksConflict(RowLockMode a, RowLockMode b) {
  return static_cast<int>(a) + static_cast<int>(b) >= 3;
}

HeavyMode TupleLockFor(RowLockMode mode) {
  constexpr std::array kModes = {HeavyMode::kAccessShare, HeavyMode::kRowShare,
                                 HeavyMode::kExclusive,
                                 HeavyMode::kAccessExclusive};
  return kModes[static_cast<size_t>(mode)];
}

absl::StatusOr<TupleOutcome> AfterRefusal(LockOutcome outcome,
                                          WaitPolicy wait) {
  if (wait == WaitPolicy::kSkipLocked)
    return TupleOutcome{TupleOutcome::kWouldBlock};
  return StatusOf(outcome);
}

template <Platform P>
TupleOutcome SuccessorOf(const Heap<P>& heap, Tid tid) {
  const HeapPage<P> page = heap.Find(tid.block);
  const auto& tuple = page.tuple(page.item(tid.offset).get());
  const Tid next = heap.layout().Unpack(tuple.ctid.get());
  return {next == tid ? TupleOutcome::kDeleted : TupleOutcome::kUpdated, next,
          tuple.xmax.get()};
}

}  // namespace

// Before 9.3 there are only FOR SHARE and FOR UPDATE.
template <Platform P>
RowLockMode RowLocker<P>::AsTheServerHasIt(RowLockMode mode) const {
  if (backend_.settings().multixact_horizon) return mode;
  return mode <= RowLockMode::kShare ? RowLockMode::kShare
                                     : RowLockMode::kUpdate;
}

// HeapTupleSatisfiesUpdate.
template <Platform P>
TupleOutcome::Kind RowLocker<P>::Examine(Heap<P>& heap, const Buffer<P>& buffer,
                                         Tid tid, RowLockMode mode, Xid ended,
                                         Xid& blocker) {
  const HeapPage<P> page = heap.Find(tid.block);
  Visibility<P> visibility(backend_, buffer, page, heap.table().is_logged);
  const ItemId item = page.item(tid.offset).get();
  const Xid xmax = page.tuple(item).xmax.get();
  const bool has_ended = ended != kInvalidXid && xmax == ended;
  if (!has_ended) visibility.Xmin(tid.offset, item);
  holders_.clear();
  if (item.is_multi) {
    for (const MultiXactMember& member : backend_.multixacts().MembersOf(
             page.tuple(item).cmin_or_multi.get())) {
      if (member.xid != ended && backend_.IsInProgress(member.xid)) {
        holders_.push_back(member);
      } else if (member.is_update && visibility.EndedXmax(tid.offset, item) ==
                                         XactState::kCommitted) {
        return TupleOutcome::kUpdated;
      }
    }
  } else {
    const XactState state = has_ended ? visibility.EndedXmax(tid.offset, item)
                                      : visibility.Xmax(tid.offset, item);
    if (state == XactState::kCommitted) return TupleOutcome::kUpdated;
    // The server asks even of a mere locker, though the answer is of no use.
    if (state == XactState::kInvalid && item.lock_only && !has_ended)
      backend_.LookUp(xmax);
    if (state != XactState::kInvalid)
      holders_.push_back({xmax, item.mode(), !item.lock_only});
  }
  is_holder_ = false;
  for (const MultiXactMember& holder : holders_) {
    if (backend_.IsOurs(holder.xid)) {
      if (holder.is_update) return TupleOutcome::kSelfModified;
      is_holder_ = true;
    } else if (RowLocksConflict(holder.mode, mode)) {
      blocker = holder.xid;
    }
  }
  return TupleOutcome::kOk;
}

template <Platform P>
absl::StatusOr<TupleOutcome> RowLocker<P>::Claim(Heap<P>& heap,
                                                 const Buffer<P>& buffer,
                                                 Tid tid, RowLockMode mode,
                                                 WaitPolicy wait) {
  mode = AsTheServerHasIt(mode);
  const bool may_wait = wait == WaitPolicy::kWait;
  const LockTag tag =
      TagOf(LockTagType::kTuple,
            uint64_t{heap.table().relation} << 32 | heap.layout().Pack(tid));
  bool has_tuple_lock = false;
  LockOutcome outcome = LockOutcome::kAcquired;
  TupleOutcome::Kind kind = TupleOutcome::kOk;
  for (Xid ended = kInvalidXid; IsHeld(outcome);) {
    Xid blocker = kInvalidXid;
    kind = Examine(heap, buffer, tid, mode, ended, blocker);
    if (kind != TupleOutcome::kOk || blocker == kInvalidXid) break;
    const Unlocked unlocked(buffer.content(), kExclusive);
    if (may_wait && ended == kInvalidXid) ++backend_.activity().row_waits;
    // Those in that queue may be waiting for the lock that we already have.
    if (!has_tuple_lock && !is_holder_) {
      outcome = backend_.LockForRow(tag, TupleLockFor(mode), may_wait);
      has_tuple_lock = IsHeld(outcome);
    }
    if (IsHeld(outcome))
      outcome = backend_.WaitForEndOf(ended = blocker, may_wait);
  }
  if (has_tuple_lock) backend_.locks().Release(tag, TupleLockFor(mode));
  if (!IsHeld(outcome)) return AfterRefusal(outcome, wait);
  return kind == TupleOutcome::kUpdated ? SuccessorOf(heap, tid)
                                        : TupleOutcome{kind, tid};
}

template <Platform P>
bool RowLocker<P>::SetXmax(HeapPage<P> page, OffsetNumber offset,
                           RowLockMode mode, bool is_update) {
  mode = AsTheServerHasIt(mode);
  const Xid xid = backend_.xid();
  for (const MultiXactMember& holder : holders_) {
    if (!is_update && backend_.IsOurs(holder.xid) && holder.mode >= mode)
      return false;
    if (holder.xid == xid) mode = std::max(mode, holder.mode);
  }
  const bool has_modes = backend_.settings().multixact_horizon;
  // An outer level's lock stays, since this one may yet be rolled back. Before
  // 9.3 an update could share the xmax with nobody, and such a lock was lost.
  std::erase_if(holders_, [&](const MultiXactMember& holder) {
    return holder.xid == xid || (is_update && !has_modes);
  });
  if (has_modes || mode == RowLockMode::kShare)
    backend_.multixacts().SetOldestMember();
  holders_.push_back({xid, mode, is_update});
  Store(page, offset);
  return true;
}

template <Platform P>
void RowLocker<P>::Store(HeapPage<P> page, OffsetNumber offset) {
  ItemId item = page.item(offset).get();
  auto& tuple = page.tuple(item);
  const bool is_multi = holders_.size() > 1;
  if (is_multi) {
    if (!item.is_multi)
      item.short_cmin = tuple.cmin_or_multi.get() & ItemId::kShortCminMask;
    tuple.cmin_or_multi.set(backend_.multixacts().Create(holders_, [&] {
      backend_.Log(With(kMultiXactRecord, 8 * holders_.size()));
      ++backend_.activity().multixacts;
    }));
  } else if (item.is_multi) {
    tuple.cmin_or_multi.set(item.short_cmin);
  }
  const auto updater =
      std::find_if(holders_.begin(), holders_.end(),
                   [](const auto& one) { return one.is_update; });
  item.is_multi = is_multi;
  item.lock_only = updater == holders_.end();
  const MultiXactMember& named = item.lock_only ? holders_.front() : *updater;
  item.lock_mode = static_cast<uint32_t>(named.mode) & 3;
  item.hot_updated &= !item.lock_only;
  item.xmax_invalid = false;
  page.item(offset).set(item);
  tuple.xmax.set(named.xid);
}

template <Platform P>
void RowLocker<P>::CarryLockers(HeapPage<P> from, OffsetNumber old,
                                HeapPage<P> to, OffsetNumber added) {
  const ItemId item = from.item(old).get();
  if (!item.is_multi) return;
  const auto members =
      backend_.multixacts().MembersOf(from.tuple(item).cmin_or_multi.get());
  holders_.assign(members.begin(), members.end());
  std::erase_if(holders_, [&](const MultiXactMember& one) {
    return backend_.IsOurs(one.xid);
  });
  if (holders_.empty()) return;
  Store(to, added);
}

// The server lets go of the page before it compares modes with the holders, so
// it must then see that the xmax is the same, and ask again whether they run.
template <Platform P>
bool RowLocker<P>::MayJoinHolders(const Buffer<P>& buffer, HeapPage<P> page,
                                  OffsetNumber offset) {
  if (holders_.empty() || is_holder_) return true;
  const auto xmax = [&] {
    const ItemId item = page.item(offset).get();
    return std::tuple(page.tuple(item).xmax.get(),
                      page.tuple(item).cmin_or_multi.get(), item.is_multi,
                      item.lock_only, item.mode());
  };
  const auto before = xmax();
  { const Unlocked unlocked(buffer.content(), kExclusive); }
  if (xmax() != before) return false;
  const auto is_running = [&](const MultiXactMember& one) {
    return backend_.IsInProgress(one.xid);
  };
  return std::any_of(holders_.begin(), holders_.end(), is_running);
}

template <Platform P>
absl::StatusOr<TupleOutcome> RowLocker<P>::Lock(Heap<P>& heap, Tid tid,
                                                RowLockMode mode,
                                                WaitPolicy wait) {
  LWSIM_RETURN_IF_ERROR(backend_.AssignXid());
  const HeapPage<P> page = heap.ToChange(tid.block);
  TupleOutcome next;
  {
    const Buffer<P> buffer = heap.Read(backend_, tid.block);
    // From 9.6 the map also says that a page is frozen, which a lock undoes.
    std::optional<Buffer<P>> map;
    if (backend_.settings().log_lock_before_move &&
        page.header().all_visible.get())
      map = heap.ReadVisibilityMap(backend_, tid.block);
    const Hold hold(buffer.content(), kExclusive);
    TupleOutcome outcome;
    do {
      LWSIM_ASSIGN_OR_RETURN(outcome, Claim(heap, buffer, tid, mode, wait));
    } while (outcome.kind == TupleOutcome::kOk &&
             !MayJoinHolders(buffer, page, tid.offset));
    if (outcome.kind != TupleOutcome::kOk ||
        !SetXmax(page, tid.offset, mode, /*is_update=*/false))
      return outcome;
    if (map) const Hold frozen_bit(map->content(), kExclusive);
    heap.LogChange(backend_, buffer, page, kRowLockRecord, 0);
    if (page.item(tid.offset).get().lock_only) return outcome;
    next = SuccessorOf(heap, tid);
  }
  // heap_lock_updated_tuple: an update that leaves the key alone is under way,
  // and either tuple may turn out to be the row.
  if (next.kind == TupleOutcome::kUpdated) {
    const Buffer<P> buffer = heap.Read(backend_, next.tid.block);
    const HeapPage<P> other = heap.Find(next.tid.block);
    bool is_there = false;
    {
      const Hold hold(buffer.content(), kShared);
      const ItemId item = other.item(next.tid.offset).get();
      is_there = item.state == ItemId::kNormal &&
                 other.tuple(item).xmin.get() == next.xmin;
    }
    // Our pin keeps it there, even if its maker aborts.
    if (is_there) {
      LWSIM_ASSIGN_OR_RETURN(next, Lock(heap, next.tid, mode, wait));
      if (next.kind != TupleOutcome::kOk) return next;
    }
  }
  return TupleOutcome{TupleOutcome::kOk, tid};
}

// Our snapshot keeps every tuple from `next` on from being pruned.
template <Platform P>
absl::StatusOr<TupleOutcome> RowLocker<P>::FindNewest(Heap<P>& heap,
                                                      TupleOutcome next,
                                                      RowLockMode mode,
                                                      WaitPolicy wait) {
  while (next.kind == TupleOutcome::kUpdated) {
    const Tid tid = next.tid;
    const HeapPage<P> page = heap.Find(tid.block);
    const Buffer<P> buffer = heap.Read(backend_, tid.block);
    Xid updater = kInvalidXid;
    {
      const Hold hold(buffer.content(), kShared);
      const ItemId item = page.item(tid.offset).get();
      if (item.state != ItemId::kNormal ||
          page.tuple(item).xmin.get() != next.xmin) {
        return absl::InternalError(absl::StrCat("a row of ", heap.table().name,
                                                " was lost in an update"));
      }
      Visibility<P> visibility(backend_, buffer, page, heap.table().is_logged);
      visibility.Xmin(tid.offset, item);
      const XactState xmax = item.is_multi && item.lock_only
                                 ? XactState::kInvalid
                                 : visibility.Xmax(tid.offset, item);
      if (xmax == XactState::kCommitted) {
        next = SuccessorOf(heap, tid);
        continue;
      }
      if (xmax != XactState::kInProgress ||
          !RowLocksConflict(item.mode(), AsTheServerHasIt(mode))) {
        return TupleOutcome{TupleOutcome::kOk, tid};
      }
      updater = page.tuple(item).xmax.get();
    }
    const LockOutcome outcome =
        backend_.WaitForEndOf(updater, wait == WaitPolicy::kWait);
    if (!IsHeld(outcome)) return AfterRefusal(outcome, wait);
  }
  return next;
}

template <Platform P>
absl::StatusOr<TupleOutcome> RowLocker<P>::LockNewest(Heap<P>& heap,
                                                      TupleOutcome updated,
                                                      RowLockMode mode,
                                                      WaitPolicy wait) {
  while (updated.kind == TupleOutcome::kUpdated) {
    LWSIM_ASSIGN_OR_RETURN(updated, FindNewest(heap, updated, mode, wait));
    if (updated.kind != TupleOutcome::kOk) break;
    LWSIM_ASSIGN_OR_RETURN(updated, Lock(heap, updated.tid, mode, wait));
  }
  return updated;
}

template class RowLocker<ThisPlatform>;

}  // namespace lwsim::internal
