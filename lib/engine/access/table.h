#ifndef LWSIM_LIB_ENGINE_ACCESS_TABLE_H_
#define LWSIM_LIB_ENGINE_ACCESS_TABLE_H_

#include <memory>
#include <vector>

#include "engine/access/btree.h"
#include "engine/access/heap.h"

namespace lwsim::internal {

// A heap and its indexes, in the order of its definition's.
template <Platform P>
struct Table {
  // `label` names its pages in reports of the machine's caches.
  Table(const Catalog& catalog, TableId id, bool is_read,
        std::string_view label, const Settings& settings)
      : heap(std::make_unique<Heap<P>>(catalog.tables[id], is_read, label)) {
    for (const IndexId index : catalog.tables[id].indexes) {
      indexes.push_back(
          std::make_unique<BTree<P>>(catalog.indexes[index], *heap, settings));
    }
  }

  const std::unique_ptr<Heap<P>> heap;
  std::vector<std::unique_ptr<BTree<P>>> indexes;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_TABLE_H_
