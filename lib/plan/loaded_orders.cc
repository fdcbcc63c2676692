#include "plan/loaded_orders.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <utility>

#include "plan/keyed_order.h"

namespace lwsim::internal {
namespace {

// Empty if no order is within the limits.
using OrderRecipe = std::function<OrderPointer()>;

class DeferredOrder final : public KeyedOrder {
 public:
  DeferredOrder(KeyedRows rows, OrderRecipe recipe)
      : KeyedOrder(std::move(rows)), recipe_(std::move(recipe)) {}

  uint64_t PositionAt(uint64_t rank) const override {
    return Made().PositionAt(rank);
  }
  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    return Made().CountBelow(prefix);
  }

 private:
  const LoadedOrder& Made() const {
    // Pairs with the release below, so that a reader sees the whole order.
    if (!is_made_.load(std::memory_order_acquire)) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (order_ == nullptr) order_ = recipe_();
      is_made_.store(true, std::memory_order_release);
    }
    return *order_;
  }

  OrderRecipe recipe_;
  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_made_ = false;
  mutable OrderPointer order_;
};

// An order of some rows, and as one column their positions among all.
class PartialOrder final : public LoadedOrder {
 public:
  PartialOrder(OrderPointer order, std::vector<Piece> positions)
      : order_(std::move(order)), positions_(std::move(positions)) {}

  uint64_t size() const override { return order_->size(); }
  uint64_t DistinctKeys() const override { return order_->DistinctKeys(); }
  uint64_t PositionAt(uint64_t rank) const override {
    return static_cast<uint64_t>(positions_.At(order_->PositionAt(rank), 0));
  }
  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    return order_->CountBelow(prefix);
  }

 private:
  OrderPointer order_;
  PieceList positions_;
};

uint64_t DistinctKeysIn(const Piece& piece, std::span<const int> key) {
  double product = 1;
  uint64_t period = 1;
  for (const int column : key) {
    const Shape shape = piece.ShapeOf(column);
    const LoadedColumn& whole = piece.column(column);
    double values = shape.is_constant() ? 1 : whole.distinct();
    if (shape.is_monotone() && !shape.is_constant()) {
      const auto width = [](const Shape& of) {
        return static_cast<double>(of.most) - static_cast<double>(of.least);
      };
      values = 1 + (values - 1) * width(shape) / width(whole.shape());
    }
    product *= values;
    period =
        CommonPeriod(period, shape.repeats() ? shape.period : 0, piece.size());
  }
  const auto most = static_cast<double>(period != 0 ? period : piece.size());
  return static_cast<uint64_t>(std::min(product + 0.01, most));
}

KeyedRows Keyed(std::shared_ptr<const PieceList> rows, std::vector<int> key) {
  KeyedRows keyed = {std::move(rows), std::move(key), {}, 0};
  const std::vector<Piece>& pieces = keyed.rows->pieces();
  for (const Piece& piece : pieces)
    keyed.distinct += DistinctKeysIn(piece, keyed.key);
  keyed.distinct = std::max<uint64_t>(keyed.distinct, 1);
  for (const int column : keyed.key) {
    if (pieces.size() != 1 || !pieces[0].ShapeOf(column).is_constant()) break;
    keyed.constants.push_back(pieces[0].At(0, column));
  }
  return keyed;
}

OrderRecipe ListingRecipe(const KeyedRows& keyed, uint64_t spare_entries) {
  if (keyed.rows->size() > kMaxListedRows) return nullptr;
  return
      [=] { return ListedOrder(keyed, keyed.rows->size() <= spare_entries); };
}

OrderRecipe Ready(OrderPointer order) {
  return [ready = std::move(order)] { return ready; };
}

