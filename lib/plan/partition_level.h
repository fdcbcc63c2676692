#ifndef LWSIM_PLAN_PARTITION_LEVEL_H_
#define LWSIM_PLAN_PARTITION_LEVEL_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "plan/catalog.h"
#include "plan/pieces.h"

namespace lwsim::internal {

inline constexpr Datum kMinValue = kNull;
inline constexpr Datum kMaxValue = std::numeric_limits<Datum>::max();
inline constexpr Datum kMaxHashModulus = 65536;

// With nothing set, it is the default partition's.
struct PartitionBound {
  bool is_default() const {
    return from.empty() && values.empty() && modulus == 0;
  }

  TableId table = 0;
  std::vector<Datum> from = {};
  std::vector<Datum> to = {};  // Exclusive.
  std::vector<Datum> values = {};
  Datum modulus = 0;  // Each divides the greatest.
  Datum remainder = 0;
};

// The partitions of one table, by hash, range or list.
class PartitionLevel final : public PartitionMap {
 public:
  PartitionLevel(std::vector<int> key, std::vector<PartitionBound> bounds);

  std::span<const TableId> children() const override { return children_; }
  std::optional<TableId> Route(const Datum* row) const override;
  void Prune(std::span<const ColumnRange> ranges,
             std::vector<TableId>& kept) const override;

  // A partition that would take some of another's rows.
  std::optional<TableId> overlapping() const { return overlapping_; }
  bool is_hashed() const { return is_hashed_; }
  // For rows that have the key's columns elsewhere.
  void set_key(std::vector<int> key) { key_ = std::move(key); }
  // Hashing would scatter too many rows to list. Keys that are `unit` apart go
  // instead to the partitions in turn, so that each one's can be computed.
  void TakeInTurn(Datum unit) { unit_ = unit; }

  // By child, its share of `pieces`; and last, what none takes. Empty if more
  // than kMaxListedRows of one piece would have to be listed.
  std::optional<std::vector<std::vector<Piece>>> Share(
      const std::vector<Piece>& pieces) const;

 private:
  void Claim(uint32_t& owner, uint32_t child);
  void LayOutRanges(const std::vector<PartitionBound>& bounds);
  // These take the values of the key.
  size_t SegmentOf(const Datum* values) const;
  uint32_t ChildOf(const Datum* values) const;
  uint64_t RoutingPeriod(const Piece& piece) const;
  bool RoutesInRuns(const Piece& piece) const;

  std::vector<int> key_;
  std::vector<TableId> children_;
  // Below, a child is an index in children_, whose size stands for none.
  // By segment: a hash's remainder, or else the keys between two edges.
  std::vector<uint32_t> owners_;
  std::vector<Datum> edges_;  // Keys end to end, rising.
  uint32_t null_owner_;
  bool is_hashed_ = false;
  Datum unit_ = 0;
  std::optional<TableId> overlapping_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_PARTITION_LEVEL_H_
