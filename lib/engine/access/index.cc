#include "engine/access/index.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Index<P>::Index(Heap<P>& heap)
    : heap_(heap),
      id_(static_cast<RelationId>(heap.shape().id + 1)),
      level_sizes_(IndexLevels(heap.shape().rows)),
      leaves_(level_sizes_.front(), "index leaves"),
      pool_({.limit = 2 * size_t{heap.shape().rows} + (1 << 20)},
            "index leaves") {
  leaves_.Prefault(std::min(leaves_.size(), size_t{1} << 15));  // 6 MB.
}

template <Platform P>
Buffer<P> Index<P>::Descend(Backend<P>& backend, Key key) {
  // Block 0 is the metapage, which backends cache; then come the levels.
  Leaf& data = leaves_[key / kKeysPerLeaf];
  Prefetch<P>(&data.ChainOf(key));
  Prefetch<P>(&data.loaded_dead[key % kKeysPerLeaf / 64]);
  std::array<Block, 4> path{};
  Block first = 1;
  Block place = key / kKeysPerLeaf;
  for (size_t level = 0; level < level_sizes_.size(); ++level) {
    path[level] = first + place;
    first += level_sizes_[level];
    place /= kChildrenPerInnerPage;
  }
  for (size_t level = level_sizes_.size() - 1; level > 0; --level) {
    const Buffer<P> inner = backend.Read({id_, Fork::kMain, path[level]});
    const Hold hold(inner.content(), kShared);
  }
  Buffer<P> leaf = backend.Read({id_, Fork::kMain, path[0]});
  leaf.content().Lock(kShared);
  return leaf;
}

template <Platform P>
void Index<P>::Collect(Scan& scan) const {
  Leaf& leaf = leaves_[scan.key / kKeysPerLeaf];
  for (uint32_t at = leaf.ChainOf(scan.key).get(); at != 0;
       at = pool_[at].next.get()) {
    const Added& added = pool_[at];
    if (added.key.get() == scan.key && !added.is_dead.get()) {
      scan.entries.push_back(
          {heap_.shape().layout.Unpack(added.tid.get()), at});
    }
  }
  const Key bit = scan.key % kKeysPerLeaf;
  if ((leaf.loaded_dead[bit / 64].get() >> bit % 64 & 1) == 0) {
    scan.entries.push_back({heap_.LoadedTid(scan.key), 0});
  }
}

template <Platform P>
void Index<P>::KillMarked(const Scan& scan) {
  for (const Entry& entry : scan.entries) {
    if (!entry.is_dead) continue;
    if (entry.added == 0) {
      const Key bit = scan.key % kKeysPerLeaf;
      auto& word = leaves_[scan.key / kKeysPerLeaf].loaded_dead[bit / 64];
      word.set(word.get() | uint64_t{1} << bit % 64);
    } else if (pool_[entry.added].tid.get() ==
               heap_.shape().layout.Pack(entry.tid)) {
      // Otherwise another has killed it, and an insertion has reused it.
      pool_[entry.added].is_dead.set(true);
    }
    scan.leaf.MarkHinted();
  }
}

template <Platform P>
typename Index<P>::Scan Index<P>::BeginScan(Backend<P>& backend, Key key) {
  Scan scan = {key, Descend(backend, key), {}};
  try {
    Collect(scan);
  } catch (const std::bad_alloc&) {
    scan.leaf.content().Unlock(kShared);
    throw;
  }
  scan.leaf.content().Unlock(kShared);
  return scan;
}

template <Platform P>
void Index<P>::EndScan(const Backend<P>& backend, const Scan& scan) {
  if (!backend.settings().index_relock &&
      std::none_of(scan.entries.begin(), scan.entries.end(),
                   [](const Entry& entry) { return entry.is_dead; })) {
    return;
  }
  const Hold hold(scan.leaf.content(), kShared);
  KillMarked(scan);
}

// Returns 0 if there is none. An entry never leaves its leaf, whose lock
// therefore guards it for good.
template <Platform P>
uint32_t Index<P>::TakeFreeEntry(Leaf& leaf, Key key) {
  for (Plain<P, uint32_t>* link = &leaf.ChainOf(key); link->get() != 0;) {
    const uint32_t at = link->get();
    if (pool_[at].is_dead.get()) {
      link->set(pool_[at].next.get());
      pool_[at].next.set(leaf.first_free.get());
      leaf.first_free.set(at);
    } else {
      link = &pool_[at].next;
    }
  }
  if (const uint32_t at = leaf.first_free.get(); at != 0) {
    leaf.first_free.set(pool_[at].next.get());
    return at;
  }
  const uint32_t at = pool_used_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (at >= pool_.limit()) return 0;
  pool_.MakeRoomFor(at);
  return at;
}

template <Platform P>
absl::Status Index<P>::Insert(Backend<P>& backend, Key key, Tid tid) {
  const TableShape& table = heap_.shape();
  Scan scan = {key, Descend(backend, key), {}};
  scan.leaf.content().Unlock(kShared);
  const Hold hold(scan.leaf.content(), kExclusive);
  Collect(scan);
  for (Entry& entry : scan.entries) {
    const Buffer<P> buffer = heap_.relation().Read(backend, entry.tid.block);
    const auto found =
        heap_.SearchChain(backend, buffer, entry.tid, Heap<P>::Reader::kDirty);
    if (found.row) {
      return absl::InternalError(absl::StrCat(
          std::string(table.name), " has two live versions of row ", key + 1));
    }
    entry.is_dead = found.all_dead;
  }
  KillMarked(scan);

  Leaf& leaf = leaves_[key / kKeysPerLeaf];
  const uint32_t at = TakeFreeEntry(leaf, key);
  if (at == 0) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the index of ", std::string(table.name), " is full"));
  }
  pool_[at].key.set(key);
  pool_[at].tid.set(table.layout.Pack(tid));
  pool_[at].is_dead.set(false);
  pool_[at].next.set(leaf.ChainOf(key).get());
  leaf.ChainOf(key).set(at);

  if (table.logged) {
    constexpr size_t kEntryBytes = 16;
    constexpr size_t kSpecialBytes = 16;
    // As built, with its high key and the new entry.
    const size_t entries = std::min(table.rows, kKeysPerLeaf) + 2;
    const size_t used_bytes = kPageHeaderBytes + kSpecialBytes +
                              entries * (kEntryBytes + kLinePointerBytes);
    leaf.lsn.set(
        backend.Log(kIndexInsertRecord,
                    {PageChange(leaf.lsn.get(), used_bytes, kEntryBytes)}));
  }
  scan.leaf.MarkDirty(leaf.lsn.get());
  return absl::OkStatus();
}

template class Index<ThisPlatform>;

}  // namespace lwsim::internal