// Null unless the shapes alone give the order.
OrderPointer EvidentOrder(const KeyedRows& keyed) {
  const size_t lead = keyed.constants.size();
  if (keyed.rows->size() == 0 || lead == keyed.key.size())
    return HeapOrder(keyed);
  if (keyed.rows->pieces().size() > 1) return nullptr;
  const Shape shape = keyed.rows->pieces()[0].ShapeOf(keyed.key[lead]);
  if (shape.formula && shape.formula->is_affine())
    return AffineOrder(keyed, *shape.formula);
  return shape.rises && shape.is_strict ? HeapOrder(keyed) : nullptr;
}

OrderRecipe RecipeForPiece(const KeyedRows& keyed, uint64_t spare_entries) {
  if (OrderPointer order = EvidentOrder(keyed)) return Ready(std::move(order));
  const Piece& piece = keyed.rows->pieces()[0];
  const std::span<const int> key = keyed.key;
  const size_t lead = keyed.constants.size();
  if (IsInOrder(piece, key)) return Ready(HeapOrder(keyed));
  const bool can_list = piece.size() <= spare_entries;
  uint64_t period = 1;
  for (size_t columns = lead + 1; columns <= key.size(); ++columns) {
    const Shape shape = piece.ShapeOf(key[columns - 1]);
    period = CommonPeriod(period, shape.repeats() ? shape.period : 0,
                          std::min(piece.size() / 2, kMaxListedRows));
    const std::span<const int> rest = key.subspan(columns);
    const Shape next = rest.empty() ? Shape() : piece.ShapeOf(rest[0]);
    const bool rest_falls = next.falls && next.is_strict;
    const bool is_lead = columns == lead + 1;
    if (period == 0 && (!is_lead || can_list)) break;
    if (is_lead && shape.falls && shape.is_strict)
      return Ready(FallingOrder(keyed));
    if (!rest_falls && !IsInOrder(piece, rest)) continue;
    if (is_lead && shape.falls && !rest_falls)
      return Ready(FallingOrder(keyed));
    const bool is_congruent = is_lead && shape.formula &&
                              shape.formula->divisor == 1 &&
                              shape.formula->modulus <= kMaxCongruenceModulus;
    if (is_congruent && (period == 0 || period > spare_entries))
      return Ready(CongruentOrder(keyed, *shape.formula, rest_falls));
    if (period != 0)
      return [=] { return PeriodicOrder(keyed, columns, period, rest_falls); };
  }
  return ListingRecipe(keyed, spare_entries);
}

// If it has only a few, as a queue's status may, each can be ordered alone.
std::vector<Piece> RunsOfLeadingColumn(const KeyedRows& keyed) {
  constexpr double kMostRuns = 8;
  const Piece& piece = keyed.rows->pieces()[0];
  const int column = keyed.key[keyed.constants.size()];
  std::vector<Piece> runs;
  if (!piece.ShapeOf(column).is_monotone() ||
      piece.column(column).distinct() > kMostRuns)
    return runs;
  for (const Selection& run : CutIntoRuns(
           piece.size(), [&](uint64_t at) { return piece.At(at, column); }))
    runs.push_back(piece.Narrowed(run));
  return runs;
}

OrderRecipe RecipeFor(const KeyedRows& keyed, uint64_t spare_entries,
                      uint64_t most_interleaved) {
  const std::vector<Piece>& pieces = keyed.rows->pieces();
  if (pieces.size() == 1) {
    if (OrderRecipe recipe = RecipeForPiece(keyed, spare_entries))
      return recipe;
    const std::vector<Piece> runs = RunsOfLeadingColumn(keyed);
    if (runs.size() < 2) return nullptr;
    return RecipeFor(Keyed(std::make_shared<PieceList>(runs), keyed.key),
                     spare_entries, most_interleaved);
  }
  if (keyed.rows->size() <= spare_entries)
    return ListingRecipe(keyed, spare_entries);
  std::vector<OrderRecipe> recipes;
  bool are_in_turn = true;
  for (const Piece& piece : pieces) {
    const uint64_t start = keyed.rows->start(recipes.size());
    are_in_turn = are_in_turn && IsInOrder(piece, keyed.key) &&
                  (start == 0 || !keyed.IsBelow(start, keyed.KeyAt(start - 1)));
    recipes.push_back(RecipeForPiece(
        Keyed(std::make_shared<PieceList>(std::vector{piece}), keyed.key),
        spare_entries / pieces.size()));
    if (recipes.back() == nullptr) return nullptr;
  }
  if (!are_in_turn && keyed.rows->size() <= most_interleaved)
    return ListingRecipe(keyed, spare_entries);
  return [keyed, recipes] {
    std::vector<OrderPointer> parts;
    parts.reserve(recipes.size());
    for (const OrderRecipe& recipe : recipes) parts.push_back(recipe());
    return MergedOrder(keyed, std::move(parts));
  };
}

