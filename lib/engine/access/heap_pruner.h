// Pruning: removing the dead beginnings of a page's HOT chains.
//
// A scan uses a tuple after it has dropped the content lock, with only a pin.
// So pruning needs the exclusive lock and the only pin, and does not wait for
// either. A busy page often goes unpruned, and its rows move to other pages.

#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_PRUNER_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_PRUNER_H_

#include <array>
#include <bitset>

#include "engine/access/heap.h"
#include "engine/access/visibility.h"

namespace lwsim::internal {

// It decides what to do with each item, and changes the page only at the end.
template <Platform P>
class HeapPruner {
 public:
  // heap_page_prune_opt: what a scan does on arriving at a page, which it has
  // pinned but not locked.
  static void PruneIfWorthwhile(Backend<P>& backend, Heap<P>& heap,
                                const Buffer<P>& buffer, Block block);

  // heap_page_prune. Requires the lock for cleanup.
  static void Prune(Backend<P>& backend, Heap<P>& heap, const Buffer<P>& buffer,
                    HeapPage<P> page);

 private:
  struct Change {
    OffsetNumber offset;
    ItemId item;
  };

  HeapPruner(Backend<P>& backend, const Heap<P>& heap, const Buffer<P>& buffer,
             HeapPage<P> page)
      : backend_(backend),
        page_(page),
        layout_(heap.layout()),
        visibility_(backend, buffer, page, heap.table().is_logged) {}

  void DecideAll();
  void PruneChain(OffsetNumber root, ItemId item);
  bool IsRemovable(Liveness liveness, OffsetNumber offset);
  void Decide(OffsetNumber offset, ItemId item);

  Backend<P>& backend_;
  const HeapPage<P> page_;
  const HeapLayout& layout_;
  Visibility<P> visibility_;
  std::bitset<kMaxHeapTuplesPerPage> settled_;
  std::array<Change, kMaxHeapTuplesPerPage> changes_;
  size_t change_count_ = 0;
  Xid prune_xid_ = kInvalidXid;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_PRUNER_H_
