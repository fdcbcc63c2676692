#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "base/sparse_array.h"
#include "engine/access/free_space_map.h"
#include "engine/access/heap_page.h"
#include "engine/access/presumed_past.h"
#include "engine/backend.h"
#include "platform/page_arena.h"

namespace lwsim::internal {

// A table's tuples, with HOT chains, and the ways to read them. It starts
// freshly loaded and vacuumed. A page has no storage until somebody is about to
// change it: till then its rows are computed, and all can see them.
//
// HeapPruner, RowLocker and HeapWriter change it.
template <Platform P>
class Heap : public InPlatformMemory<P> {
 public:
  enum class Reader : uint8_t { kSnapshot, kDirty };

  struct ChainResult {
    std::optional<Tid> tid;
    bool all_dead = false;  // The index entry is of no use to anyone.
    // For a dirty reader: whose end it must wait for to be sure.
    Xid undecided = kInvalidXid;
    bool is_speculative = false;
  };

  // A scan key, which spares a full scan the copying of other rows.
  struct Key {
    size_t column;
    Datum value;
  };

  // For autovacuum, as the statistics system has them. They order nothing.
  struct Counts {
    std::atomic<int64_t> live;
    // For the planner: as the last vacuum, or the load, left it in pg_class.
    std::atomic<double> rows_per_page;
    std::atomic<int64_t> dead{0};
    std::atomic<int64_t> inserted{0};
    // Not for autovacuum: the loaded pages that have changed.
    std::atomic<uint64_t> changed_pages{0};
  };

  // The definition must outlive it.
  Heap(const TableDefinition& table, bool is_read, std::string_view label);

  const TableDefinition& table() const { return table_; }
  const HeapLayout& layout() const { return layout_; }
  Block loaded_blocks() const { return loaded_blocks_; }
  // A page is empty until it is changed under its lock, so this orders nothing.
  Racy<P, Block>& blocks() { return blocks_; }
  FreeSpaceMap<P>& free_space() { return free_space_; }
  Counts& counts() { return counts_; }
  // Before any page has changed.
  void Presume(PresumedPast& past) { past_ = &past.Add(loaded_blocks_); }
  // For an updater, with the content lock exclusive: what it would have done
  // for the page's presumed last change.
  void PruneThePast(Backend<P>& backend, const Buffer<P>& buffer,
                    Block block) const;

  HeapPage<P> Find(Block block) const { return {pages_.Find(block), layout_}; }
  // Gives it storage. Call it before taking the lock: it may throw bad_alloc.
  HeapPage<P> ToChange(Block block) {
    const HeapPage<P> page = Find(block);
    return page ? page : Store(block);
  }
  template <class Visit>
  void ForEachStored(Visit visit) const {
    pages_.ForEach([&](Block block, std::byte* bytes) {
      visit(block, HeapPage<P>(bytes, layout_));
    });
  }
  // Tells the host that a scan is about to arrive there.
  void PrefetchRow(Tid tid) const {
    const HeapPage<P> page = Find(tid.block);
    if (!page) return;
    Prefetch<P>(&page.header());
    Prefetch<P>(&page.item(tid.offset));
  }
  uint16_t LoadedRowsOn(Block block) const;
  void FetchLoaded(Tid tid, Datum* row) const {
    table_.loaded->Fetch(layout_.PositionOf(tid), row);
  }

  Buffer<P> Read(Backend<P>& backend, Block block) const {
    return backend.Read({table_.relation, Fork::kMain, block});
  }
  Buffer<P> ReadVisibilityMap(Backend<P>& backend, Block block) const {
    constexpr Block kBlocksPerPage = (kPageSize - kPageHeaderBytes) * 8;
    return backend.Read(
        {table_.relation, Fork::kVisibilityMap, block / kBlocksPerPage});
  }

  // heap_hot_search_buffer: walks the chain that an index entry points to, from
  // its oldest tuple to the first that the reader sees, and copies that to
  // `row`, if given. Requires the content lock.
  ChainResult SearchChain(Backend<P>& backend, const Buffer<P>& buffer,
                          Tid root, Reader reader, Datum* row) const;

  // heap_prepare_pagescan: tests every tuple. For each that is visible and has
  // the key, it appends its offset and then its columns.
  void ScanPage(Backend<P>& backend, const Buffer<P>& buffer, Block block,
                std::optional<Key> key, std::vector<Datum>& rows) const;

  // heap_fetch, of a tuple that the backend's snapshot keeps from being pruned.
  // `row` may be null.
  void Fetch(Backend<P>& backend, Tid tid, Datum* row) const;
  // The same for a tuple that it has just locked, and so had at hand.
  void CopyOwn(Tid tid, Datum* row) const;

  // Marks the buffer dirty and, for a logged table, logs the change.
  void LogChange(Backend<P>& backend, const Buffer<P>& buffer, HeapPage<P> page,
                 RecordType type, size_t change_bytes,
                 bool is_new = false) const;

 private:
  HeapPage<P> Store(Block block);

  const TableDefinition& table_;
  const HeapLayout layout_;
  const uint64_t loaded_rows_;
  const Block loaded_blocks_;
  PresumedPast::Relation* past_ = nullptr;
  SparseArray<std::byte> pages_;
  std::mutex store_mutex_;  // No fiber switches while it holds this.
  PageArena<P> arena_;
  FreeSpaceMap<P> free_space_;
  alignas(kCacheLine) Counts counts_;
  alignas(kCacheLine) Racy<P, Block> blocks_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_H_
