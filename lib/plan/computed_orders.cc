// The orders that take no memory.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "plan/keyed_order.h"

namespace lwsim::internal {
namespace {

// CountBelow, if the columns that never vary settle it.
std::optional<uint64_t> CountByConstants(const KeyedRows& keyed,
                                         std::span<const Datum> prefix) {
  const std::vector<Datum>& constants = keyed.constants;
  for (size_t at = 0; at < constants.size() && at < prefix.size(); ++at) {
    if (constants[at] != prefix[at])
      return constants[at] < prefix[at] ? keyed.rows->size() : 0;
  }
  if (prefix.size() <= constants.size()) return 0;
  return std::nullopt;
}

class ByAffineKey final : public KeyedOrder {
 public:
  ByAffineKey(KeyedRows rows, const Formula& formula)
      : KeyedOrder(std::move(rows)),
        is_reversed_(formula.scale < 0),
        least_(formula.At(is_reversed_ ? size() - 1 : 0)),
        scale_(static_cast<uint64_t>(std::abs(formula.scale))) {}

  uint64_t PositionAt(uint64_t rank) const override {
    return is_reversed_ ? size() - 1 - rank : rank;
  }
  bool IsHeapOrder() const override { return !is_reversed_; }
  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    if (const auto count = CountByConstants(keyed(), prefix)) return *count;
    const size_t lead = keyed().constants.size();
    const AffinePlace place(least_, scale_, size(), prefix[lead]);
    const bool rest_is_below = prefix.size() > lead + 1 && place.is_exact &&
                               keyed().IsBelow(PositionAt(place.below), prefix);
    return place.below + (rest_is_below ? 1 : 0);
  }

 private:
  bool is_reversed_;
  Datum least_;
  uint64_t scale_;
};

class ByPosition final : public KeyedOrder {
 public:
  using KeyedOrder::KeyedOrder;

  uint64_t PositionAt(uint64_t rank) const override { return rank; }
  bool IsHeapOrder() const override { return true; }
};

// Runs of one value are taken from the last to the first, each forwards.
class ByFallingKey final : public KeyedOrder {
 public:
  using KeyedOrder::KeyedOrder;

  uint64_t PositionAt(uint64_t rank) const override {
    const PieceList& rows = *keyed().rows;
    const int column = keyed().key[keyed().constants.size()];
    const uint64_t mirror = size() - 1 - rank;
    const Datum value = rows.At(mirror, column);
    const uint64_t from = FirstNotBefore(
        0, mirror, [&](uint64_t at) { return rows.At(at, column) > value; });
    const uint64_t to = FirstNotBefore(mirror, size(), [&](uint64_t at) {
      return rows.At(at, column) == value;
    });
    return from + (to - 1 - mirror);
  }
};

// The sum of (a * i + b) / m for i below n, by Euclid's steps. Only differences
// of it are used, so it may wrap.
uint64_t SumOfQuotients(uint64_t n, uint64_t m, uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  while (true) {
    sum += n * (n - 1) / 2 * (a / m) + n * (b / m);
    a %= m;
    const uint64_t top = a * n + b % m;
    if (top < m) return sum;
    n = top / m;
    b = top % m;
    std::swap(m, a);
  }
}

uint64_t InverseModulo(uint64_t number, uint64_t modulus) {
  auto a = static_cast<int64_t>(number);
  auto b = static_cast<int64_t>(modulus);
  int64_t x = 1;
  int64_t y = 0;
  while (b != 0) {
    x = std::exchange(y, x - a / b * y);
    a = std::exchange(b, a % b);
  }
  return static_cast<uint64_t>(x < 0 ? x + static_cast<int64_t>(modulus) : x);
}

// The key rises with the residue (step * position + first) % period, where the
// step is prime to the period. So a residue names a position in the first
// period, and the rows below a residue are lattice points under a line.
class ByResidue final : public KeyedOrder {
 public:
  ByResidue(KeyedRows rows, const Formula& formula, bool rest_falls)
      : KeyedOrder(std::move(rows)), rest_falls_(rest_falls) {
    const uint64_t common = std::gcd(formula.step, formula.modulus);
    period_ = formula.modulus / common;
    step_ = formula.step / common % period_;
    first_ = formula.first / common % period_;
    if (formula.scale < 0) {
      step_ = (period_ - step_) % period_;
      first_ = period_ - 1 - first_;
    }
    inverse_ = InverseModulo(step_, period_);
    scale_ = static_cast<uint64_t>(std::abs(formula.scale)) * common;
    least_ = static_cast<Datum>(static_cast<uint64_t>(formula.At(0)) -
                                first_ * scale_);
    rounds_ = size() / period_;
    rest_ = size() % period_;
    offset_ = SumOfQuotients(rest_, period_, step_, first_);
  }

