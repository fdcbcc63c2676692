#include "engine/access/btree.h"

#include <numeric>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
BTree<P>::BTree(const IndexDefinition& index, const Heap<P>& heap,
                const Settings& settings)
    : index_(index),
      heap_(heap),
      columns_(index.columns.size()),
      tie_mask_(index.is_unique ? ~uint32_t{0} : 0),
      loaded_(index.loaded->size()),
      loaded_entry_bytes_(static_cast<double>(entry_bytes())),
      arena_(2 * kCacheLine, "index pages") {
  static_assert(sizeof(Page) <= 2 * kCacheLine);
  if (settings.index_deduplication && !index.is_unique && loaded_ > 0) {
    const double keys_per_entry =
        static_cast<double>(index.loaded->DistinctKeys()) /
        static_cast<double>(loaded_);
    loaded_entry_bytes_ = std::min(
        loaded_entry_bytes_,
        kPostingBytes + loaded_entry_bytes_ * std::max(keys_per_entry, 0.01));
  }
  // A build fills leaves to the fillfactor, and the pages above them to 70%.
  const auto room = [](int percent) {
    return kIndexPageRoom -
           kPageSize * static_cast<size_t>(100 - percent) / 100;
  };
  const uint64_t children = std::max<uint64_t>(2, room(70) / entry_bytes() + 1);
  uint64_t span = std::max<uint64_t>(
      2, static_cast<uint64_t>(static_cast<double>(room(index.fillfactor)) /
                               loaded_entry_bytes_));
  Block next = 1;  // Block 0 is the metapage.
  do {
    spans_.push_back(span);
    level_sizes_.push_back(
        static_cast<Block>(std::max<uint64_t>(1, (loaded_ + span - 1) / span)));
    first_blocks_.push_back(std::exchange(next, next + level_sizes_.back()));
    span *= children;
  } while (level_sizes_.back() > 1);
  blocks_ = next;
  SetRoot(next - 1, spans_.size() - 1);
}

template <Platform P>
BTree<P>::~BTree() {
  pages_.ForEach([](Block /*block*/, Page* page) { std::destroy_at(page); });
}

template <Platform P>
IndexKey BTree<P>::KeyOfRow(const Datum* row) const {
  IndexKey key;
  for (const int column : index_.columns) key.Append(row[column]);
  return key;
}

template <Platform P>
IndexKey BTree<P>::KeyOfEntry(Datum* entry) const {
  IndexKey key;
  for (size_t i = 0; i < columns_; ++i) key.Append(entry[i]);
  key.tie = TieWord(entry).load(std::memory_order_relaxed) >> 1;
  return key;
}

template <Platform P>
int BTree<P>::Compare(const IndexKey& key, Datum* entry) const {
  for (size_t i = 0; i < key.size; ++i) {
    if (key.values[i] != entry[i]) return key.values[i] < entry[i] ? -1 : 1;
  }
  if (key.size < columns_) return -1;
  const Datum tie = TieWord(entry).load(std::memory_order_relaxed) >> 1;
  return key.tie < tie ? -1 : key.tie > tie ? 1 : 0;
}

// _bt_binsrch.
template <Platform P>
size_t BTree<P>::LowerBound(const IndexKey& key, Page& page) const {
  size_t low = 0;
  size_t high = page.size();
  const auto narrow = [&](size_t at) {
    Compare(key, page[at]) > 0 ? low = at + 1 : high = at;
  };
  // Keys are mostly spread evenly, and then a guess spares the host most of its
  // cache misses.
  if (constexpr size_t kNear = 4; key.size > 0 && high > 8 * kNear) {
    const auto least = static_cast<double>(page[1][0]);
    const double share =
        (static_cast<double>(key.values[0]) - least) /
        std::max(1.0, static_cast<double>(page[high - 1][0]) - least);
    const auto guess =
        std::clamp(static_cast<size_t>(std::clamp(share, 0.0, 1.0) *
                                       static_cast<double>(high)),
                   kNear, high - kNear);
    narrow(guess - kNear);
    if (low > 0) narrow(guess + kNear - 1);
  }
  while (low < high) narrow((low + high) / 2);
  return low;
}

template <Platform P>
std::pair<uint64_t, uint64_t> BTree<P>::RanksOn(Block leaf) const {
  return {(leaf - 1) * spans_[0], std::min(leaf * spans_[0], loaded_)};
}

template <Platform P>
IndexKey BTree<P>::LoadedKeyAt(uint64_t rank) const {
  std::array<Datum, kMaxStoredColumns> row;
  const uint64_t position = index_.loaded->PositionAt(rank);
  heap_.table().loaded->Fetch(position, row.data());
  IndexKey key = KeyOfRow(row.data());
  key.tie = TieOf(heap_.layout().LoadedTid(position));
  return key;
}

