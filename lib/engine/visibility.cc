#include "engine/visibility.h"

#include "platform/instantiate.h"

namespace lwsim::internal {

// An abort gets no hint: it ends the run, so nobody would profit.
template <Platform P>
Fate Visibility<P>::LookUpAndHint(Xid xid, LineNumber number, Hint hint) {
  const ClogEntry entry = backend_.LookUp(xid);
  if (entry.status != XidStatus::kCommitted) return Fate::kNone;
  if (backend_.IsFlushed(entry.commit_lsn)) {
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
Fate Visibility<P>::Inserter(LineNumber number) {
  const Line line = page_.line(number).get();
  if (line.xmin_committed) return Fate::kCommitted;
  const Xid xmin = page_.version(line).xmin.get();
  if (xmin == backend_.xid()) return Fate::kOurs;
  if (backend_.IsInProgress(xmin)) return Fate::kRunning;
  return LookUpAndHint(xmin, number, Hint::kXmin);
}

template <Platform P>
Fate Visibility<P>::Replacer(LineNumber number) {
  const Line line = page_.line(number).get();
  if (line.xmax_committed) return Fate::kCommitted;
  const Xid xmax = page_.version(line).xmax.get();
  if (xmax == kInvalidXid) return Fate::kNone;
  if (xmax == backend_.xid()) return Fate::kOurs;
  if (backend_.IsInProgress(xmax)) return Fate::kRunning;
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
  const Fate inserter = Inserter(number);
  if (inserter != Fate::kOurs && (inserter != Fate::kCommitted ||
                                  snapshot.IsRunning(version.xmin.get()))) {
    return false;
  }
  if (line.only_locked) return true;
  const Fate replacer = Replacer(number);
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
  return XidPrecedes(xmax, backend_.snapshot().global_xmin)
             ? Liveness::kDead
             : Liveness::kRecentlyDead;
}

template class Visibility<ThisPlatform>;

}  // namespace lwsim::internal
