#include "engine/access/heap.h"

#include "engine/access/visibility.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Heap<P>::Heap(const TableDefinition& table, bool is_read,
              std::string_view label)
    : table_(table),
      layout_(table, is_read),
      loaded_rows_(table.loaded->size()),
      loaded_blocks_(static_cast<Block>(
          (loaded_rows_ + layout_.loaded_rows - 1) / layout_.loaded_rows)),
      arena_(HeapPage<P>::Bytes(layout_), label),
      free_space_(table.relation),
      counts_{static_cast<int64_t>(loaded_rows_),
              static_cast<double>(loaded_rows_) /
                  std::max<Block>(loaded_blocks_, 1)},
      blocks_(loaded_blocks_) {}

template <Platform P>
uint16_t Heap<P>::LoadedRowsOn(Block block) const {
  const uint64_t before =
      std::min(layout_.PositionOf({block, 0}), loaded_rows_);
  return static_cast<uint16_t>(
      std::min<uint64_t>(layout_.loaded_rows, loaded_rows_ - before));
}

// The copy says just what the computed page did, so readers need not be kept
// out.
template <Platform P>
HeapPage<P> Heap<P>::Store(Block block) {
  const std::lock_guard guard(store_mutex_);
  if (const HeapPage<P> page = Find(block)) return page;
  std::byte* const bytes = arena_.Allocate();
  const HeapPage<P> page(bytes, layout_);
  if (block < loaded_blocks_) {
    page.Load(*table_.loaded, layout_.PositionOf({block, 0}),
              LoadedRowsOn(block));
    if (past_ != nullptr) {
      page.Presume(past_->NoteFirstChange(block),
                   LoadedRowsOn(block) == layout_.max_rows);
    } else {
      ++counts_.changed_pages;
    }
  }
  pages_.Set(block, bytes);
  return page;
}

template <Platform P>
void Heap<P>::PruneThePast(Backend<P>& backend, const Buffer<P>& buffer,
                           Block block) const {
  if (past_ == nullptr) return;
  const HeapPage<P> page = Find(block);
  if (!page.header().owes_prune.get()) return;
  page.header().owes_prune.set(false);
  // An XID from before the first has a page of zeros, which is as slow to read.
  backend.LookUp(backend.top_xid() - past_->AgeOf(block));
  LogChange(backend, buffer, page, kPruneRecord, 2 * sizeof(OffsetNumber));
  ++backend.activity().prunes;
}

template <Platform P>
typename Heap<P>::ChainResult Heap<P>::SearchChain(Backend<P>& backend,
                                                   const Buffer<P>& buffer,
                                                   Tid root, Reader reader,
                                                   Datum* row) const {
  const HeapPage<P> page = Find(root.block);
  if (!page) {
    if (row != nullptr) FetchLoaded(root, row);
    return {root};
  }
  Visibility<P> visibility(backend, buffer, page, table_.is_logged);
  // Without HOT, as in 7.2, index entries are never killed either.
  ChainResult result = {.tid = std::nullopt,
                        .all_dead = backend.settings().hot};
  OffsetNumber offset = root.offset;
  ItemId item = page.item(offset).get();
  if (item.state == ItemId::kRedirect) {
    offset = item.target;
    item = page.item(offset).get();
  } else if (item.heap_only) {  // Vacuum has removed the entry since it was
                                // read.
    return result;
  }
  for (Xid previous_xmax = kInvalidXid; item.state == ItemId::kNormal;
       item = page.item(offset).get()) {
    const auto& tuple = page.tuple(item);
    // If the updater aborted, its item may have been pruned and reused.
    if (previous_xmax != kInvalidXid && tuple.xmin.get() != previous_xmax)
      break;
    if (reader == Reader::kSnapshot
            ? visibility.SatisfiesMvcc(offset, item)
            : visibility.SatisfiesDirty(offset, item, result.undecided)) {
      if (row != nullptr) std::copy_n(page.Columns(item), layout_.columns, row);
      return {Tid{root.block, offset}, false, result.undecided,
              item.is_speculative};
    }
    result.all_dead = result.all_dead && visibility.IsSurelyDead(offset);
    if (!item.hot_updated) break;
    previous_xmax = tuple.xmax.get();
    offset = layout_.Unpack(tuple.ctid.get()).offset;
  }
  return result;
}

template <Platform P>
void Heap<P>::ScanPage(Backend<P>& backend, const Buffer<P>& buffer,
                       Block block, std::optional<Key> key,
                       std::vector<Datum>& rows) const {
  const Hold hold(buffer.content(), kShared);
  const auto add = [&](OffsetNumber offset, const Datum* row) {
    if (key && row[key->column] != key->value) return;
    rows.push_back(offset);
    rows.insert(rows.end(), row, row + layout_.columns);
  };
  const HeapPage<P> page = Find(block);
  if (!page) {
    std::array<Datum, kMaxStoredColumns> row;
    for (OffsetNumber offset = 0, end = LoadedRowsOn(block); offset < end;
         ++offset) {
      FetchLoaded({block, offset}, row.data());
      add(offset, row.data());
    }
    return;
  }
  Visibility<P> visibility(backend, buffer, page, table_.is_logged);
  for (OffsetNumber offset = 0, end = page.header().items.get(); offset < end;
       ++offset) {
    const ItemId item = page.item(offset).get();
    if (item.state == ItemId::kNormal && visibility.SatisfiesMvcc(offset, item))
      add(offset, page.Columns(item));
  }
}

template <Platform P>
void Heap<P>::Fetch(Backend<P>& backend, Tid tid, Datum* row) const {
  const Buffer<P> buffer = Read(backend, tid.block);
  const Hold hold(buffer.content(), kShared);
  if (row != nullptr)
    Find(tid.block) ? CopyOwn(tid, row) : FetchLoaded(tid, row);
}

// A tuple's columns never change, nor its slot until it is pruned.
template <Platform P>
void Heap<P>::CopyOwn(Tid tid, Datum* row) const {
  const HeapPage<P> page = Find(tid.block);
  std::copy_n(page.Columns(page.item(tid.offset).get()), layout_.columns, row);
}

template <Platform P>
void Heap<P>::LogChange(Backend<P>& backend, const Buffer<P>& buffer,
                        HeapPage<P> page, RecordType type, size_t change_bytes,
                        bool is_new) const {
  Lsn lsn = 0;
  if (table_.is_logged) {
    lsn = backend.Log(
        type, {PageChange(is_new ? kNewPageLsn : page.header().lsn.get(),
                          page.UsedBytes(), change_bytes)});
    page.header().lsn.set(lsn);
  }
  buffer.MarkDirty(lsn);
}

template class Heap<ThisPlatform>;

}  // namespace lwsim::internal