// _bt_truncate: between two keys, a separator needs no TID.
template <Platform P>
IndexKey BTree<P>::SeparatorAt(uint64_t rank) const {
  IndexKey key = LoadedKeyAt(rank);
  if (!std::equal(key.values.begin(), key.values.begin() + columns_,
                  LoadedKeyAt(rank - 1).values.begin())) {
    key.tie = IndexKey::kFirstTie;
  }
  return key;
}

template <Platform P>
uint64_t BTree<P>::RankOf(const IndexKey& key) const {
  if (key.rank != IndexKey::kUnranked) return key.rank;
  uint64_t low = key.size > 0
                     ? index_.loaded->CountBelow({key.values.data(), key.size})
                     : 0;
  if (key.tie != IndexKey::kFirstTie) {
    IndexKey next = key;
    Datum& last = next.values[key.size - 1];
    last = std::max(last, static_cast<Datum>(static_cast<uint64_t>(last) + 1));
    for (uint64_t high =
             index_.loaded->CountBelow({next.values.data(), next.size});
         low < high;) {
      const uint64_t middle = std::midpoint(low, high);
      TieOf(LoadedTidAt(middle)) < key.tie ? low = middle + 1 : high = middle;
    }
  }
  return key.rank = low;
}

template <Platform P>
Block BTree<P>::ChildOf(Block block, size_t level, const IndexKey& key) const {
  if (Page* page = Find(block)) {
    // The first entry stands for all that is less than the second.
    size_t at = LowerBound(key, *page);
    if (at > 0 && (at == page->size() || Compare(key, (*page)[at]) < 0)) --at;
    return static_cast<Block>((*page)[at][columns_ + 1]);
  }
  uint64_t rank = RankOf(key);
  // It lies after the entry before that rank, and so on that one's page, unless
  // a separator comes between them.
  if (rank > 0) {
    bool is_past =
        rank < loaded_ && rank % spans_[0] == 0 && key.size == columns_;
    if (is_past) {
      const IndexKey separator = SeparatorAt(rank);
      is_past = key.tie >= separator.tie &&
                std::equal(key.values.begin(), key.values.begin() + columns_,
                           separator.values.begin());
    }
    if (!is_past) --rank;
  }
  return first_blocks_[level - 1] +
         static_cast<Block>(rank / spans_[level - 1]);
}

template <Platform P>
typename BTree<P>::Located BTree<P>::MoveRight(Backend<P>& backend,
                                               const IndexKey& key, Block block,
                                               LockMode mode) const {
  for (;;) {
    Buffer<P> buffer = Read(backend, block);
    buffer.content().Lock(mode);
    Page* page = Find(block);
    if (page == nullptr || !IsPastHighKey(key, *page))
      return {block, std::move(buffer)};
    block = page->right;
    buffer.content().Unlock(mode);
  }
}

template <Platform P>
typename BTree<P>::Located BTree<P>::Search(Backend<P>& backend,
                                            const IndexKey& key, LockMode mode,
                                            size_t level, Path* path) const {
  const uint64_t root = root_.load(std::memory_order_acquire);
  auto block = static_cast<Block>(root);
  for (size_t at = root >> 32; at > level; --at) {
    const Located inner = MoveRight(backend, key, block, kShared);
    const Hold hold(inner.buffer.content(), kShared, std::adopt_lock);
    if (path != nullptr) (*path)[at] = inner.block;
    block = ChildOf(inner.block, at, key);
  }
  return MoveRight(backend, key, block, mode);
}

template <Platform P>
bool BTree<P>::IsInOrder(const Page& page) const {
  const auto precedes = [this](const Datum* a, const Datum* b) {
    size_t i = 0;
    while (i < columns_ && a[i] == b[i]) ++i;
    return i < columns_ ? a[i] < b[i] : a[i] >> 1 < b[i] >> 1;
  };
  if (page.entries.empty()) return true;
  const Datum* const last = &page.entries[page.entries.size() - page.stride];
  for (const Datum* at = page.entries.data(); at != last; at += page.stride) {
    if (!precedes(at, at + page.stride)) return false;
  }
  return page.right == kNoBlock || precedes(last, page.high_key.data());
}

template <Platform P>
bool BTree<P>::Contains(const IndexKey& key, Cursor& cursor) const {
  const auto is_at = [&](uint64_t at) {
    cursor.next = at + 1;
    if (at >= cursor.end) return false;
    return cursor.leaf == nullptr ? TieOf(LoadedTidAt(at)) == key.tie
                                  : Compare(key, (*cursor.leaf)[at]) == 0 &&
                                        !IsDead((*cursor.leaf)[at]);
  };
  // A loaded entry's key is that of the loaded row, which this may not be.
  if ((cursor.leaf != nullptr || cursor.is_loaded_row) && is_at(cursor.next))
    return true;
  auto block = static_cast<Block>(root_.load());
  for (size_t level = root_level(); level > 0; --level)
    block = ChildOf(block, level, key);
  cursor.leaf = Find(block);
  cursor.end =
      cursor.leaf != nullptr ? cursor.leaf->size() : RanksOn(block).second;
  return is_at(cursor.leaf != nullptr ? LowerBound(key, *cursor.leaf)
                                      : RankOf(key));
}

