// A B-tree, after Lehman and Yao.
//
// A search holds one page's lock at a time, so the child that it is going to
// may split on the way. But a split only ever moves entries to the right, and
// leaves a link and a high key. A search that finds itself past the high key
// moves right.
//
// A page that is still as the load built it has no storage: its entries are a
// range of ranks in the index's LoadedOrder. Pages are never deleted.

#ifndef LWSIM_LIB_ENGINE_ACCESS_BTREE_H_
#define LWSIM_LIB_ENGINE_ACCESS_BTREE_H_

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "engine/access/heap.h"

namespace lwsim::internal {

// A place among an index's entries. With fewer columns than the index, it lies
// before all entries that begin so.
struct IndexKey {
  // Entries of one key are in order of `tie`, which stands for their TID. This
  // lies before them all.
  static constexpr Datum kFirstTie = -1;
  static constexpr uint64_t kUnranked = ~uint64_t{0};

  void Append(Datum value) { values[size++] = value; }

  std::array<Datum, kMaxKeyColumns> values;
  size_t size = 0;
  Datum tie = kFirstTie;
  mutable uint64_t rank =
      kUnranked;  // The loaded entries before it, once known.
};

template <Platform P>
class BTree : public InPlatformMemory<P> {
 public:
  static constexpr size_t kMaxLevels = 32;

  // Under the content lock. An entry is the key's columns, then twice its tie,
  // plus one if it is dead; and above the leaves, then its child.
  struct Page {
    size_t size() const { return entries.size() / stride; }
    Datum* operator[](size_t index) { return &entries[index * stride]; }

    Plain<P, Lsn> lsn;  // It also stands for the page in the machine's caches.
    size_t level = 0;
    size_t stride = 0;
    size_t used_bytes = 0;  // On a real page.
    Block left = kNoBlock;
    Block right = kNoBlock;
    std::vector<Datum> entries;
    std::vector<Datum> high_key;  // The least that belongs further right.
  };

  struct Located {
    Block block;
    Buffer<P> buffer;
  };
  // Where Contains last looked, which it tries first.
  struct Cursor {
    Page* leaf = nullptr;
    uint64_t next = 0;  // An index on that leaf, or else a rank.
    uint64_t end = 0;
    bool is_loaded_row = false;  // The caller's, of the row that it asks about.
  };
  using Path = std::array<Block, kMaxLevels>;  // By level; 0 if not passed.

  // Both must outlive it.
  BTree(const IndexDefinition& index, const Heap<P>& heap,
        const Settings& settings);
  ~BTree();

  const IndexDefinition& index() const { return index_; }
  const Heap<P>& heap() const { return heap_; }
  size_t columns() const { return columns_; }
  size_t entry_bytes() const { return index_.entry_bytes + kLinePointerBytes; }
  Block blocks() const { return blocks_; }
  // Before any page has changed.
  void Presume(PresumedPast& past) { past_ = &past.Add(blocks_); }

  // Of a unique index, the newer tuples of a row tend to come first.
  Datum TieOf(Tid tid) const { return heap_.layout().Pack(tid) ^ tie_mask_; }
  // Scans kill entries under the shared lock, so this word is read atomically.
  std::atomic_ref<Datum> TieWord(Datum* entry) const {
    return std::atomic_ref(entry[columns_]);
  }
  bool IsDead(Datum* entry) const {
    return (TieWord(entry).load(std::memory_order_relaxed) & 1) != 0;
  }
  void Kill(Datum* entry) const {
    TieWord(entry).fetch_or(1, std::memory_order_relaxed);
  }
  Tid TidOf(Datum* entry) const {
    return heap_.layout().Unpack(
        static_cast<uint32_t>(TieWord(entry).load(std::memory_order_relaxed) >>
                              1) ^
        tie_mask_);
  }
  IndexKey KeyOfRow(const Datum* row) const;
  IndexKey KeyOfEntry(Datum* entry) const;

