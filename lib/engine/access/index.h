#ifndef LWSIM_LIB_ENGINE_ACCESS_INDEX_H_
#define LWSIM_LIB_ENGINE_ACCESS_INDEX_H_

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "engine/access/heap.h"
#include "platform/growing_array.h"

namespace lwsim::internal {

// A build fills leaves to 90% and inner pages to 70%.
inline constexpr Key kKeysPerLeaf = 366;
inline constexpr Block kChildrenPerInnerPage = 285;

// The pages in each level of a B-tree over `rows` integers, from the leaves up.
inline std::vector<Block> IndexLevels(Key rows) {
  std::vector<Block> levels = {(rows + kKeysPerLeaf - 1) / kKeysPerLeaf};
  while (levels.back() > 1) {
    levels.push_back((levels.back() - 1) / kChildrenPerInnerPage + 1);
  }
  return levels;
}

// A table's primary key: a B-tree that keeps the shape it was built with. Pages
// never split, and the entries made by the load are implied, not stored.
template <Platform P>
class Index {
 public:
  struct Entry {
    Tid tid;
    uint32_t added;  // Its place in the pool, or 0 for the load's entry.
    bool is_dead = false;
  };

  // The entries for one key, newest first. The leaf stays pinned.
  struct Scan {
    Key key;
    Buffer<P> leaf;
    absl::InlinedVector<Entry, 8> entries;
  };

  explicit Index(Heap<P>& heap);

  RelationId id() const { return id_; }
  Block blocks() const {
    return std::accumulate(level_sizes_.begin(), level_sizes_.end(), Block{1});
  }

  Scan BeginScan(Backend<P>& backend, Key key);
  // Kills the entries that the caller has marked dead, so that later scans skip
  // them. Until 9.5 it locks the leaf again even if there are none.
  void EndScan(const Backend<P>& backend, const Scan& scan);

  // Checks that no other version of the key is live.
  absl::Status Insert(Backend<P>& backend, Key key, Tid tid);

 private:
  // Under the leaf's content lock; a kill needs it only shared.
  struct Added {
    Plain<P, Key> key;
    Plain<P, uint32_t> tid;
    Plain<P, uint32_t> next;
    Racy<P, bool> is_dead;
  };
  struct Leaf {
    // The added entries are in short chains, where the server would bisect.
    Plain<P, uint32_t>& ChainOf(Key key) { return chains[key % chains.size()]; }

    Plain<P, Lsn> lsn;
    Plain<P, uint32_t> first_free;
    std::array<Racy<P, uint64_t>, (kKeysPerLeaf + 63) / 64> loaded_dead;
    std::array<Plain<P, uint32_t>, 32> chains;
  };

  // Returns the key's leaf, locked shared.
  Buffer<P> Descend(Backend<P>& backend, Key key);
  // These require the leaf's lock.
  void Collect(Scan& scan) const;
  void KillMarked(const Scan& scan);
  uint32_t TakeFreeEntry(Leaf& leaf, Key key);

  Heap<P>& heap_;
  const RelationId id_;
  const std::vector<Block> level_sizes_;  // From the leaves up.
  ZeroedArray<P, Leaf> leaves_;
  const GrowingArray<P, Added, 16> pool_;  // From 1.
  alignas(kCacheLine) Atomic<P, uint32_t> pool_used_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_INDEX_H_
