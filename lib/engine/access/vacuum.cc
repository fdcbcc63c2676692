#include "engine/access/vacuum.h"

#include "engine/access/heap_pruner.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
bool Vacuum<P>::Run() {
  // It needs a horizon, but holds back nobody else's.
  backend_.TakeSnapshot();
  backend_.ReleaseSnapshots();
  std::vector<Block> blocks;  // The visibility map lets it skip the others.
  heap_.ForEachStored(
      [&](Block block, HeapPage<P> /*page*/) { blocks.push_back(block); });
  heap_.counts().inserted = 0;
  for (const Block block : blocks) {
    if (!heap_.Find(block).header().all_visible.get() &&
        !pause_(ScanPage(block)))
      return false;
  }
  if (!heap_.layout().keeps_rows) heap_.counts().dead = 0;
  heap_.counts().rows_per_page = static_cast<double>(heap_.counts().live) /
                                 std::max<Block>(heap_.blocks().get(), 1);
  if (dead_.empty()) return true;
  for (const auto& index : table_.indexes) {
    if (!VacuumIndex(*index)) return false;
  }
  const uint32_t items = heap_.layout().max_items;
  for (auto first = dead_.begin(); first != dead_.end();) {
    const auto end =
        std::lower_bound(first, dead_.end(), *first - *first % items + items);
    if (!pause_(FreeItems({std::exchange(first, end), end}))) return false;
  }
  return true;
}

// lazy_scan_prune. A page that another has pinned is left for next time.
template <Platform P>
int Vacuum<P>::ScanPage(Block block) {
  const Buffer<P> buffer = heap_.Read(backend_, block);
  if (!buffer.TryLockForCleanup()) return kHitCost;
  const HeapPage<P> page = heap_.Find(block);
  const uint64_t prunes = backend_.activity().prunes;
  bool is_changed = false;
  bool has_room = false;
  {
    const Hold hold(buffer.content(), kExclusive, std::adopt_lock);
    if (heap_.layout().keeps_rows) {
      HeapPruner<P>::Prune(backend_, heap_, buffer, page);
      for (OffsetNumber offset = 0, end = page.header().items.get();
           offset < end; ++offset) {
        if (page.item(offset).get().state == ItemId::kDead)
          dead_.push_back(heap_.layout().Pack({block, offset}));
      }
    }
    is_changed =
        MarkIfAllVisible(buffer, block) || backend_.activity().prunes > prunes;
    has_room = page.HasRoom(heap_.layout().reserved_bytes);
  }
  heap_.free_space().Record(backend_, block, has_room);
  return kHitCost + (is_changed ? kDirtyCost : 0);
}

// heap_page_is_all_visible, and visibilitymap_set.
template <Platform P>
bool Vacuum<P>::MarkIfAllVisible(const Buffer<P>& buffer, Block block) {
  const HeapPage<P> page = heap_.Find(block);
  for (OffsetNumber offset = 0, end = heap_.layout().keeps_rows
                                          ? page.header().items.get()
                                          : 0;
       offset < end; ++offset) {
    const ItemId item = page.item(offset).get();
    if (item.state == ItemId::kDead) return false;
    if (item.state != ItemId::kNormal) continue;
    const auto& tuple = page.tuple(item);
    if (!item.xmin_committed || !backend_.IsRemovable(tuple.xmin.get()) ||
        (tuple.xmax.get() != kInvalidXid && !item.lock_only &&
         !item.xmax_invalid)) {
      return false;
    }
  }
  page.header().all_visible.set(true);
  const Buffer<P> map = heap_.ReadVisibilityMap(backend_, block);
  const Hold hold(map.content(), kExclusive);
  map.MarkDirty(0);
  heap_.LogChange(backend_, buffer, page, kVisibleRecord, 0, /*is_new=*/true);
  return true;
}

// btbulkdelete. From left to right, which is how splits move entries too.
template <Platform P>
bool Vacuum<P>::VacuumIndex(BTree<P>& tree) {
  const auto is_dead = [&](Tid tid) {
    return std::binary_search(dead_.begin(), dead_.end(),
                              heap_.layout().Pack(tid));
  };
  for (Block block = 1; block != kNoBlock;) {
    int cost = kHitCost;
    {
      const Buffer<P> buffer = tree.Read(backend_, block);
      // LockBufferForCleanup. The server is woken by the last to unpin.
      while (!buffer.TryLockForCleanup()) {
        if (!pause_(0)) return false;
      }
      const Hold hold(buffer.content(), kExclusive, std::adopt_lock);
      auto* page = tree.Find(block);
      if (page == nullptr) {
        auto [rank, end] = tree.RanksOn(block);
        while (rank < end && !is_dead(tree.LoadedTidAt(rank))) ++rank;
        if (rank < end) page = &tree.ToChange(block);
      }
      block = page != nullptr ? page->right : tree.LoadedRightOf(block);
      const size_t before = page != nullptr ? page->size() : 0;
      size_t kept = 0;
      for (size_t i = 0; i < before; ++i) {
        if (!is_dead(tree.TidOf((*page)[i])) && kept++ != i)
          std::copy_n((*page)[i], page->stride, (*page)[kept - 1]);
      }
      if (kept < before) {
        page->entries.resize(kept * page->stride);
        page->used_bytes = page->used_bytes * kept / before;
        page->lsn.set(
            !heap_.table().is_logged
                ? 0
                : backend_.Log(
                      kIndexCleanRecord,
                      {PageChange(page->lsn.get(),
                                  std::min(page->used_bytes, kPageSize),
                                  sizeof(OffsetNumber) * (before - kept))}));
        buffer.MarkDirty(page->lsn.get());
        cost += kDirtyCost;
      }
    }
    if (!pause_(cost)) return false;
  }
  return true;
}

// lazy_vacuum_heap_page.
template <Platform P>
int Vacuum<P>::FreeItems(std::span<const uint32_t> dead) {
  const Block block = heap_.layout().Unpack(dead.front()).block;
  const HeapPage<P> page = heap_.Find(block);
  const Buffer<P> buffer = heap_.Read(backend_, block);
  bool has_room = false;
  {
    const Hold hold(buffer.content(), kExclusive);
    for (const uint32_t tid : dead)
      page.Replace(heap_.layout().Unpack(tid).offset, {});
    heap_.LogChange(backend_, buffer, page, kPruneRecord,
                    sizeof(OffsetNumber) * dead.size());
    MarkIfAllVisible(buffer, block);
    has_room = page.HasRoom(heap_.layout().reserved_bytes);
  }
  heap_.counts().dead -= std::ssize(dead);
  heap_.free_space().Record(backend_, block, has_room);
  return kHitCost + kDirtyCost;
}

template class Vacuum<ThisPlatform>;

}  // namespace lwsim::internal
