// What a tuple is to one backend: heapam_visibility.c.
//
// These tests are where CLOG lookups come from. A tuple's hint saves the
// lookup, but a hint must not reach disk before the commit that it reports. So
// none is set until the commit record is flushed, and until then every visitor
// asks again.

#ifndef LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_
#define LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_

#include "engine/access/heap_page.h"
#include "engine/backend.h"

namespace lwsim::internal {

// What has become of a tuple's xmin or xmax. kInvalid if it aborted; for an
// xmax, also if there is none, or if it only locked the tuple and has ended.
enum class XactState : uint8_t { kInvalid, kOurs, kInProgress, kCommitted };

// HTSV_Result.
enum class Liveness : uint8_t {
  kLive,
  kDeleteInProgress,
  kRecentlyDead,  // Some snapshot may still see it.
  kDead,
};

// Requires the page's content lock, and an item that has a tuple.
template <Platform P>
class Visibility {
 public:
  // From 9.6, a snapshot's test asks only the snapshot who is running.
  enum class Witness : uint8_t { kProcArray, kSnapshot };

  Visibility(Backend<P>& backend, const Buffer<P>& buffer, HeapPage<P> page,
             bool logged)
      : backend_(backend), buffer_(buffer), page_(page), logged_(logged) {}

  XactState Xmin(OffsetNumber offset, ItemId item,
                 Witness witness = Witness::kProcArray) {
    if (item.xmin_committed) return XactState::kCommitted;
    if (item.xmin_invalid) return XactState::kInvalid;
    const Xid xmin = page_.tuple(item).xmin.get();
    if (backend_.IsOurs(xmin)) return XactState::kOurs;
    if (IsRunning(xmin, witness)) return XactState::kInProgress;
    return SetHintBits(xmin, offset, /*of_xmax=*/false);
  }

  // Of a MultiXact, it tells only of the updater.
  XactState Xmax(OffsetNumber offset, ItemId item,
                 Witness witness = Witness::kProcArray) {
    if (item.xmax_committed) return XactState::kCommitted;
    const Xid xmax = page_.tuple(item).xmax.get();
    if (xmax == kInvalidXid || item.xmax_invalid) return XactState::kInvalid;
    // HeapTupleGetUpdateXid, whose answer we have kept at hand.
    if (item.is_multi)
      backend_.multixacts().MembersOf(page_.tuple(item).cmin_or_multi.get());
    if (backend_.IsOurs(xmax)) return XactState::kOurs;
    return IsRunning(xmax, witness) ? XactState::kInProgress
                                    : EndedXmax(offset, item);
  }

  // UpdateXmaxHintBits: for one that is known to have ended.
  XactState EndedXmax(OffsetNumber offset, ItemId item) {
    if (item.xmax_committed) return XactState::kCommitted;
    if (item.lock_only) return XactState::kInvalid;
    return SetHintBits(page_.tuple(item).xmax.get(), offset, /*of_xmax=*/true);
  }

  // HeapTupleSatisfiesMVCC, for the backend's latest snapshot.
  bool SatisfiesMvcc(OffsetNumber offset, ItemId item) {
    const auto& tuple = page_.tuple(item);
    ++backend_.activity().tuples_seen;
    const bool by_snapshot = backend_.settings().visibility_by_snapshot;
    const Witness witness =
        by_snapshot ? Witness::kSnapshot : Witness::kProcArray;
    const XactState xmin = Xmin(offset, item, witness);
    if (xmin == XactState::kOurs) {
      if (item.is_multi
              ? item.short_cmin == (backend_.command() & ItemId::kShortCminMask)
              : tuple.cmin_or_multi.get() == backend_.command())
        return false;
    } else if (xmin != XactState::kCommitted ||
               ((item.xmin_committed || !by_snapshot) &&
                backend_.IsRunningInSnapshot(tuple.xmin.get()))) {
      return false;
    }
    if (item.lock_only) return true;
    const XactState xmax = Xmax(offset, item, witness);
    if (xmax != XactState::kCommitted) return xmax != XactState::kOurs;
    return (item.xmax_committed || !by_snapshot) &&
           backend_.IsRunningInSnapshot(tuple.xmax.get());
  }

