#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/access/heap_page.h"
#include "engine/access/relation.h"
#include "engine/backend.h"
#include "engine/storage/unloaded_pages.h"
#include "platform/growing_array.h"

namespace lwsim::internal {

struct TableShape {
  constexpr Block LoadedBlocks() const {
    return static_cast<Block>((rows + layout.RowsPerPage() - 1) /
                              layout.RowsPerPage());
  }

  std::string_view name;
  RelationId id;  // Its index has the next.
  HeapLayout layout;
  Key rows;
  bool logged;
};

// In bytes: the largest table whose pages a native run fills before it starts.
inline constexpr size_t kMostLoadedAtOnce = size_t{256} << 20;

struct Row {
  Tid tid;
  Balance balance = 0;
};

// A table of row versions, with HOT chains. It starts freshly
// loaded and vacuumed: rows in key order, with balance 0 and every hint set.
//
// heap.cc reads it, heap_prune.cc prunes it and heap_update.cc changes it.
template <Platform P>
class Heap {
 public:
  enum class Reader : uint8_t { kSnapshot, kDirty };

  struct ChainResult {
    std::optional<Row> row;
    bool all_dead = false;  // The index entry is of no use to anyone.
  };

  struct UpdateResult {
    Tid tid;
    bool needs_index_entry = false;
  };

  struct Totals {
    uint64_t rows = 0;
    Balance balance = 0;
  };

  explicit Heap(const TableShape& shape);

  const TableShape& shape() const { return shape_; }
  const Relation<P>& relation() const { return relation_; }
  Tid LoadedTid(Key key) const;

  // Tells the host that a scan is about to arrive there.
  void PrefetchRow(Tid tid) const {
    const HeapPage<P> page(&pages_[tid.block], shape_.layout);
    Prefetch<P>(&page.header());
    Prefetch<P>(&page.line(tid.line));
  }

  // What a scan does on arriving at a page, which it has pinned but not locked:
  // prunes it, if that is worthwhile and nobody else is there.
  void MaybePrune(Backend<P>& backend, const Buffer<P>& buffer, Block block);

  // Walks the chain that an index entry points to, from its oldest version to
  // the first that the reader sees.
  ChainResult SearchChain(Backend<P>& backend, const Buffer<P>& buffer,
                          Tid root, Reader reader);

  // Tests every version on the page, and returns the visible one with `key`.
  std::optional<Row> ScanPage(Backend<P>& backend, const Buffer<P>& buffer,
                              Block block, Key key);

  // Adds `delta` to a row that a scan has found and still has pinned. As in
  // READ COMMITTED, it waits for other writers and then updates the newest
  // version. `target` is the backend's, for Relation::FindRoom.
  absl::StatusOr<UpdateResult> Update(Backend<P>& backend, Tid tid, Key key,
                                      Balance delta, Block& target);

  // Of the current versions. Requires that every transaction has committed.
  Totals Sum() const;

 private:
  // Where a committed update has put a row, and who that was.
  struct Successor {
    Tid tid;
    Xid xmin;
  };

  HeapPage<P> PageAt(Block block) const {
    if (unloaded_->Contains(block)) [[unlikely]] {
      unloaded_->Load(block, &pages_[block]);
    }
    return {&pages_[block], shape_.layout};
  }
  void LoadRows(HeapPage<P> page, Block block) const;
  Successor SuccessorOf(Tid tid) const;
  // Marks the buffer dirty and, for a logged table, logs the change.
  void LogChange(Backend<P>& backend, const Buffer<P>& buffer, Block block,
                 RecordType type, size_t change_bytes);

  // These two require the exclusive lock, and drop it while they wait. Claim
  // returns nothing if the version is ours to change.
  std::optional<Successor> Claim(Backend<P>& backend, const Buffer<P>& buffer,
                                 Tid tid);
  absl::StatusOr<UpdateResult> Replace(Backend<P>& backend,
                                       const Buffer<P>& buffer, Tid tid,
                                       Key key, Balance delta, Block& target);
  absl::StatusOr<Tid> LockNewest(Backend<P>& backend, Successor next);
  void ClearAllVisible(Backend<P>& backend, Block block,
                       std::optional<Buffer<P>>& map);

  const TableShape shape_;
  Relation<P> relation_;
  const GrowingArray<P, std::byte, 12> pages_;
  std::unique_ptr<UnloadedPages> unloaded_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_H_
