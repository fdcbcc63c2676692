#include "engine/access/heap_writer.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

// It is read before the page is locked, since that may take I/O.
template <Platform P>
std::optional<Buffer<P>> HeapWriter<P>::PinMapIfAllVisible(Heap<P>& heap,
                                                           Block block) {
  if (!heap.Find(block).header().all_visible.get()) return std::nullopt;
  return heap.ReadVisibilityMap(backend_, block);
}

template <Platform P>
void HeapWriter<P>::ClearAllVisible(Heap<P>& heap, Block block,
                                    std::optional<Buffer<P>> map) {
  auto& all_visible = heap.Find(block).header().all_visible;
  if (!all_visible.get()) return;
  all_visible.set(false);
  if (!map) map = heap.ReadVisibilityMap(backend_, block);
  const Hold hold(map->content(), kExclusive);
  map->MarkDirty(0);
}

template <Platform P>
absl::StatusOr<typename HeapWriter<P>::Place> HeapWriter<P>::GetBufferForTuple(
    Heap<P>& heap, const Companion* companion) {
  Block& target = target_blocks_[heap.table().relation];
  if (target == kNoBlock) target = heap.free_space().Find(backend_);
  if (target == kNoBlock)
    target = heap.blocks().get() - 1;  // Still so if there is none.
  for (;;) {
    for (; target != kNoBlock;
         target = heap.free_space().FindInPlaceOf(backend_, target)) {
      const HeapPage<P> page = heap.ToChange(target);
      Buffer<P> buffer = heap.Read(backend_, target);
      // In block order, or two updates could deadlock.
      const bool before = companion != nullptr && companion->block < target;
      const bool after = companion != nullptr && companion->block > target;
      if (before) companion->buffer.content().Lock(kExclusive);
      buffer.content().Lock(kExclusive);
      if (after) companion->buffer.content().Lock(kExclusive);
      if ((companion == nullptr || before || after) &&
          page.HasRoom(heap.layout().reserved_bytes)) {
        return Place{target, std::move(buffer), false};
      }
      buffer.content().Unlock(kExclusive);
      if (before || after) companion->buffer.content().Unlock(kExclusive);
    }
    LWSIM_ASSIGN_OR_RETURN(std::optional<Place> place, Extend(heap, companion));
    if (place) return *std::move(place);
  }
}

// RelationAddBlocks. One who had to queue adds pages for those behind it.
template <Platform P>
absl::StatusOr<std::optional<typename HeapWriter<P>::Place>>
HeapWriter<P>::Extend(Heap<P>& heap, const Companion* companion) {
  const RelationId relation = heap.table().relation;
  const LockTag tag = TagOf(LockTagType::kExtension, relation);
  const RelationExtension way = backend_.settings().relation_extension;
  Block& target = target_blocks_[relation];
  Block extra = 0;
  if (backend_.locks().Acquire(tag, HeavyMode::kExclusive,
                               {backend_.depth()}) ==
          LockOutcome::kAcquiredAfterWait &&
      way != RelationExtension::kSingle) {
    if (way == RelationExtension::kBulk &&
        (target = heap.free_space().Find(backend_)) != kNoBlock) {
      backend_.locks().Release(tag, HeavyMode::kExclusive);
      return std::nullopt;
    }
    const auto waiters = static_cast<Block>(backend_.locks().CountWaiters(tag));
    extra = way == RelationExtension::kBulk
                ? std::min<Block>(20 * (waiters + 1), 512)
                : std::min<Block>(waiters, 63);
  }
  const Block first = heap.blocks().get();
  if (first + extra >= heap.layout().MaxBlocks()) {
    return absl::ResourceExhaustedError(absl::StrCat(
        heap.table().name, " has grown to its limit of ", first, " pages"));
  }
  for (Block block = first; block < first + extra; ++block) {
    backend_.ReadNew({relation, Fork::kMain, block});
    heap.blocks().set(block + 1);
    heap.free_space().Record(backend_, block, /*has_room=*/true);
  }
  target = first + extra;
  heap.ToChange(target);
  Buffer<P> buffer = backend_.ReadNew({relation, Fork::kMain, target});
  if (companion != nullptr) companion->buffer.content().Lock(kExclusive);
  buffer.content().Lock(kExclusive);
  heap.blocks().set(target + 1);
  backend_.locks().Release(tag, HeavyMode::kExclusive);
  return Place{target, std::move(buffer), true};
}