  // Negative if the key lies before the entry.
  int Compare(const IndexKey& key, Datum* entry) const;
  // The first entry that the key does not lie after.
  size_t LowerBound(const IndexKey& key, Page& page) const;
  bool IsPastHighKey(const IndexKey& key, Page& page) const {
    return page.right != kNoBlock && Compare(key, page.high_key.data()) >= 0;
  }

  // Null if it is as it was built.
  Page* Find(Block block) const {
    Page* page = pages_.Find(block);
    if (page != nullptr) P::NoteRead(&page->lsn, sizeof(Lsn));
    return page;
  }
  Page& ToChange(Block block);
  template <class Visit>
  void ForEachStored(Visit visit) const {
    pages_.ForEach(visit);
  }

  // Of the leaves as they were built, which are the blocks from 1.
  std::pair<uint64_t, uint64_t> RanksOn(Block leaf) const;
  Block LoadedRightOf(Block leaf) const {
    return leaf < level_sizes_[0] ? leaf + 1 : kNoBlock;
  }
  uint64_t RankOf(const IndexKey& key) const;
  Tid LoadedTidAt(uint64_t rank) const {
    return heap_.layout().LoadedTid(index_.loaded->PositionAt(rank));
  }

  Buffer<P> Read(Backend<P>& backend, Block block) const {
    return backend.Read({index_.relation, Fork::kMain, block});
  }

  // _bt_search: the page at `level` where the key belongs, locked in `mode`.
  Located Search(Backend<P>& backend, const IndexKey& key, LockMode mode,
                 size_t level = 0, Path* path = nullptr) const;
  // _bt_moveright: locks `block`, or the one to its right where the key
  // belongs.
  Located MoveRight(Backend<P>& backend, const IndexKey& key, Block block,
                    LockMode mode) const;
  // These two take no lock, and are for an index that nobody is changing.
  bool IsInOrder(const Page& page) const;
  bool Contains(const IndexKey& key, Cursor& cursor) const;

  // For a split. An empty page at the file's end, which nobody else can reach.
  Located AddPage(Backend<P>& backend, size_t level);
  size_t root_level() const {
    return root_.load(std::memory_order_acquire) >> 32;
  }
  // The release pairs with the acquire in Search.
  void SetRoot(Block block, size_t level) {
    root_.store(uint64_t{level} << 32 | block, std::memory_order_release);
  }

 private:
  Page& NewPage(size_t level);
  bool FillInHeapOrder(Page& page, uint64_t first, uint64_t end) const;
  void Build(Page& page, Block place) const;
  IndexKey LoadedKeyAt(uint64_t rank) const;
  IndexKey SeparatorAt(uint64_t rank) const;
  Block ChildOf(Block block, size_t level, const IndexKey& key) const;

  const IndexDefinition& index_;
  const Heap<P>& heap_;
  const size_t columns_;
  const uint32_t tie_mask_;
  const uint64_t loaded_;
  double
      loaded_entry_bytes_;  // Less than entry_bytes if duplicates were merged.
  // By level, from the leaves up: the entries beneath a page, the number of
  // pages, and the first of them.
  std::vector<uint64_t> spans_;
  std::vector<Block> level_sizes_;
  std::vector<Block> first_blocks_;
  PresumedPast::Relation* past_ = nullptr;
  SparseArray<Page> pages_;
  std::mutex store_mutex_;  // No fiber switches while it holds this.
  PageArena<P> arena_;
  std::atomic<Block> blocks_;  // Changed under the extension lock.
  // The level and the block, as backends have cached them from the metapage.
  std::atomic<uint64_t> root_;
};

// What a page has for entries, without its header and its special space.
inline constexpr size_t kIndexPageRoom = kPageSize - kPageHeaderBytes - 16;
// What a TID takes in a list of duplicates.
inline constexpr size_t kPostingBytes = 6;

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_BTREE_H_
