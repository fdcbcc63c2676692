// The orders that sort some rows, or merge other orders.

#include <algorithm>
#include <limits>

#include "plan/keyed_order.h"

namespace lwsim::internal {
namespace {

struct SortEntry {
  Datum value;
  uint32_t position;
  bool starts_group;
};

// By one column at a time, so that memory does not grow with the key's width.
void SortEntries(const PieceList& rows, std::span<const int> key,
                 SortEntry* begin, SortEntry* end) {
  if (key.empty() || end - begin == 1) {
    begin->starts_group = true;
    return;
  }
  for (SortEntry* entry = begin; entry != end; ++entry)
    entry->value = rows.At(entry->position, key.front());
  std::sort(begin, end, [](const SortEntry& a, const SortEntry& b) {
    return a.value != b.value ? a.value < b.value : a.position < b.position;
  });
  while (begin != end) {
    SortEntry* next = begin + 1;
    while (next != end && next->value == begin->value) ++next;
    SortEntries(rows, key.subspan(1), begin, next);
    begin = next;
  }
}

std::vector<SortEntry> SortFirstRows(const KeyedRows& keyed, size_t columns,
                                     uint64_t count) {
  std::vector<SortEntry> entries(count);
  for (uint32_t at = 0; at < count; ++at) entries[at].position = at;
  SortEntries(*keyed.rows, std::span(keyed.key).first(columns), entries.data(),
              entries.data() + count);
  return entries;
}

class ByList final : public KeyedOrder {
 public:
  ByList(KeyedRows rows, bool keeps_values) : KeyedOrder(std::move(rows)) {
    positions_.reserve(size());
    for (const SortEntry& entry :
         SortFirstRows(keyed(), keyed().key.size(), size()))
      positions_.push_back(entry.position);
    if (!keeps_values) return;
    values_.reserve(size());
    for (const uint32_t position : positions_)
      values_.push_back(keyed().rows->At(position, keyed().key[0]));
  }

  uint64_t PositionAt(uint64_t rank) const override { return positions_[rank]; }
  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    if (values_.empty() || prefix.empty())
      return KeyedOrder::CountBelow(prefix);
    return FirstNotBefore(0, size(), [&](uint64_t rank) {
      if (values_[rank] != prefix[0]) return values_[rank] < prefix[0];
      return prefix.size() > 1 && keyed().IsBelow(positions_[rank], prefix);
    });
  }

 private:
  std::vector<uint32_t> positions_;
  std::vector<Datum> values_;
};

// A group is the rows with one value of the columns that repeat: its offsets
// in the first period, then in the second, and so on.
class ByPeriod final : public KeyedOrder {
 public:
  ByPeriod(KeyedRows rows, size_t columns, uint64_t period, bool rest_falls)
      : KeyedOrder(std::move(rows)),
        columns_(columns),
        period_(period),
        rest_falls_(rest_falls) {
    uint64_t rank = 0;
    const auto start_group = [&] {
      groups_.push_back({static_cast<uint32_t>(offsets_.size()),
                         static_cast<uint32_t>(rank)});
    };
    offsets_.reserve(period);
    for (const SortEntry& entry : SortFirstRows(keyed(), columns, period)) {
      if (entry.starts_group) start_group();
      offsets_.push_back(entry.position);
      rank += size() / period + (entry.position < size() % period ? 1 : 0);
    }
    start_group();
    groups_.shrink_to_fit();
  }

  uint64_t PositionAt(uint64_t rank) const override {
    const uint64_t group = FirstNotBefore(
        0, groups_.size() - 1,
        [&](uint64_t at) { return groups_[at + 1].rank <= rank; });
    return PositionIn(group, rank);
  }

  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    const auto head = prefix.first(std::min(prefix.size(), columns_));
    const uint64_t last = groups_.size() - 1;
    const uint64_t group = FirstNotBefore(0, last, [&](uint64_t at) {
      return keyed().IsBelow(offsets_[groups_[at].offset], head);
    });
    if (group == last || prefix.size() <= columns_) return groups_[group].rank;
    return FirstNotBefore(
        groups_[group].rank, groups_[group + 1].rank, [&](uint64_t rank) {
          return keyed().IsBelow(PositionIn(group, rank), prefix);
        });
  }