template <Platform P>
typename BTree<P>::Page& BTree<P>::NewPage(size_t level) {
  Page& page = *new (arena_.Allocate()) Page();
  page.level = level;
  page.stride = columns_ + (level == 0 ? 1 : 2);
  return page;
}

// A leaf whose rows follow one another in the heap, as a primary key's do, is
// quicker to fill a column at a time. False if it is not such a one.
template <Platform P>
bool BTree<P>::FillInHeapOrder(Page& page, uint64_t first, uint64_t end) const {
  if (first == end) return true;
  const uint64_t position = index_.loaded->PositionAt(first);
  if (!index_.loaded->IsHeapOrder()) return false;
  page.entries.resize((end - first) * page.stride);
  for (size_t i = 0; i < columns_; ++i) {
    heap_.table().loaded->FetchColumn(static_cast<size_t>(index_.columns[i]),
                                      position, end - first, page[0] + i,
                                      page.stride);
  }
  Tid tid = heap_.layout().LoadedTid(position);
  // A heap page at a time, within which the TIDs simply count up.
  for (Datum* word = page[0] + columns_; first < end;
       tid = {tid.block + 1, 0}) {
    const uint64_t count = std::min<uint64_t>(
        heap_.layout().loaded_rows - tid.offset, end - first);
    const uint32_t packed = heap_.layout().Pack(tid);
    for (uint32_t i = 0; i < count; ++i)
      word[i * page.stride] = 2 * Datum{(packed + i) ^ tie_mask_};
    first += count;
    if (first < end) word += count * page.stride;
  }
  return true;
}

template <Platform P>
void BTree<P>::Build(Page& page, Block place) const {
  const size_t level = page.level;
  const auto append = [&](const IndexKey& key, std::vector<Datum>& to) {
    for (size_t i = 0; i < columns_; ++i) to.push_back(key.values[i]);
    to.push_back(2 * key.tie);
  };
  const uint64_t first = place * spans_[level];
  const uint64_t end = std::min(first + spans_[level], loaded_);
  const uint64_t step = level == 0 ? 1 : spans_[level - 1];
  page.entries.reserve(((end - first) / step + 16) * page.stride);
  IndexKey least;
  least.values.fill(kNull);
  const bool is_filled = level == 0 && FillInHeapOrder(page, first, end);
  for (uint64_t rank = first; rank < end && !is_filled; rank += step) {
    append(level == 0  ? LoadedKeyAt(rank)
           : rank == 0 ? least
                       : SeparatorAt(rank),
           page.entries);
    if (level > 0)
      page.entries.push_back(first_blocks_[level - 1] +
                             static_cast<Block>(rank / step));
  }
  page.used_bytes = level == 0
                        ? static_cast<size_t>(static_cast<double>(page.size()) *
                                              loaded_entry_bytes_)
                        : page.size() * entry_bytes();
  if (place > 0) page.left = first_blocks_[level] + place - 1;
  if (end == loaded_) return;
  page.right = first_blocks_[level] + place + 1;
  append(SeparatorAt(end), page.high_key);
}

template <Platform P>
typename BTree<P>::Page& BTree<P>::ToChange(Block block) {
  if (Page* page = pages_.Find(block)) return *page;
  const std::lock_guard guard(store_mutex_);
  if (Page* page = pages_.Find(block)) return *page;
  const auto level = static_cast<size_t>(
      std::upper_bound(first_blocks_.begin(), first_blocks_.end(), block) -
      first_blocks_.begin() - 1);
  Page& page = NewPage(level);
  Build(page, block - first_blocks_[level]);
  if (past_ != nullptr)
    std::construct_at(&page.lsn, past_->NoteFirstChange(block));
  pages_.Set(block, &page);
  return page;
}

// _bt_allocbuf.
template <Platform P>
typename BTree<P>::Located BTree<P>::AddPage(Backend<P>& backend,
                                             size_t level) {
  const LockTag tag = TagOf(LockTagType::kExtension, index_.relation);
  backend.locks().Acquire(tag, HeavyMode::kExclusive, {backend.depth()});
  const Block block = blocks_++;
  if (block >= kMaxBlocks || level >= kMaxLevels) throw std::bad_alloc();
  {
    const std::lock_guard guard(store_mutex_);
    pages_.Set(block, &NewPage(level));
  }
  Located added = {block,
                   backend.ReadNew({index_.relation, Fork::kMain, block})};
  backend.locks().Release(tag, HeavyMode::kExclusive);
  return added;
}

template class BTree<ThisPlatform>;

}  // namespace lwsim::internal
