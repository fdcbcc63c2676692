#include "workload/table_scanner.h"

#include "engine/access/heap_pruner.h"
#include "plan/pruning.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
bool TableScanner<P>::Scan(const Source& source, Datum* slots, Found found) {
  const Catalog& catalog = state_.catalog;
  if (!catalog.tables[source.table].is_partitioned())
    return ScanLeaf(source, source.table, slots, found);
  std::vector<TableId> tables;
  PrunePartitions(catalog, source, slots, state_, /*is_for_scan=*/true, tables);
  std::erase_if(
      tables, [&](TableId id) { return catalog.tables[id].is_partitioned(); });
  std::sort(tables.begin(), tables.end(), [&](TableId a, TableId b) {
    if (source.visits_partitions_backward) std::swap(a, b);
    return catalog.tables[a].leaf_number < catalog.tables[b].leaf_number;
  });
  const Datum most = source.rows_per_partition
                         ? source.rows_per_partition->Evaluate(slots, state_)
                         : kNull;
  return state_.ok() &&
         std::all_of(tables.begin(), tables.end(), [&](TableId id) {
           if (most == kNull) return ScanLeaf(source, id, slots, found);
           Datum left = most;
           bool goes_on = true;
           ScanLeaf(source, id, slots, [&](RowId row) {
             if (!source.condition.Holds(slots, state_)) return state_.ok();
             goes_on = found(row);
             return goes_on && --left > 0;
           });
           return goes_on && state_.ok();
         });
}

// The planner's default costs. It takes the present length, and the density
// that the last vacuum saw. A vacuum that changes that has every plan made
// anew.
template <Platform P>
bool TableScanner<P>::PrefersSequential(const AccessPath& path, TableId table) {
  constexpr double kPageCost = 1;
  constexpr double kRowCost = 0.01 + 0.0025;  // To fetch it, and to test it.
  Heap<P>& heap = *state_.database.table(table)->heap;
  // A table that has never had a row is taken to have ten pages.
  if (path.index_cost == 0 || heap.loaded_blocks() == 0) return false;
  if (const ScanChoice choice = backend_.settings().branches_plan;
      choice != ScanChoice::kAuto && table == state_.database.branches()) {
    return choice == ScanChoice::kSequential;
  }
  const double density = heap.counts().rows_per_page;
  std::optional<PlannedSize>& planned = state_.planned_sizes[table];
  const PlannedSize size =
      state_.is_generic_plan && planned && planned->rows_per_page == density
          ? *planned
          : PlannedSize{heap.blocks().get(), density};
  if (state_.is_generic_plan) planned = size;
  return size.blocks * (kPageCost + density * kRowCost) < path.index_cost;
}

// Empty if nothing can match.
template <Platform P>
std::optional<IndexRange> TableScanner<P>::RangeOf(const AccessPath& path,
                                                   const Datum* slots) {
  const auto append = [&](const Expression& expression, IndexKey& key) {
    key.Append(expression.Evaluate(slots, state_));
    return key.values[key.size - 1] != kNull;
  };
  IndexKey least;
  for (const Expression& expression : path.equal) {
    if (!append(expression, least)) return std::nullopt;
  }
  IndexKey most = least;
  if ((path.least && !append(*path.least, least)) ||
      (path.most && !append(*path.most, most)))
    return std::nullopt;
  return IndexRange::Between(least, most);
}

template <Platform P>
bool TableScanner<P>::ScanLeaf(const Source& source, TableId table,
                               Datum* slots, Found found) {
  const AccessPath& path = source.PathFor(state_.catalog.tables[table]);
  Datum* const row = slots + source.first_slot;
  state_.ChargeScan();
  if (!path.index) return SeqScan(table, std::nullopt, row, found);
  BTree<P>& tree = state_.database.index(*path.index);
  if (!state_.Lock(tree.index().relation, source.relation_lock)) return false;
  const std::optional<IndexRange> range = RangeOf(path, slots);
  if (!range) return state_.ok();
  if (PrefersSequential(path, table)) {
    std::optional<typename Heap<P>::Key> key;
    if (!path.equal.empty())
      key = {static_cast<size_t>(tree.index().columns[0]),
             range->least.values[0]};
    return SeqScan(table, key, row, found);
  }
  if (path.is_bitmap) return BitmapScan(table, tree, *range, row, found);
  return IndexScan(table, tree, *range, path, Heap<P>::Reader::kSnapshot, row,
                   [&](const auto& chain) {
                     state_.ChargeRows(1);
                     return found({table, *chain.tid});
                   });
}

template <Platform P>
bool TableScanner<P>::SeqScan(TableId table,
                              std::optional<typename Heap<P>::Key> key,
                              Datum* row, Found found) {
  Heap<P>& heap = *state_.database.table(table)->heap;
  const size_t stride = 1 + heap.layout().columns;
  const Scratch rows(state_);
  ++backend_.activity().sequential_scans;
  for (Block block = 0, end = heap.blocks().get(); block < end; ++block) {
    const Buffer<P> buffer = heap.Read(backend_, block);
    HeapPruner<P>::PruneIfWorthwhile(backend_, heap, buffer, block);
    rows->clear();
    heap.ScanPage(backend_, buffer, block, key, *rows);
    state_.ChargeRows(rows->size() / stride);
    for (const Datum *at = rows->data(), *last = at + rows->size(); at < last;
         at += stride) {
      std::copy(at + 1, at + stride, row);
      if (!found({table, {block, static_cast<OffsetNumber>(*at)}}))
        return false;
    }
  }
  return true;
}

