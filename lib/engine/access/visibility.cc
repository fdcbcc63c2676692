#include "engine/access/visibility.h"

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
bool Visibility<P>::MayHint(Lsn commit_lsn) {
  const Settings& settings = backend_.settings();
  // A crash empties an unlogged table, and no page is written before its LSN
  // is flushed.
  if (!logged_ && settings.unlogged_hints) return true;
  return backend_.IsFlushed(commit_lsn) ||
         (settings.page_lsn_hints && page_.header().lsn.get() >= commit_lsn);
}

template <Platform P>
bool Visibility<P>::IsRunning(Xid xid, Witness witness) {
  return witness == Witness::kSnapshot ? backend_.snapshot().IsRunning(xid)
                                       : backend_.IsInProgress(xid);
}

// An abort gets no hint: it ends the run, so nobody would profit.
template <Platform P>
Fate Visibility<P>::LookUpAndHint(Xid xid, LineNumber number, Hint hint) {
  const ClogEntry entry = backend_.LookUp(xid);
  if (entry.status != XidStatus::kCommitted) return Fate::kNone;
  if (MayHint(entry.commit_lsn)) {
    Line line = page_.line(number).get();
    line.xmin_committed |= hint == Hint::kXmin;
    line.xmax_committed |= hint == Hint::kXmax;
    page_.line(number).set(line);
    buffer_.MarkHinted();
    ++backend_.activity().hints_set;
  } else {
    ++backend_.activity().hints_refused;
  }
  return Fate::kCommitted;
}

template <Platform P>
Fate Visibility<P>::Inserter(LineNumber number, Witness witness) {
  const Line line = page_.line(number).get();
  if (line.xmin_committed) return Fate::kCommitted;
  const Xid xmin = page_.version(line).xmin.get();
  if (xmin == backend_.xid()) return Fate::kOurs;
  if (IsRunning(xmin, witness)) return Fate::kRunning;
  return LookUpAndHint(xmin, number, Hint::kXmin);
}

template <Platform P>
Fate Visibility<P>::Replacer(LineNumber number, Witness witness) {
  const Line line = page_.line(number).get();
  if (line.xmax_committed) return Fate::kCommitted;
  const Xid xmax = page_.version(line).xmax.get();
  if (xmax == kInvalidXid) return Fate::kNone;
  if (xmax == backend_.xid()) return Fate::kOurs;
  if (IsRunning(xmax, witness)) return Fate::kRunning;
  return EndedReplacer(number);
}

template <Platform P>
Fate Visibility<P>::EndedReplacer(LineNumber number) {
  const Line line = page_.line(number).get();
  if (line.xmax_committed) return Fate::kCommitted;
  if (line.only_locked) return Fate::kNone;
  return LookUpAndHint(page_.version(line).xmax.get(), number, Hint::kXmax);
}

template <Platform P>
bool Visibility<P>::IsVisible(LineNumber number) {
  const Line line = page_.line(number).get();
  const auto& version = page_.version(line);
  const Snapshot& snapshot = backend_.snapshot();
  const Witness witness = backend_.settings().visibility_by_snapshot
                              ? Witness::kSnapshot
                              : Witness::kProcArray;
  const Fate inserter = Inserter(number, witness);
  if (inserter != Fate::kOurs && (inserter != Fate::kCommitted ||
                                  snapshot.IsRunning(version.xmin.get()))) {
    return false;
  }
  if (line.only_locked) return true;
  const Fate replacer = Replacer(number, witness);
  if (replacer == Fate::kCommitted) {
    return snapshot.IsRunning(version.xmax.get());
  }
  return replacer != Fate::kOurs;
}

template <Platform P>
bool Visibility<P>::IsVisibleDirty(LineNumber number) {
  const Fate inserter = Inserter(number);
  if (inserter == Fate::kNone) return false;
  if (inserter == Fate::kRunning) return true;
  const Fate replacer = Replacer(number);
  return replacer == Fate::kNone || replacer == Fate::kRunning ||
         page_.line(number).get().only_locked;
}

template <Platform P>
Liveness Visibility<P>::LivenessOf(LineNumber number) {
  const Fate inserter = Inserter(number);
  if (inserter == Fate::kNone) return Liveness::kDead;
  const Line line = page_.line(number).get();
  const Xid xmax = page_.version(line).xmax.get();
  if (xmax == kInvalidXid || line.only_locked) return Liveness::kLive;
  if (inserter != Fate::kCommitted) return Liveness::kBeingReplaced;
  const Fate replacer = Replacer(number);
  if (replacer == Fate::kNone) return Liveness::kLive;
  if (replacer != Fate::kCommitted) return Liveness::kBeingReplaced;
  return backend_.IsRemovable(xmax) ? Liveness::kDead : Liveness::kRecentlyDead;
}

// In 2011 this asks CLOG all over again.
template <Platform P>
bool Visibility<P>::IsDeadToAll(LineNumber number) {
  if (!backend_.settings().chain_walk_by_hints)
    return LivenessOf(number) == Liveness::kDead;
  const Line line = page_.line(number).get();
  return line.xmin_committed && line.xmax_committed && !line.only_locked &&
         backend_.IsRemovable(page_.version(line).xmax.get());
}

template class Visibility<ThisPlatform>;

}  // namespace lwsim::internal