template <Platform P>
absl::StatusOr<Tid> HeapWriter<P>::Insert(Heap<P>& heap, const Datum* row,
                                          bool is_speculative) {
  LWSIM_RETURN_IF_ERROR(backend_.AssignXid());
  LWSIM_ASSIGN_OR_RETURN(const Place place, GetBufferForTuple(heap, nullptr));
  const Hold hold(place.buffer.content(), kExclusive, std::adopt_lock);
  const HeapPage<P> page = heap.Find(place.block);
  ClearAllVisible(heap, place.block);
  const OffsetNumber offset = page.Add({.is_speculative = is_speculative},
                                       backend_.xid(), backend_.command(), row);
  heap.LogChange(backend_, place.buffer, page, kInsertRecord,
                 heap.layout().logged_row_bytes, place.is_new);
  ++backend_.activity().inserts;
  return Tid{place.block, offset};
}

template <Platform P>
void HeapWriter<P>::EndSpeculation(Heap<P>& heap, Tid tid, bool is_kept) {
  const Buffer<P> buffer = heap.Read(backend_, tid.block);
  const Hold hold(buffer.content(), kExclusive);
  const HeapPage<P> page = heap.Find(tid.block);
  ItemId item = page.item(tid.offset).get();
  item.is_speculative = false;
  item.xmin_invalid = !is_kept;
  page.item(tid.offset).set(item);
  if (!is_kept) page.SetPrunable(backend_.xid());
  heap.LogChange(backend_, buffer, page,
                 is_kept ? kConfirmRecord : kDeleteRecord, 0);
}

template <Platform P>
absl::StatusOr<TupleOutcome> HeapWriter<P>::Delete(Heap<P>& heap, Tid tid) {
  LWSIM_RETURN_IF_ERROR(backend_.AssignXid());
  const HeapPage<P> page = heap.ToChange(tid.block);
  const Buffer<P> buffer = heap.Read(backend_, tid.block);
  std::optional<Buffer<P>> map = PinMapIfAllVisible(heap, tid.block);
  const Hold hold(buffer.content(), kExclusive);
  heap.PruneThePast(backend_, buffer, tid.block);
  LWSIM_ASSIGN_OR_RETURN(const TupleOutcome outcome,
                         locker_.Claim(heap, buffer, tid, RowLockMode::kUpdate,
                                       WaitPolicy::kWait));
  if (outcome.kind != TupleOutcome::kOk) return outcome;
  locker_.SetXmax(page, tid.offset, RowLockMode::kUpdate, /*is_update=*/true);
  ClearAllVisible(heap, tid.block, std::move(map));
  ItemId item = page.item(tid.offset).get();
  item.hot_updated = false;
  page.item(tid.offset).set(item);
  page.tuple(item).ctid.set(heap.layout().Pack(tid));
  page.SetPrunable(backend_.xid());
  heap.LogChange(backend_, buffer, page, kDeleteRecord, 0);
  ++backend_.activity().deletes;
  return outcome;
}