 private:
  struct Group {
    uint32_t offset;  // The first of its own in offsets_.
    uint32_t rank;
  };

  uint64_t PositionIn(uint64_t group, uint64_t rank) const {
    const Group own = groups_[group];
    const Group next = groups_[group + 1];
    const uint64_t nth = rest_falls_ ? next.rank - 1 - rank : rank - own.rank;
    const uint64_t count = next.offset - own.offset;
    return nth / count * period_ + offsets_[own.offset + nth % count];
  }

  size_t columns_;
  uint64_t period_;
  bool rest_falls_;
  std::vector<uint32_t> offsets_;
  std::vector<Group> groups_;  // And the end.
};

class ByMerging final : public KeyedOrder {
 public:
  ByMerging(KeyedRows rows, std::vector<OrderPointer> parts)
      : KeyedOrder(std::move(rows)), parts_(std::move(parts)) {
    for (size_t part = 1; part < parts_.size() && are_in_turn_; ++part) {
      are_in_turn_ = !keyed().IsBelow(
          PositionIn(part, 0),
          keyed().KeyAt(PositionIn(part - 1, parts_[part - 1]->size() - 1)));
    }
  }

  uint64_t PositionAt(uint64_t rank) const override {
    if (are_in_turn_) {
      const size_t part = keyed().rows->PieceOf(rank);
      return PositionIn(part, rank - keyed().rows->start(part));
    }
    for (size_t part = 0;; ++part) {
      // The other parts can move an entry only so far from its own rank.
      const uint64_t count = parts_[part]->size();
      const uint64_t end = std::min(count, rank + 1);
      const uint64_t own =
          FirstNotBefore(rank - std::min(rank, size() - count), end,
                         [&](uint64_t at) { return RankOf(part, at) < rank; });
      if (own < end && RankOf(part, own) == rank) return PositionIn(part, own);
    }
  }

  uint64_t CountBelow(std::span<const Datum> prefix) const override {
    if (are_in_turn_ && parts_.size() > 8)
      return KeyedOrder::CountBelow(prefix);
    uint64_t count = 0;
    for (const OrderPointer& part : parts_) count += part->CountBelow(prefix);
    return count;
  }

 private:
  uint64_t PositionIn(size_t part, uint64_t own_rank) const {
    return keyed().rows->start(part) + parts_[part]->PositionAt(own_rank);
  }

  // An equal key comes first if its piece does.
  uint64_t RankOf(size_t part, uint64_t own_rank) const {
    std::vector<Datum> key = keyed().KeyAt(PositionIn(part, own_rank));
    uint64_t rank = own_rank;
    for (size_t other = part + 1; other < parts_.size(); ++other)
      rank += parts_[other]->CountBelow(key);
    while (!key.empty() && key.back() == std::numeric_limits<Datum>::max())
      key.pop_back();
    if (key.empty()) return rank + keyed().rows->start(part);
    ++key.back();
    for (size_t other = 0; other < part; ++other)
      rank += parts_[other]->CountBelow(key);
    return rank;
  }

  std::vector<OrderPointer> parts_;
  bool are_in_turn_ = true;  // No part has a key below one of the last part's.
};

}  // namespace

OrderPointer ListedOrder(KeyedRows keyed, bool keeps_values) {
  return std::make_shared<ByList>(std::move(keyed), keeps_values);
}

OrderPointer PeriodicOrder(KeyedRows keyed, size_t columns, uint64_t period,
                           bool rest_falls) {
  return std::make_shared<ByPeriod>(std::move(keyed), columns, period,
                                    rest_falls);
}

OrderPointer MergedOrder(KeyedRows keyed, std::vector<OrderPointer> parts) {
  return std::make_shared<ByMerging>(std::move(keyed), std::move(parts));
}

}  // namespace lwsim::internal