OrderPointer WholeOrder(const KeyedRows& keyed, const OrderRequest& request) {
  if (OrderPointer order = EvidentOrder(keyed)) return order;
  const auto choose = [keyed, spare = request.spare_entries,
                       most = request.most_interleaved] {
    return RecipeFor(keyed, spare, most);
  };
  // Up to the limit there is always a way, so even choosing it can wait.
  OrderRecipe recipe = [choose] { return choose()(); };
  if (keyed.rows->size() > kMaxListedRows) recipe = choose();
  if (recipe == nullptr) return nullptr;
  return std::make_shared<DeferredOrder>(keyed, std::move(recipe));
}

}  // namespace

OrderPointer MakeLoadedOrder(const OrderRequest& request) {
  if (request.predicate == nullptr)
    return WholeOrder(Keyed(request.rows, request.key), request);
  const auto numbers = std::make_shared<Batch>(
      1, LoadedColumn(Expression::Slot(0), request.rows->size()));
  std::vector<Piece> kept;
  std::vector<Piece> positions;
  uint64_t start = 0;
  for (const Piece& piece : request.rows->pieces()) {
    const auto chosen = RowsWhere(request.predicate(piece), piece.rows);
    if (!chosen) return nullptr;
    const Piece all = {numbers, Selection::Window(start, piece.size())};
    for (const Selection& some : *chosen) {
      kept.push_back(piece.Narrowed(some));
      positions.push_back(all.Narrowed(some));
    }
    start += piece.size();
  }
  OrderPointer order = WholeOrder(
      Keyed(std::make_shared<PieceList>(std::move(kept)), request.key),
      request);
  if (order == nullptr) return nullptr;
  return std::make_shared<PartialOrder>(std::move(order), std::move(positions));
}

std::optional<uint64_t> FindDuplicateKey(const OrderRequest& request,
                                         const LoadedOrder& order,
                                         bool is_thorough) {
  const auto are_same = [&](uint64_t a, uint64_t b) {
    return std::all_of(request.key.begin(), request.key.end(), [&](int column) {
      const Datum value = request.rows->At(a, column);
      return value != kNull && value == request.rows->At(b, column);
    });
  };
  if (is_thorough) {
    for (uint64_t rank = 1; rank < order.size(); ++rank) {
      const uint64_t position = order.PositionAt(rank);
      if (are_same(order.PositionAt(rank - 1), position)) return position;
    }
    return std::nullopt;
  }
  if (request.predicate != nullptr) return std::nullopt;
  uint64_t start = 0;
  for (const Piece& piece : request.rows->pieces()) {
    if (start > 0 && are_same(0, start)) return start;
    uint64_t period = 1;
    for (const int column : request.key) {
      const Shape shape = piece.ShapeOf(column);
      period = CommonPeriod(period, shape.repeats() ? shape.period : 0,
                            piece.size() - 1);
    }
    if (period != 0 && are_same(start, start + period)) return start;
    for (uint64_t at = 1; at < std::min<uint64_t>(piece.size(), 16); ++at) {
      if (are_same(start + at - 1, start + at)) return start + at;
    }
    start += piece.size();
  }
  return std::nullopt;
}

}  // namespace lwsim::internal