template <Platform P>
absl::StatusOr<typename HeapWriter<P>::Updated> HeapWriter<P>::Update(
    Heap<P>& heap, Tid tid, const Datum* row, Changed changed) {
  LWSIM_RETURN_IF_ERROR(backend_.AssignXid());
  const RowLockMode mode =
      changed.key ? RowLockMode::kUpdate : RowLockMode::kNoKeyUpdate;
  const HeapPage<P> page = heap.ToChange(tid.block);
  const Buffer<P> buffer = heap.Read(backend_, tid.block);
  std::optional<Buffer<P>> map = PinMapIfAllVisible(heap, tid.block);
  const Hold hold(buffer.content(), kExclusive);
  heap.PruneThePast(backend_, buffer, tid.block);
  LWSIM_ASSIGN_OR_RETURN(
      const TupleOutcome outcome,
      locker_.Claim(heap, buffer, tid, mode, WaitPolicy::kWait));
  if (outcome.kind != TupleOutcome::kOk) return Updated{outcome};
  // From here on the row is ours, even with the page unlocked.
  locker_.SetXmax(page, tid.offset, mode, /*is_update=*/true);
  ClearAllVisible(heap, tid.block, std::move(map));
  page.SetPrunable(backend_.xid());

  const bool stays = page.HasRoom();
  const bool is_hot = stays && !changed.indexed && backend_.settings().hot;
  ItemId item = page.item(tid.offset).get();
  item.hot_updated = is_hot;
  page.item(tid.offset).set(item);
  if (!stays) {
    LWSIM_ASSIGN_OR_RETURN(const Tid added,
                           MoveToAnotherPage(heap, buffer, tid, row));
    return Updated{{TupleOutcome::kOk, added}};
  }
  const Tid added = {tid.block, page.Add({.heap_only = is_hot}, backend_.xid(),
                                         backend_.command(), row)};
  page.tuple(item).ctid.set(heap.layout().Pack(added));
  locker_.CarryLockers(page, tid.offset, page, added.offset);
  heap.LogChange(backend_, buffer, page, kUpdateRecord,
                 heap.layout().logged_row_bytes);
  if (is_hot) ++backend_.activity().hot_updates;
  return Updated{{TupleOutcome::kOk, added}, is_hot};
}

// It drops the old page's lock meanwhile.
template <Platform P>
absl::StatusOr<Tid> HeapWriter<P>::MoveToAnotherPage(Heap<P>& heap,
                                                     const Buffer<P>& buffer,
                                                     Tid tid,
                                                     const Datum* row) {
  const HeapPage<P> page = heap.Find(tid.block);
  auto& ctid = page.tuple(page.item(tid.offset).get()).ctid;
  ctid.set(heap.layout().Pack(tid));  // There is no successor to follow yet.
  // Log the row lock first: once unlocked, the page may be written with this
  // xmax.
  if (backend_.settings().log_lock_before_move)
    heap.LogChange(backend_, buffer, page, kRowLockRecord, 0);
  Unlocked unlocked(buffer.content(), kExclusive);
  const Companion companion = {tid.block, buffer};
  LWSIM_ASSIGN_OR_RETURN(const Place place,
                         GetBufferForTuple(heap, &companion));
  unlocked.Dismiss();
  const Hold hold(place.buffer.content(), kExclusive, std::adopt_lock);
  const HeapPage<P> other = heap.Find(place.block);
  ClearAllVisible(heap, place.block);
  const Tid added = {place.block,
                     other.Add({}, backend_.xid(), backend_.command(), row)};
  ctid.set(heap.layout().Pack(added));
  locker_.CarryLockers(page, tid.offset, other, added.offset);
  page.header().full.set(true);
  Lsn lsn = 0;
  if (heap.table().is_logged) {
    lsn = backend_.Log(
        kUpdateRecord,
        {PageChange(page.header().lsn.get(), page.UsedBytes(), 0),
         PageChange(place.is_new ? kNewPageLsn : other.header().lsn.get(),
                    other.UsedBytes(), heap.layout().logged_row_bytes)});
    page.header().lsn.set(lsn);
    other.header().lsn.set(lsn);
  }
  buffer.MarkDirty(lsn);
  place.buffer.MarkDirty(lsn);
  ++backend_.activity().moved_updates;
  return added;
}

template class HeapWriter<ThisPlatform>;

}  // namespace lwsim::internal
