// The ways to put loaded rows in the order of a key. loaded_orders.cc chooses
// among them.

#ifndef LWSIM_PLAN_KEYED_ORDER_H_
#define LWSIM_PLAN_KEYED_ORDER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "plan/loaded_rows.h"
#include "plan/pieces.h"

namespace lwsim::internal {

struct KeyedRows {
  // Whether the key at `position` sorts before `prefix`.
  bool IsBelow(uint64_t position, std::span<const Datum> prefix) const {
    for (size_t at = 0; at < prefix.size(); ++at) {
      const Datum value = rows->At(position, key[at]);
      if (value != prefix[at]) return value < prefix[at];
    }
    return false;
  }
  std::vector<Datum> KeyAt(uint64_t position) const;

  std::shared_ptr<const PieceList> rows;
  std::vector<int> key;
  // The values of the leading columns that are the same in every row.
  std::vector<Datum> constants;
  uint64_t distinct = 1;
};

class KeyedOrder : public LoadedOrder {
 public:
  explicit KeyedOrder(KeyedRows keyed)
      : keyed_(std::move(keyed)), size_(keyed_.rows->size()) {}

  uint64_t size() const final { return size_; }
  uint64_t DistinctKeys() const final { return keyed_.distinct; }
  // By bisection.
  uint64_t CountBelow(std::span<const Datum> prefix) const override;

 protected:
  const KeyedRows& keyed() const { return keyed_; }

 private:
  KeyedRows keyed_;
  uint64_t size_;
};

using OrderPointer = std::shared_ptr<const LoadedOrder>;

// The first column that varies is base + scale * position.
OrderPointer AffineOrder(KeyedRows keyed, const Formula& formula);
// The rows are in the key's order already.
OrderPointer HeapOrder(KeyedRows keyed);
// The first column that varies falls, and the rest are in order.
OrderPointer FallingOrder(KeyedRows keyed);

// In these two, the other columns are in order, or else all fall strictly.
// The first `columns` repeat after `period` rows, and one period is sorted.
OrderPointer PeriodicOrder(KeyedRows keyed, size_t columns, uint64_t period,
                           bool rest_falls);
// The first column that varies is a remainder, by at most 2^32, with no
// divisor. It takes no memory, and logarithmic time.
inline constexpr uint64_t kMaxCongruenceModulus = uint64_t{1} << 32;
OrderPointer CongruentOrder(KeyedRows keyed, const Formula& formula,
                            bool rest_falls);

// Any rows at all, at four bytes each, or twelve with the first column's
// values.
OrderPointer ListedOrder(KeyedRows keyed, bool keeps_values);
// From the order of each piece.
OrderPointer MergedOrder(KeyedRows keyed, std::vector<OrderPointer> parts);

// Of `count` values base + scale * i, in rising order, how many are less than
// `key`, and whether the next equals it.
struct AffinePlace {
  AffinePlace(Datum base, uint64_t scale, uint64_t count, Datum key) {
    if (key < base) return;
    below = static_cast<uint64_t>(key) - static_cast<uint64_t>(base);
    is_exact = true;
    if (scale != 1) {
      is_exact = below % scale == 0;
      below = below / scale + (is_exact ? 0 : 1);
    }
    if (below >= count) {
      below = count;
      is_exact = false;
    }
  }

  uint64_t below = 0;
  bool is_exact = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_KEYED_ORDER_H_
