// What a table holds when a run starts. Nothing is stored that can be computed,
// so that a hundred million rows cost no more than a hundred. Both classes are
// thread-safe, and neither reaches the platform.

#ifndef LWSIM_PLAN_LOADED_ROWS_H_
#define LWSIM_PLAN_LOADED_ROWS_H_

#include <cstdint>
#include <span>

#include "plan/expression.h"

namespace lwsim::internal {

// One table or leaf partition. Positions are from 0, in the order of the heap.
class LoadedRows {
 public:
  virtual ~LoadedRows() = default;

  virtual uint64_t size() const = 0;
  // Fills in the stored columns.
  virtual void Fetch(uint64_t position, Datum* row) const = 0;
  // One stored column of `count` rows, each `stride` after the last in
  // `values`.
  virtual void FetchColumn(size_t column, uint64_t first, uint64_t count,
                           Datum* values, size_t stride) const = 0;
};

// One index. Ranks are from 0, in order of key and then of position. kNull is
// the least key.
class LoadedOrder {
 public:
  virtual ~LoadedOrder() = default;

  // Fewer than its table's, if it is partial.
  virtual uint64_t size() const = 0;
  virtual uint64_t PositionAt(uint64_t rank) const = 0;
  // Whether each position is known to be its rank.
  virtual bool IsHeapOrder() const { return false; }
  // How many entries sort before `prefix`, which is of the leading columns.
  virtual uint64_t CountBelow(std::span<const Datum> prefix) const = 0;
  // Cheap, and perhaps an estimate. It decides how far duplicates are merged.
  virtual uint64_t DistinctKeys() const = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_LOADED_ROWS_H_
