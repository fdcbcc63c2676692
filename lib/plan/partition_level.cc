#include "plan/partition_level.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "lwsim/internal/random.h"

namespace lwsim::internal {
namespace {

using KeyValues = std::array<Datum, kMaxKeyColumns>;

// As PostgreSQL has them: a list of nothing but null is next to the default.
bool BoundsAreInOrder(const PartitionBound& a, const PartitionBound& b) {
  const auto rank = [](const PartitionBound& bound) {
    Datum least = kMaxValue;
    for (const Datum value : bound.values) {
      if (value != kNull) least = std::min(least, value);
    }
    return std::tuple(bound.is_default(), bound.modulus, bound.remainder, least,
                      bound.from);
  };
  return rank(a) < rank(b);
}

Datum RoundedDown(Datum value, Datum unit) {
  return value / unit - (value % unit < 0 ? 1 : 0);
}

}  // namespace

PartitionLevel::PartitionLevel(std::vector<int> key,
                               std::vector<PartitionBound> bounds)
    : key_(std::move(key)), null_owner_(static_cast<uint32_t>(bounds.size())) {
  std::stable_sort(bounds.begin(), bounds.end(), BoundsAreInOrder);
  for (const PartitionBound& bound : bounds) children_.push_back(bound.table);
  is_hashed_ = !bounds.empty() && bounds.back().modulus != 0;
  if (!is_hashed_) {
    LayOutRanges(bounds);
    return;
  }
  owners_.assign(static_cast<size_t>(bounds.back().modulus), null_owner_);
  for (uint32_t child = 0; child < bounds.size(); ++child) {
    for (Datum at = bounds[child].remainder; at < bounds.back().modulus;
         at += bounds[child].modulus)
      Claim(owners_[static_cast<size_t>(at)], child);
  }
}

void PartitionLevel::Claim(uint32_t& owner, uint32_t child) {
  if (owner != children_.size() && owner != child)
    overlapping_ = std::max(children_[owner], children_[child]);
  owner = child;
}

// A value in a list is the range from itself to the next integer.
void PartitionLevel::LayOutRanges(const std::vector<PartitionBound>& bounds) {
  const uint32_t none = null_owner_;
  uint32_t fallback = none;
  std::vector<std::tuple<std::vector<Datum>, std::vector<Datum>, uint32_t>> all;
  for (uint32_t child = 0; child < bounds.size(); ++child) {
    const PartitionBound& bound = bounds[child];
    if (bound.is_default()) Claim(fallback, child);
    if (!bound.from.empty()) all.emplace_back(bound.from, bound.to, child);
    for (const Datum value : bound.values) {
      if (value == kNull) {
        Claim(null_owner_, child);
      } else {
        all.push_back({{value}, {std::min(value, kMaxValue - 1) + 1}, child});
      }
    }
  }
  if (null_owner_ == none) null_owner_ = fallback;
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  owners_ = {fallback};
  std::vector<Datum> last;
  for (const auto& [from, to, child] : all) {
    if (from < last) {
      Claim(owners_[owners_.size() - 2], child);
      continue;
    }
    if (from == last) {
      owners_.pop_back();
    } else {
      edges_.insert(edges_.end(), from.begin(), from.end());
    }
    edges_.insert(edges_.end(), to.begin(), to.end());
    owners_.push_back(child);
    owners_.push_back(fallback);
    last = to;
  }
}

size_t PartitionLevel::SegmentOf(const Datum* values) const {
  const size_t width = key_.size();
  if (!is_hashed_) {
    return FirstNotBefore(0, owners_.size() - 1, [&](uint64_t edge) {
      const Datum* const at = &edges_[edge * width];
      return !std::lexicographical_compare(values, values + width, at,
                                           at + width);
    });
  }
  const auto modulus = static_cast<Datum>(owners_.size());
  uint64_t hash = 0;
  for (const Datum value : std::span(values, width)) {
    if (unit_ == 0) {
      hash = Mix(hash + static_cast<uint64_t>(value) + 0x9e3779b97f4a7c15);
    } else {
      const Datum turn = RoundedDown(value, unit_) % modulus + modulus;
      hash = hash % owners_.size() * 1000003 + static_cast<uint64_t>(turn);
    }
  }
  return hash % owners_.size();
}

uint32_t PartitionLevel::ChildOf(const Datum* values) const {
  const Datum* const end = values + key_.size();
  if (!is_hashed_ && std::find(values, end, kNull) != end) return null_owner_;
  return owners_[SegmentOf(values)];
}

std::optional<TableId> PartitionLevel::Route(const Datum* row) const {
  KeyValues values = {};
  for (size_t at = 0; at < key_.size(); ++at) values[at] = row[key_[at]];
  const uint32_t child = ChildOf(values.data());
  if (child == children_.size()) return std::nullopt;
  return children_[child];
}

void PartitionLevel::Prune(std::span<const ColumnRange> ranges,
                           std::vector<TableId>& kept) const {
  KeyValues low = {};
  KeyValues high = {};
  low.fill(kMinValue + 1);
  high.fill(kMaxValue - 1);
  size_t bounded = 0;
  bool is_one_key = true;
  for (size_t at = 0; at < key_.size() && is_one_key; ++at) {
    for (const ColumnRange& range : ranges) {
      if (range.column != key_[at]) continue;
      if (range.least != kNull || range.most != kNull) bounded = at + 1;
      low[at] = std::max(low[at], range.least);
      if (range.most != kNull) high[at] = std::min(high[at], range.most);
    }
    if (low[at] > high[at]) return;
    is_one_key = low[at] == high[at];
  }
  if (bounded == 0 || (is_hashed_ && !is_one_key)) {
    kept.insert(kept.end(), children_.begin(), children_.end());
    return;
  }
  const auto before = static_cast<std::ptrdiff_t>(kept.size());
  const size_t last = SegmentOf(high.data());
  for (size_t at = is_one_key ? last : SegmentOf(low.data()); at <= last; ++at)
    kept.push_back(owners_[at]);
  if (!is_hashed_ && bounded < key_.size()) kept.push_back(null_owner_);
  std::sort(kept.begin() + before, kept.end());
  kept.erase(std::unique(kept.begin() + before, kept.end()), kept.end());
  if (kept.back() == children_.size()) kept.pop_back();
  for (auto child = kept.begin() + before; child != kept.end(); ++child)
    *child = children_[*child];
}

uint64_t PartitionLevel::RoutingPeriod(const Piece& piece) const {
  uint64_t period = 1;
  for (const int column : key_) {
    const Shape shape = piece.ShapeOf(column);
    uint64_t own = shape.repeats() ? shape.period : 0;
    if (unit_ != 0) {
      own = PeriodModulo(shape, unit_ * static_cast<Datum>(owners_.size()),
                         piece.size());
    }
    period = CommonPeriod(period, own, piece.size());
  }
  return period != 0 ? period : piece.size();
}

bool PartitionLevel::RoutesInRuns(const Piece& piece) const {
  // Shorter runs of one hashed value would make too many pieces.
  constexpr double kShortestRun = 4096;
  if (is_hashed_) {
    return key_.size() == 1 && piece.ShapeOf(key_[0]).is_monotone() &&
           piece.column(key_[0]).distinct() * kShortestRun <=
               static_cast<double>(piece.size());
  }
  bool rises = true;
  bool falls = true;
  for (const int column : key_) {
    const Shape shape = piece.ShapeOf(column);
    rises = rises && shape.rises;
    falls = falls && shape.falls;
  }
  return rises || falls;
}

std::optional<std::vector<std::vector<Piece>>> PartitionLevel::Share(
    const std::vector<Piece>& pieces) const {
  std::vector<std::vector<Piece>> shares(children_.size() + 1);
  for (const Piece& piece : pieces) {
    KeyValues values = {};
    const auto key_at = [&](uint64_t index) {
      for (size_t at = 0; at < key_.size(); ++at)
        values[at] = piece.At(index, key_[at]);
      return values.data();
    };
    if (RoutesInRuns(piece)) {
      const auto label = [&](uint64_t index) {
        const Datum* const key = key_at(index);
        return is_hashed_ ? *key : static_cast<Datum>(SegmentOf(key));
      };
      const std::vector<Selection> runs = CutIntoRuns(piece.size(), label);
      for (size_t at = 0; at < runs.size();) {
        Selection run = runs[at];
        const uint32_t child = ChildOf(key_at(run.first));
        while (++at < runs.size() && ChildOf(key_at(runs[at].first)) == child)
          run.size += runs[at].size;
        shares[child].push_back(piece.Narrowed(run));
      }
      continue;
    }
    const uint64_t period = RoutingPeriod(piece);
    if (period > kMaxListedRows) return std::nullopt;
    const std::vector<Selection> dealt =
        Deal(piece.size(), period, shares.size(),
             [&](uint64_t index) { return ChildOf(key_at(index)); });
    for (size_t child = 0; child < shares.size(); ++child) {
      if (dealt[child].size != 0)
        shares[child].push_back(piece.Narrowed(dealt[child]));
    }
  }
  return shares;
}

}  // namespace lwsim::internal
