#include "plan/partition_level.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "plan/loaded_support.h"

namespace lwsim::internal {
namespace {

std::vector<PartitionBound> AnyBounds(Random& random, size_t width) {
  std::vector<PartitionBound> bounds;
  const uint32_t kind = random.Below(width == 1 ? 3 : 2);
  const uint32_t count = 1 + random.Below(6);
  std::vector<Datum> edge(width, random.Below(3) == 0 ? kMinValue : -9);
  for (uint32_t at = 0; at < count; ++at) {
    PartitionBound& bound = bounds.emplace_back(PartitionBound{10 + at});
    if (kind == 0) {
      bound.modulus = count;
      bound.remainder = at;
    } else if (kind == 1) {
      const auto advance = [&] {
        if (edge[0] == kMinValue) edge.assign(width, -9);
        edge[random.Below(static_cast<uint32_t>(width))] += 1 + random.Below(9);
      };
      if (random.Below(4) == 0) advance();
      bound.from = edge;
      advance();
      bound.to = edge;
    } else {
      bound.values = {at, at == 2 ? kNull : 20 - Datum{at} * 2};
    }
  }
  if (kind != 0 && random.Below(2) == 0) bounds.push_back({99});
  std::reverse(bounds.begin(), bounds.end());
  return bounds;
}

std::optional<TableId> RouteBySearching(
    const std::vector<PartitionBound>& bounds, const std::vector<Datum>& key) {
  std::optional<TableId> fallback;
  for (const PartitionBound& bound : bounds) {
    if (bound.is_default()) fallback = bound.table;
    if (std::count(bound.values.begin(), bound.values.end(), key[0]) != 0 ||
        (!bound.from.empty() &&
         std::count(key.begin(), key.end(), kNull) == 0 && key >= bound.from &&
         key < bound.to))
      return bound.table;
  }
  return fallback;
}

TEST(PartitionLevel, SharesRoutesAndPrunesAlike) {
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, 2);
    const size_t width = 1 + random.Below(2);
    const std::vector<PartitionBound> bounds = AnyBounds(random, width);
    PartitionLevel level(width == 1 ? std::vector{0} : std::vector{0, 1},
                         bounds);
    ASSERT_FALSE(level.overlapping());
    if (level.is_hashed()) level.TakeInTurn(random.Below(4));
    const uint64_t rows = 1 + random.Below(100);
    auto batch = std::make_shared<Batch>();
    for (size_t at = 0; at < width; ++at)
      batch->emplace_back(AnyLoadExpression(random, 2), rows);
    const auto shares = *level.Share({{batch, Selection::Window(0, rows)}});

    uint64_t seen = 0;
    for (size_t child = 0; child < shares.size(); ++child) {
      std::optional<TableId> table;
      if (child < bounds.size()) table = level.children()[child];
      const PieceList share(shares[child], {0, static_cast<int>(width) - 1});
      for (uint64_t position = 0; position < share.size(); ++position, ++seen) {
        std::vector<Datum> key(2);
        share.Fetch(position, key.data());
        key.resize(width);
        ASSERT_EQ(level.Route(key.data()), table);
        ASSERT_TRUE(level.is_hashed() ||
                    RouteBySearching(bounds, key) == table);
        std::vector<ColumnRange> ranges;
        for (size_t at = 0; at < width; ++at) {
          if (key[at] == kNull || random.Below(4) == 0) continue;
          ranges.push_back({static_cast<int>(at), key[at] - random.Below(2) * 5,
                            random.Below(5) == 0 ? kNull : key[at]});
        }
        std::vector<TableId> kept;
        level.Prune(ranges, kept);
        ASSERT_TRUE(!table ||
                    std::count(kept.begin(), kept.end(), *table) == 1);
      }
    }
    ASSERT_EQ(seen, rows);
  }
}

TEST(PartitionLevel, PrunesToTheRangesThatOverlap) {
  const PartitionLevel level(
      {1}, {{7}, {3, {20}, {30}}, {2, {10}, {20}}, {1, {kMinValue}, {10}}});
  const auto kept = [&](std::vector<ColumnRange> ranges) {
    std::vector<TableId> tables;
    level.Prune(ranges, tables);
    return tables;
  };
  using Ids = std::vector<TableId>;
  EXPECT_EQ(kept({{0, 5, 5}}), (Ids{1, 2, 3, 7}));
  EXPECT_EQ(kept({{1, 10, 19}}), (Ids{2}));
  EXPECT_EQ(kept({{1, kNull, 10}}), (Ids{1, 2}));
  EXPECT_EQ(kept({{1, 29, kNull}}), (Ids{3, 7}));
  EXPECT_EQ(kept({{1, 12, kNull}, {1, kNull, 11}}), Ids{});
}

TEST(PartitionLevel, FindsBoundsThatOverlap) {
  EXPECT_EQ(PartitionLevel({0}, {{1, {0}, {10}}, {2, {9}, {20}}}).overlapping(),
            2);
  EXPECT_EQ(PartitionLevel({0}, {{1}, {2}}).overlapping(), 2);
  EXPECT_EQ(PartitionLevel({0}, {{.table = 1, .values = {4, 5}},
                                 {.table = 2, .values = {5}}})
                .overlapping(),
            2);
  EXPECT_EQ(PartitionLevel({0}, {{.table = 1, .modulus = 2, .remainder = 1},
                                 {.table = 2, .modulus = 4, .remainder = 3}})
                .overlapping(),
            2);
}

}  // namespace
}  // namespace lwsim::internal
