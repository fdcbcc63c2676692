// Updating a row that others are updating too.
//
// A writer cannot sleep with the page locked, and once it lets go, a newcomer
// could take the row first, time and again. So it queues for a heavyweight
// lock on the version, waits for the owner's XID, and then looks afresh. If
// the owner committed, it follows the row to its newest version, locks that,
// and tries again.

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "engine/access/heap.h"
#include "engine/access/visibility.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
absl::StatusOr<typename Heap<P>::UpdateResult> Heap<P>::Update(
    Backend<P>& backend, Tid tid, Key key, Balance delta, Block& target) {
  if (backend.settings().refetch_for_update) {
    // The scan's row has only the key, and the new one needs every column.
    const Buffer<P> buffer = relation_.Read(backend, tid.block);
    const Hold hold(buffer.content(), kShared);
  }
  LWSIM_RETURN_IF_ERROR(backend.AssignXid());
  for (;;) {
    std::optional<Successor> successor;
    {
      const Buffer<P> buffer = relation_.Read(backend, tid.block);
      // Read before the page is locked, since it may take I/O.
      std::optional<Buffer<P>> map;
      if (PageAt(tid.block).header().all_visible.get()) {
        map = relation_.ReadVisibilityMap(backend, tid.block);
      }
      const Hold hold(buffer.content(), kExclusive);
      successor = Claim(backend, buffer, tid);
      if (!successor) {
        backend.HoldBackMultiXacts();
        ClearAllVisible(backend, tid.block, map);
        return Replace(backend, buffer, tid, key, delta, target);
      }
    }
    LWSIM_ASSIGN_OR_RETURN(const Tid newest, LockNewest(backend, *successor));
    tid = newest;
  }
}

template <Platform P>
typename Heap<P>::Successor Heap<P>::SuccessorOf(Tid tid) const {
  const HeapPage<P> page = PageAt(tid.block);
  const auto& version = page.version(page.line(tid.line).get());
  return {shape_.layout.Unpack(version.next.get()), version.xmax.get()};
}

template <Platform P>
std::optional<typename Heap<P>::Successor> Heap<P>::Claim(
    Backend<P>& backend, const Buffer<P>& buffer, Tid tid) {
  Visibility<P> visibility(backend, buffer, PageAt(tid.block), shape_.logged);
  const auto examine = [&] {
    return visibility.Inserter(tid.line) == Fate::kCommitted
               ? visibility.Replacer(tid.line)
               : Fate::kOurs;
  };
  Fate replacer = examine();
  const bool must_wait = replacer == Fate::kRunning;
  for (bool first = true; replacer == Fate::kRunning; first = false) {
    const Xid owner = SuccessorOf(tid).xmin;
    buffer.content().Unlock(kExclusive);
    if (first) {
      ++backend.activity().row_waits;
      backend.WaitForRowLock(LockPurpose::kTuple, uint64_t{shape_.id} << 32 |
                                                      shape_.layout.Pack(tid));
    }
    backend.WaitForEndOf(owner);
    buffer.content().Lock(kExclusive);
    replacer = SuccessorOf(tid).xmin == owner
                   ? visibility.EndedReplacer(tid.line)
                   : examine();
  }
  if (must_wait) backend.locks().Release(LockPurpose::kTuple);
  if (replacer != Fate::kCommitted) return std::nullopt;
  return SuccessorOf(tid);
}

// Our snapshot keeps every version from `next` on from being pruned.
template <Platform P>
absl::StatusOr<Tid> Heap<P>::LockNewest(Backend<P>& backend, Successor next) {
  for (;;) {
    const Tid tid = next.tid;
    const HeapPage<P> page = PageAt(tid.block);
    const Buffer<P> buffer = relation_.Read(backend, tid.block);
    Xid owner = kInvalidXid;
    {
      const Hold hold(buffer.content(), kShared);
      const Line line = page.line(tid.line).get();
      if (line.state != Line::kVersion ||
          page.version(line).xmin.get() != next.xmin) {
        return absl::InternalError(absl::StrCat(
            "a row of ", std::string(shape_.name), " was lost in an update"));
      }
      Visibility<P> visibility(backend, buffer, page, shape_.logged);
      visibility.Inserter(tid.line);
      const Fate replacer = visibility.Replacer(tid.line);
      if (replacer == Fate::kCommitted) {
        next = SuccessorOf(tid);
        continue;
      }
      if (replacer == Fate::kRunning) owner = SuccessorOf(tid).xmin;
    }
    if (owner != kInvalidXid) {
      backend.WaitForEndOf(owner);
      continue;
    }

    const Buffer<P> again = relation_.Read(backend, tid.block);
    const Hold hold(again.content(), kExclusive);
    if (const std::optional<Successor> later = Claim(backend, again, tid)) {
      next = *later;
      continue;
    }
    Line line = page.line(tid.line).get();
    line.only_locked = true;
    line.hot_updated = false;
    page.line(tid.line).set(line);
    page.version(line).xmax.set(backend.xid());
    LogChange(backend, again, tid.block, kRowLockRecord, 0);
    return tid;
  }
}