  // HeapTupleSatisfiesDirty: to a reader who also sees the work of running
  // transactions. `undecided` gets the one, if any, that could change that.
  bool SatisfiesDirty(OffsetNumber offset, ItemId item, Xid& undecided) {
    const XactState xmin = Xmin(offset, item);
    if (xmin == XactState::kInvalid) return false;
    if (xmin == XactState::kInProgress)
      undecided = page_.tuple(item).xmin.get();
    if (xmin == XactState::kInProgress || item.lock_only) return true;
    const XactState xmax = Xmax(offset, item);
    if (xmax == XactState::kInProgress)
      undecided = page_.tuple(item).xmax.get();
    return xmax == XactState::kInvalid || xmax == XactState::kInProgress;
  }

  // HeapTupleSatisfiesVacuum.
  Liveness SatisfiesVacuum(OffsetNumber offset, ItemId item) {
    const XactState xmin = Xmin(offset, item);
    if (xmin == XactState::kInvalid) return Liveness::kDead;
    const Xid deleter = page_.tuple(item).xmax.get();
    if (deleter == kInvalidXid || item.lock_only) return Liveness::kLive;
    if (xmin != XactState::kCommitted) return Liveness::kDeleteInProgress;
    const XactState xmax = Xmax(offset, item);
    if (xmax == XactState::kInvalid) return Liveness::kLive;
    if (xmax != XactState::kCommitted) return Liveness::kDeleteInProgress;
    return backend_.IsRemovable(deleter) ? Liveness::kDead
                                         : Liveness::kRecentlyDead;
  }

  // HeapTupleIsSurelyDead, for a walk along a chain that has just found the
  // tuple invisible. In 2011 it asks CLOG all over again.
  bool IsSurelyDead(OffsetNumber offset) {
    const ItemId item = page_.item(offset).get();
    if (!backend_.settings().chain_walk_by_hints)
      return SatisfiesVacuum(offset, item) == Liveness::kDead;
    return item.xmin_invalid ||
           (item.xmin_committed && item.xmax_committed && !item.lock_only &&
            backend_.IsRemovable(page_.tuple(item).xmax.get()));
  }

 private:
  bool IsRunning(Xid xid, Witness witness) {
    return witness == Witness::kSnapshot ? backend_.IsRunningInSnapshot(xid)
                                         : backend_.IsInProgress(xid);
  }

  bool MayHintCommit(Lsn commit_lsn) {
    const Settings& settings = backend_.settings();
    // A crash empties an unlogged table, and no page is written before its LSN
    // is flushed.
    if (!logged_ && settings.unlogged_hints) return true;
    return backend_.IsFlushed(commit_lsn) ||
           (settings.page_lsn_hints && page_.header().lsn.get() >= commit_lsn);
  }

  // For an XID that has ended. An abort needs no flush: a crash is one too.
  XactState SetHintBits(Xid xid, OffsetNumber offset, bool of_xmax) {
    const ClogEntry entry = backend_.LookUp(xid);
    const bool committed = entry.status == XidStatus::kCommitted;
    if (!committed || MayHintCommit(entry.commit_lsn)) {
      ItemId item = page_.item(offset).get();
      item.xmin_committed |= committed && !of_xmax;
      item.xmin_invalid |= !committed && !of_xmax;
      item.xmax_committed |= committed && of_xmax;
      item.xmax_invalid |= !committed && of_xmax;
      page_.item(offset).set(item);
      buffer_.MarkHinted();
      ++backend_.activity().hints_set;
    } else {
      ++backend_.activity().hints_refused;
    }
    return committed ? XactState::kCommitted : XactState::kInvalid;
  }

  Backend<P>& backend_;
  const Buffer<P>& buffer_;
  const HeapPage<P> page_;
  const bool logged_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_
