#include "engine/access/heap_pruner.h"

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
void HeapPruner<P>::PruneIfWorthwhile(Backend<P>& backend, Heap<P>& heap,
                                      const Buffer<P>& buffer, Block block) {
  const HeapPage<P> page = heap.Find(block);
  if (!page || !backend.settings().hot) return;
  const auto is_crowded = [&] {
    return page.header().full.get() ||
           page.FreeBytes() <
               std::max(heap.layout().reserved_bytes, kPageSize / 10);
  };
  const Xid prune_xid = page.header().prune_xid.get();
  if (prune_xid == kInvalidXid || !backend.IsRemovable(prune_xid) ||
      !is_crowded() || !buffer.TryLockForCleanup())
    return;
  const Hold hold(buffer.content(), kExclusive, std::adopt_lock);
  if (is_crowded()) Prune(backend, heap, buffer, page);
}

template <Platform P>
void HeapPruner<P>::Prune(Backend<P>& backend, Heap<P>& heap,
                          const Buffer<P>& buffer, HeapPage<P> page) {
  HeapPruner pruner(backend, heap, buffer, page);
  pruner.DecideAll();
  size_t bytes = 0;
  int64_t reclaimed = 0;  // A dead item is still vacuum's work.
  for (size_t i = 0; i < pruner.change_count_; ++i) {
    const auto [offset, item] = pruner.changes_[i];
    const bool had_tuple = page.item(offset).get().state == ItemId::kNormal;
    reclaimed += (had_tuple ? 1 : 0) - (item.state == ItemId::kDead ? 1 : 0);
    page.Replace(offset, item);
    bytes += sizeof(OffsetNumber) * (item.state == ItemId::kRedirect ? 2 : 1);
  }
  page.header().prune_xid.set(pruner.prune_xid_);
  page.header().full.set(false);
  if (bytes == 0) return;
  heap.LogChange(backend, buffer, page, kPruneRecord, bytes);
  heap.counts().dead.fetch_sub(reclaimed, std::memory_order_relaxed);
  ++backend.activity().prunes;
}

template <Platform P>
void HeapPruner<P>::DecideAll() {
  const OffsetNumber items = page_.header().items.get();
  for (OffsetNumber offset = 0; offset < items; ++offset) {
    if (settled_[offset]) continue;
    const ItemId item = page_.item(offset).get();
    if (item.state == ItemId::kNormal && item.heap_only) {
      // The end of a chain, or what an aborted update left outside any.
      if (IsRemovable(visibility_.SatisfiesVacuum(offset, item), offset) &&
          (!item.hot_updated || page_.item(offset).get().xmin_invalid)) {
        Decide(offset, {.state = ItemId::kUnused});
      }
    } else if (item.state == ItemId::kRedirect ||
               (item.state == ItemId::kNormal &&
                (!item.xmin_committed ||
                 page_.tuple(item).xmax.get() != kInvalidXid))) {
      PruneChain(offset, item);
    }
  }
}

// heap_prune_chain.
template <Platform P>
void HeapPruner<P>::PruneChain(OffsetNumber root, ItemId item) {
  std::array<OffsetNumber, kMaxHeapTuplesPerPage> chain;
  size_t length = 0;
  size_t dead_length = 0;
  OffsetNumber offset = root;
  if (item.state == ItemId::kRedirect) {
    // If its only tuple has just been removed, it points to nothing.
    if (settled_[item.target]) dead_length = 1;
    chain[length++] = root;
    offset = item.target;
  }
  for (Xid previous_xmax = kInvalidXid;
       !settled_[offset] && length < chain.size();) {
    item = page_.item(offset).get();
    if (item.state != ItemId::kNormal) break;
    const auto& tuple = page_.tuple(item);
    if (previous_xmax != kInvalidXid && tuple.xmin.get() != previous_xmax)
      break;
    chain[length++] = offset;
    previous_xmax = tuple.xmax.get();
    const Liveness liveness = visibility_.SatisfiesVacuum(offset, item);
    if (IsRemovable(liveness, offset)) {
      dead_length = length;
    } else if (liveness != Liveness::kLive) {
      prune_xid_ = prune_xid_ == kInvalidXid
                       ? previous_xmax
                       : OlderXid(prune_xid_, previous_xmax);
    }
    // Past a recently dead tuple there may yet be a dead one.
    if (liveness < Liveness::kRecentlyDead || !item.hot_updated) break;
    offset = layout_.Unpack(tuple.ctid.get()).offset;
  }
  if (dead_length == 0) return;

  for (size_t i = 1; i < dead_length; ++i)
    Decide(chain[i], {.state = ItemId::kUnused});
  // Indexes point at the root, so its item has to stay.
  if (dead_length == length) {
    Decide(root, {.state = ItemId::kDead});
  } else {
    Decide(root,
           {.state = ItemId::kRedirect, .target = chain[dead_length] & 0x1ffU});
    settled_[chain[dead_length]] = true;
  }
}

template <Platform P>
bool HeapPruner<P>::IsRemovable(Liveness liveness, OffsetNumber offset) {
  if (liveness != Liveness::kDead) return false;
  // For standbys, the server logs the newest XID whose work it removes, and
  // to that end asks whether the tuple's xmin committed.
  if (const ItemId item = page_.item(offset).get();
      !item.xmin_committed && !item.xmin_invalid) {
    backend_.LookUp(page_.tuple(item).xmin.get());
  }
  return true;
}

template <Platform P>
void HeapPruner<P>::Decide(OffsetNumber offset, ItemId item) {
  settled_[offset] = true;
  changes_[change_count_++] = {offset, item};
}

template class HeapPruner<ThisPlatform>;

}  // namespace lwsim::internal