template <Platform P>
absl::StatusOr<typename Heap<P>::UpdateResult> Heap<P>::Replace(
    Backend<P>& backend, const Buffer<P>& buffer, Tid tid, Key key,
    Balance delta, Block& target) {
  const HeapPage<P> page = PageAt(tid.block);
  const Xid xid = backend.xid();
  const bool stays = page.HasRoom();
  const bool is_hot = stays && backend.settings().hot;
  Line line = page.line(tid.line).get();
  line.only_locked = false;
  line.hot_updated = is_hot;
  page.line(tid.line).set(line);
  auto& old = page.version(line);
  // From here on the row is ours, even with the page unlocked.
  old.xmax.set(xid);
  auto& oldest_deleter = page.header().oldest_deleter;
  if (const Xid oldest = oldest_deleter.get();
      oldest == kInvalidXid || XidPrecedes(xid, oldest)) {
    oldest_deleter.set(xid);
  }
  const Balance balance = old.balance.get() + delta;
  const size_t row_bytes = shape_.layout.logged_row_bytes;

  if (stays) {
    const Tid added = {tid.block,
                       page.Add({.heap_only = is_hot}, xid, key, balance)};
    old.next.set(shape_.layout.Pack(added));
    LogChange(backend, buffer, tid.block, kUpdateRecord, row_bytes);
    if (is_hot) ++backend.activity().hot_updates;
    return UpdateResult{added, !is_hot};
  }

  // Or the page could reach disk, while it is unlocked, with an unlogged xmax.
  if (backend.settings().log_lock_before_move)
    LogChange(backend, buffer, tid.block, kRowLockRecord, 0);
  buffer.content().Unlock(kExclusive);
  const typename Relation<P>::Companion companion = {tid.block, buffer};
  const auto place =
      relation_.FindRoom(backend, pages_, target, &companion, [&](Block block) {
        return block != tid.block && PageAt(block).HasRoom();
      });
  if (!place.ok()) {
    buffer.content().Lock(kExclusive);
    return place.status();
  }
  const HeapPage<P> other = PageAt(place->block);
  std::optional<Buffer<P>> map;
  ClearAllVisible(backend, place->block, map);
  const Tid added = {place->block, other.Add({}, xid, key, balance)};
  old.next.set(shape_.layout.Pack(added));
  page.header().full.set(true);
  Lsn lsn = 0;
  if (shape_.logged) {
    lsn = backend.Log(
        kUpdateRecord,
        {PageChange(page.header().lsn.get(), page.UsedBytes(), 0),
         PageChange(place->is_new ? kNewPageLsn : other.header().lsn.get(),
                    other.UsedBytes(), row_bytes)});
    page.header().lsn.set(lsn);
    other.header().lsn.set(lsn);
  }
  buffer.MarkDirty(lsn);
  place->buffer.MarkDirty(lsn);
  place->buffer.content().Unlock(kExclusive);
  ++backend.activity().moved_updates;
  return UpdateResult{added, true};
}

template <Platform P>
void Heap<P>::ClearAllVisible(Backend<P>& backend, Block block,
                              std::optional<Buffer<P>>& map) {
  auto& all_visible = PageAt(block).header().all_visible;
  if (!all_visible.get()) return;
  all_visible.set(false);
  if (!map) map = relation_.ReadVisibilityMap(backend, block);
  const Hold hold(map->content(), kExclusive);
  map->MarkDirty(0);
}

template absl::StatusOr<Heap<ThisPlatform>::UpdateResult>
Heap<ThisPlatform>::Update(Backend<ThisPlatform>&, Tid, Key, Balance, Block&);

}  // namespace lwsim::internal