  uint64_t PositionAt(uint64_t rank) const override {
    // Residues are spread evenly, so the search widens from a guess.
    uint64_t low = rank * period_ / size();
    uint64_t high = low + 1;
    for (uint64_t by = period_ / size() + 1; RowsBelow(low) > rank; by *= 2) {
      high = low;
      low -= std::min(low, by);
    }
    for (uint64_t by = period_ / size() + 1; RowsBelow(high) <= rank; by *= 2) {
      low = high;
      high = std::min(period_, high + by);
    }
    const uint64_t residue = FirstNotBefore(
        low, high - 1, [&](uint64_t at) { return RowsBelow(at + 1) <= rank; });
    return PositionOf(residue, rank - RowsBelow(residue));
  }

  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    if (const auto count = CountByConstants(keyed(), prefix)) return *count;
    const size_t lead = keyed().constants.size();
    const AffinePlace place(least_, scale_, period_, prefix[lead]);
    const uint64_t below = RowsBelow(place.below);
    if (!place.is_exact || prefix.size() == lead + 1) return below;
    return below +
           FirstNotBefore(0, RowsFrom(FirstOf(place.below)), [&](uint64_t nth) {
             return keyed().IsBelow(PositionOf(place.below, nth), prefix);
           });
  }

 private:
  uint64_t RowsBelow(uint64_t residue) const {
    const uint64_t not_below =
        SumOfQuotients(rest_, period_, step_, first_ + period_ - residue) -
        offset_;
    return rounds_ * residue + rest_ - not_below;
  }
  uint64_t FirstOf(uint64_t residue) const {
    return (residue + period_ - first_) % period_ * inverse_ % period_;
  }
  uint64_t RowsFrom(uint64_t start) const {
    return rounds_ + (start < rest_ ? 1 : 0);
  }
  uint64_t PositionOf(uint64_t residue, uint64_t nth) const {
    const uint64_t start = FirstOf(residue);
    return start + (rest_falls_ ? RowsFrom(start) - 1 - nth : nth) * period_;
  }

  bool rest_falls_;
  uint64_t period_;
  uint64_t step_;
  uint64_t first_;
  uint64_t inverse_;
  Datum least_;  // The key is least_ + scale_ * residue.
  uint64_t scale_;
  uint64_t rounds_;  // Whole periods.
  uint64_t rest_;
  uint64_t offset_;
};

}  // namespace

std::vector<Datum> KeyedRows::KeyAt(uint64_t position) const {
  std::vector<Datum> values;
  values.reserve(key.size());
  for (const int column : key) values.push_back(rows->At(position, column));
  return values;
}

uint64_t KeyedOrder::CountBelow(std::span<const Datum> prefix) const {
  return FirstNotBefore(0, size_, [&](uint64_t rank) {
    return keyed_.IsBelow(PositionAt(rank), prefix);
  });
}

OrderPointer AffineOrder(KeyedRows keyed, const Formula& formula) {
  return std::make_shared<ByAffineKey>(std::move(keyed), formula);
}

OrderPointer HeapOrder(KeyedRows keyed) {
  return std::make_shared<ByPosition>(std::move(keyed));
}

OrderPointer FallingOrder(KeyedRows keyed) {
  return std::make_shared<ByFallingKey>(std::move(keyed));
}

OrderPointer CongruentOrder(KeyedRows keyed, const Formula& formula,
                            bool rest_falls) {
  return std::make_shared<ByResidue>(std::move(keyed), formula, rest_falls);
}

}  // namespace lwsim::internal
