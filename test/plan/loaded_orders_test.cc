// The oracle evaluates every row's expression, and sorts them all.

#include "plan/loaded_orders.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "lwsim/internal/random.h"
#include "plan/loaded_support.h"

namespace lwsim::internal {
namespace {

Selection AnySelection(Random& random, uint64_t rows) {
  if (random.Below(3) == 0) {
    const uint64_t from = random.Below(static_cast<uint32_t>(rows));
    return Selection::Window(
        from, 1 + random.Below(static_cast<uint32_t>(rows - from)));
  }
  if (random.Below(2) == 0) return Selection::Window(0, rows);
  const uint64_t period =
      1 + random.Below(std::min(static_cast<uint32_t>(rows), 9U));
  return Deal(rows, period, 2, [&](uint64_t at) {
    return at + 1 == period ? 0 : random.Below(2);
  })[0];
}

TEST(LoadedColumn, KeepsEveryPromiseOfItsShape) {
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed, 0);
    const uint64_t rows = 1 + random.Below(200);
    const Expression expression = AnyLoadExpression(random, 3);
    const LoadedColumn column(expression, rows);
    const Selection outer = AnySelection(random, rows);
    const Selection inner = AnySelection(random, outer.size);
    const Selection some = outer.Narrowed(inner);
    const Shape shape = ShapeWithin(column, some);
    std::vector<Datum> values;
    for (uint64_t at = 0; at < inner.size; ++at) {
      ASSERT_EQ(some.At(at), outer.At(inner.At(at))) << seed;
      const Datum value = ValueOfRow(expression, some.At(at));
      ASSERT_EQ(column.At(some.At(at)), value) << seed;
      ASSERT_TRUE(!shape.formula || shape.formula->At(at) == value) << seed;
      ASSERT_TRUE(!shape.is_bounded() ||
                  (value >= shape.least && value <= shape.most))
          << seed;
      if (shape.period != 0 && at >= shape.period) {
        ASSERT_EQ(value, values[at - shape.period] + shape.drift) << seed;
      }
      if (at > 0) {
        ASSERT_FALSE(shape.rises && value < values.back()) << seed;
        ASSERT_FALSE(shape.falls && value > values.back()) << seed;
        ASSERT_FALSE(shape.is_strict && value == values.back()) << seed;
      }
      values.push_back(value);
    }
  }
}

void ExpectSameAsSorting(const LoadedOrder& order, const PieceList& rows,
                         const std::vector<int>& key, bool is_partial,
                         Random& random) {
  std::vector<std::pair<std::vector<Datum>, uint64_t>> entries;
  for (uint64_t position = 0; position < rows.size(); ++position) {
    const Datum truth = rows.At(position, 3);
    if (is_partial && (truth == 0 || truth == kNull)) continue;
    entries.push_back({{}, position});
    for (const int column : key)
      entries.back().first.push_back(rows.At(position, column));
  }
  std::sort(entries.begin(), entries.end());
  ASSERT_EQ(order.size(), entries.size());
  ASSERT_GE(order.DistinctKeys(), 1);
  for (uint64_t rank = 0; rank < entries.size(); ++rank) {
    ASSERT_EQ(order.PositionAt(rank), entries[rank].second) << rank;
    std::vector<Datum> prefix = entries[rank].first;
    prefix.resize(1 + random.Below(static_cast<uint32_t>(key.size())));
    Datum& moved = prefix[random.Below(static_cast<uint32_t>(prefix.size()))];
    if (moved != kNull) moved += Datum{random.Below(3)} - 1;
    if (random.Below(20) == 0) moved = random.Below(2) == 0 ? kNull : INT64_MAX;
    const auto below = std::lower_bound(entries.begin(), entries.end(),
                                        std::pair(prefix, uint64_t{0}));
    ASSERT_EQ(order.CountBelow(prefix), below - entries.begin()) << rank;
  }
}

TEST(LoadedOrder, IsWhatSortingGives) {
  for (uint64_t seed = 0; seed < 2500 && !HasFatalFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, 1);
    std::vector<Piece> pieces;
    for (uint32_t left = random.Below(4) == 0 ? 3 : 1; left > 0; --left) {
      const uint64_t rows = 1 + random.Below(120);
      auto batch = std::make_shared<Batch>();
      for (int column = 0; column < 4; ++column)
        batch->emplace_back(AnyLoadExpression(random, 2), rows);
      pieces.push_back({batch, AnySelection(random, rows)});
    }
    OrderRequest request = {std::make_shared<PieceList>(pieces), {0, 1, 2}};
    request.key.resize(1 + random.Below(3));
    request.spare_entries = random.Below(4) == 0 ? 1000 : 0;
    request.most_interleaved = 0;
    if (random.Below(4) == 0) {
      request.predicate = [](const Piece& piece) -> const LoadedColumn& {
        return piece.column(3);
      };
    }
    ExpectSameAsSorting(*MakeLoadedOrder(request), *request.rows, request.key,
                        request.predicate != nullptr, random);
  }
}

std::shared_ptr<const PieceList> RowsOfOneColumn(const Expression& expression,
                                                 uint64_t rows) {
  return std::make_shared<PieceList>(std::vector<Piece>{
      {std::make_shared<Batch>(1, LoadedColumn(expression, rows)),
       Selection::Window(0, rows)}});
}

TEST(LoadedOrder, OrdersABillionRemaindersWithoutListingThem) {
  using Op = Expression::Op;
  const auto rows = RowsOfOneColumn(
      By(Op::kModulo, By(Op::kMultiply, Expression::Slot(0), 2654435761),
         Datum{1} << 32),
      1'000'000'000);
  const auto order = MakeLoadedOrder({rows, {0}});
  ASSERT_NE(order, nullptr);
  for (uint64_t rank = 0; rank + 1 < rows->size(); rank += 7'777'777) {
    const Datum key = rows->At(order->PositionAt(rank), 0);
    EXPECT_LT(key, rows->At(order->PositionAt(rank + 1), 0));
    EXPECT_EQ(order->CountBelow({&key, 1}), rank);
  }
}

TEST(LoadedOrder, IsRefusedIfTooManyRowsWouldBeListed) {
  const Expression hash = RowHash(Expression::Slot(0), 1);
  EXPECT_EQ(MakeLoadedOrder({RowsOfOneColumn(hash, kMaxListedRows + 2), {0}}),
            nullptr);
  EXPECT_NE(MakeLoadedOrder({RowsOfOneColumn(hash, kMaxListedRows), {0}}),
            nullptr);
}

TEST(LoadedOrder, MayBeFirstSearchedByManyThreadsAtOnce) {
  const auto rows = RowsOfOneColumn(RowHash(Expression::Slot(0), 1), 5000);
  const auto order = MakeLoadedOrder({rows, {0}});
  std::vector<std::jthread> threads;
  for (uint64_t rank = 0; rank < 4; ++rank) {
    threads.emplace_back([&, rank] {
      const Datum key = rows->At(order->PositionAt(rank), 0);
      EXPECT_EQ(order->CountBelow({&key, 1}), rank);
    });
  }
}

}  // namespace
}  // namespace lwsim::internal
