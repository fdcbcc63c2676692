#ifndef LWSIM_LIB_ENGINE_ACCESS_FREE_SPACE_MAP_H_
#define LWSIM_LIB_ENGINE_ACCESS_FREE_SPACE_MAP_H_

#include <mutex>
#include <set>

#include "engine/backend.h"

namespace lwsim::internal {

// The pages of one table that are thought to have room for a row. Vacuum and
// bulk extension tell it of them, and whoever finds one full takes it out. Only
// the visits to the map's own pages are the server's; the set stands for their
// contents. Thread-safe.
template <Platform P>
class FreeSpaceMap {
 public:
  explicit FreeSpaceMap(RelationId relation) : relation_(relation) {}

  // GetPageWithFreeSpace, or kNoBlock. Callers get different pages in turn.
  Block Find(Backend<P>& backend) {
    Visit(backend, kRoot, kShared);
    const Block block = Next();
    if (block != kNoBlock) {
      Visit(backend, kRoot + 1, kShared);
      Visit(backend, LeafOf(block), kShared);
    }
    return block;
  }

  // RecordAndGetPageWithFreeSpace.
  Block FindInPlaceOf(Backend<P>& backend, Block full) {
    Record(backend, full, /*has_room=*/false);
    const Block block = Next();
    if (block == kNoBlock) Visit(backend, kRoot, kShared);
    return block;
  }

  // RecordPageWithFreeSpace.
  void Record(Backend<P>& backend, Block block, bool has_room) {
    Visit(backend, LeafOf(block), kExclusive);
    const std::lock_guard guard(mutex_);
    has_room ? void(roomy_.insert(block)) : void(roomy_.erase(block));
  }

 private:
  static constexpr Block kRoot = 0;

  static Block LeafOf(Block block) {
    constexpr Block kBlocksPerLeaf = 4069;
    return kRoot + 2 + block / kBlocksPerLeaf;
  }

  void Visit(Backend<P>& backend, Block block, LockMode mode) const {
    const Buffer<P> buffer =
        backend.Read({relation_, Fork::kFreeSpaceMap, block});
    const Hold hold(buffer.content(), mode);
  }

  Block Next() {
    const std::lock_guard guard(mutex_);
    if (roomy_.empty()) return kNoBlock;
    const auto next = roomy_.upper_bound(last_given_);
    return last_given_ = next != roomy_.end() ? *next : *roomy_.begin();
  }

  const RelationId relation_;
  std::mutex mutex_;  // No fiber switches while it holds this.
  std::set<Block> roomy_;
  Block last_given_ = kNoBlock;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_FREE_SPACE_MAP_H_
