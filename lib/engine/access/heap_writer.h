#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_WRITER_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_WRITER_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/access/row_locker.h"

namespace lwsim::internal {

// One backend's insertions, updates and deletions, in any heap. Indexes are the
// caller's to keep up.
template <Platform P>
class HeapWriter {
 public:
  // What differs between a row and its replacement.
  struct Changed {
    bool indexed = false;
    bool key = false;
  };

  struct Updated {
    TupleOutcome outcome;  // If kOk, the new tuple.
    bool is_hot = false;
  };

  // Every RelationId is below `relations`.
  HeapWriter(Backend<P>& backend, size_t relations)
      : backend_(backend),
        locker_(backend),
        target_blocks_(relations, kNoBlock) {}

  RowLocker<P>& locker() { return locker_; }

  // heap_insert.
  absl::StatusOr<Tid> Insert(Heap<P>& heap, const Datum* row,
                             bool is_speculative = false);
  // heap_finish_speculative, or heap_abort_speculative.
  void EndSpeculation(Heap<P>& heap, Tid tid, bool is_kept);
  // heap_update.
  absl::StatusOr<Updated> Update(Heap<P>& heap, Tid tid, const Datum* row,
                                 Changed changed);
  // heap_delete.
  absl::StatusOr<TupleOutcome> Delete(Heap<P>& heap, Tid tid);

 private:
  // A page that is pinned, and locked exclusively.
  struct Place {
    Block block;
    Buffer<P> buffer;
    bool is_new;
  };
  // A page that must be locked along with the one that is found.
  struct Companion {
    Block block;
    const Buffer<P>& buffer;
  };

  // RelationGetBufferForTuple. On success the companion, which must be
  // unlocked, is locked too.
  absl::StatusOr<Place> GetBufferForTuple(Heap<P>& heap,
                                          const Companion* companion);
  // Empty if another has meanwhile added pages, of which the target is now one.
  absl::StatusOr<std::optional<Place>> Extend(Heap<P>& heap,
                                              const Companion* companion);
  absl::StatusOr<Tid> MoveToAnotherPage(Heap<P>& heap, const Buffer<P>& buffer,
                                        Tid tid, const Datum* row);
  std::optional<Buffer<P>> PinMapIfAllVisible(Heap<P>& heap, Block block);
  void ClearAllVisible(Heap<P>& heap, Block block,
                       std::optional<Buffer<P>> map = {});

  Backend<P>& backend_;
  RowLocker<P> locker_;
  std::vector<Block>
      target_blocks_;  // By relation: the last page that had room.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_WRITER_H_
