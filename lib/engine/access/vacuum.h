// Lazy vacuum: vacuumlazy.c.
//
// An item that an index points to cannot be reused, or that entry would lead to
// a stranger's row. So there are three passes: prune each page and note its
// dead items; remove their entries from every index; and only then free the
// items. A scan may have read such an entry already, so the second pass also
// waits for each leaf's pins.
//
// It neither freezes tuples nor truncates the table.

#ifndef LWSIM_LIB_ENGINE_ACCESS_VACUUM_H_
#define LWSIM_LIB_ENGINE_ACCESS_VACUUM_H_

#include <functional>
#include <vector>

#include "engine/access/table.h"

namespace lwsim::internal {

template <Platform P>
class Vacuum {
 public:
  // `pause` is called between pages with the cost of the last, as
  // vacuum_delay_point is, and returns false to abandon the work.
  Vacuum(Backend<P>& backend, Table<P>& table,
         std::function<bool(int cost)> pause)
      : backend_(backend),
        table_(table),
        heap_(*table.heap),
        pause_(std::move(pause)) {}

  // Requires ShareUpdateExclusiveLock on the table. False if it was abandoned.
  bool Run();

  static constexpr int kHitCost = 1;
  static constexpr int kDirtyCost = 20;

 private:
  // Each returns the page's cost.
  int ScanPage(Block block);
  int FreeItems(std::span<const uint32_t> dead);
  bool VacuumIndex(BTree<P>& tree);
  bool MarkIfAllVisible(const Buffer<P>& buffer, Block block);

  Backend<P>& backend_;
  Table<P>& table_;
  Heap<P>& heap_;
  const std::function<bool(int)> pause_;
  std::vector<uint32_t> dead_;  // Packed, and ascending.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_VACUUM_H_
