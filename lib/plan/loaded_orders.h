#ifndef LWSIM_PLAN_LOADED_ORDERS_H_
#define LWSIM_PLAN_LOADED_ORDERS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "plan/loaded_rows.h"
#include "plan/pieces.h"

namespace lwsim::internal {

struct OrderRequest {
  std::shared_ptr<const PieceList> rows;
  std::vector<int> key;
  // For a partial index: its predicate, over a piece's batch.
  std::function<const LoadedColumn&(const Piece&)> predicate = nullptr;
  // Up to so many entries, a list is preferred to slower arithmetic.
  uint64_t spare_entries = uint64_t{1} << 21;
  // The same, for merging pieces whose keys interleave, which is slower still.
  uint64_t most_interleaved = kMaxListedRows;
};

// Any sorting is left until the order is first searched. Null if more than
// kMaxListedRows would have to be listed.
std::shared_ptr<const LoadedOrder> MakeLoadedOrder(const OrderRequest& request);

// The position of a row whose key has no null and is another's too. With
// `is_thorough` none is missed; otherwise it looks only where that is cheap.
std::optional<uint64_t> FindDuplicateKey(const OrderRequest& request,
                                         const LoadedOrder& order,
                                         bool is_thorough);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_LOADED_ORDERS_H_