template <Platform P>
template <class Visit>
bool TableScanner<P>::IndexScan(TableId table, BTree<P>& tree,
                                const IndexRange& range, const AccessPath& path,
                                typename Heap<P>::Reader reader, Datum* row,
                                Visit visit) {
  Heap<P>& heap = *state_.database.table(table)->heap;
  const Scratch room(state_);
  BTreeScan<P> scan(backend_, tree, range, path.is_backward, *room);
  std::optional<Buffer<P>> map;
  std::optional<Buffer<P>> buffer;
  Block block = kNoBlock;
  bool goes_on = true;
  while (const std::optional<Tid> tid = goes_on ? scan.Next() : std::nullopt) {
    typename Heap<P>::ChainResult chain = {tid};
    if (path.is_index_only && !map)
      map = heap.ReadVisibilityMap(backend_, tid->block);
    // The index would have the columns. We have them only for such a page.
    if (path.is_index_only && !heap.Find(tid->block)) {
      if (row != nullptr) heap.FetchLoaded(*tid, row);
    } else {
      if (std::exchange(block, tid->block) != tid->block) {
        heap.PrefetchRow(*tid);
        buffer.reset();
        buffer = heap.Read(backend_, block);
        HeapPruner<P>::PruneIfWorthwhile(backend_, heap, *buffer, block);
      }
      const Hold hold(buffer->content(),
                      kShared);  // NOLINT(bugprone-unchecked-optional-access)
      chain = heap.SearchChain(backend_, *buffer, *tid, reader, row);
    }
    if (chain.all_dead) scan.KillLast();
    if (chain.tid) goes_on = visit(chain);
  }
  scan.LeaveLeaf();
  return goes_on;
}

template <Platform P>
bool TableScanner<P>::BitmapScan(TableId table, BTree<P>& tree,
                                 const IndexRange& range, Datum* row,
                                 Found found) {
  Heap<P>& heap = *state_.database.table(table)->heap;
  const HeapLayout& layout = heap.layout();
  const Scratch tids(state_);
  const Scratch rows(state_);
  {
    BTreeScan<P> scan(backend_, tree, range, /*is_backward=*/false, *rows);
    while (const std::optional<Tid> tid = scan.Next())
      tids->push_back(layout.Pack(*tid));
    scan.LeaveLeaf();
  }
  std::sort(tids->begin(), tids->end());
  const auto tid_at = [&](size_t at) {
    return layout.Unpack(static_cast<uint32_t>((*tids)[at]));
  };
  for (size_t next = 0; next < tids->size();) {
    const Block block = tid_at(next).block;
    const Buffer<P> buffer = heap.Read(backend_, block);
    HeapPruner<P>::PruneIfWorthwhile(backend_, heap, buffer, block);
    rows->clear();
    {
      const Hold hold(buffer.content(), kShared);
      for (; next < tids->size() && tid_at(next).block == block; ++next) {
        const auto chain = heap.SearchChain(backend_, buffer, tid_at(next),
                                            Heap<P>::Reader::kSnapshot, row);
        if (!chain.tid) continue;
        rows->push_back(chain.tid->offset);
        rows->insert(rows->end(), row, row + layout.columns);
      }
    }
    for (size_t at = 0; at < rows->size(); at += 1 + layout.columns) {
      state_.ChargeRows(1);
      std::copy_n(rows->data() + at + 1, layout.columns, row);
      if (!found({table, {block, static_cast<OffsetNumber>((*rows)[at])}}))
        return false;
    }
  }
  return true;
}

template <Platform P>
void TableScanner<P>::Probe(BTree<P>& tree, bool is_backward) {
  AccessPath path;
  path.is_backward = is_backward;
  path.is_index_only = true;
  IndexScan(tree.index().table, tree, IndexRange::Of({}), path,
            Heap<P>::Reader::kDirty, nullptr,
            [](const auto& /*chain*/) { return false; });
}

template <Platform P>
typename Heap<P>::ChainResult TableScanner<P>::FindConflict(TableId table,
                                                            BTree<P>& tree,
                                                            const Datum* row) {
  const IndexKey key = tree.KeyOfRow(row);
  typename Heap<P>::ChainResult conflict;
  if (std::count(key.values.begin(), key.values.begin() + key.size, kNull) > 0)
    return conflict;
  IndexScan(table, tree, IndexRange::Of(key), {}, Heap<P>::Reader::kDirty,
            nullptr, [&](const auto& chain) {
              conflict = chain;
              return false;
            });
  return conflict;
}

template class TableScanner<ThisPlatform>;

}  // namespace lwsim::internal
