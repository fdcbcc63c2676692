#include "logs/sums.h"

#include <algorithm>
#include <set>

namespace lwsim::internal {

void SumSorter::Add(const Record& record, const Gap& gap,
                    const LogPlace& place) {
  const bool changes_depth =
      !list_.empty() && list_.back().record.quote_depth != record.quote_depth;
  if (gap.kind > Gap::Kind::kBlank ||
      (changes_depth && IsAllKnown(list_.size()))) {
    EndList();
  }
  if (gap.kind == Gap::Kind::kBlank || changes_depth) {
    after_last_blank_ = list_.size();
    place_after_blank_ = place;
  }
  Group::Key key(record.kind, record.tranche, record.id);
  if (const auto again = positions_.find(key); again != positions_.end()) {
    // Another list has begun: at the last blank line, if that can be.
    const bool at_blank = again->second < after_last_blank_;
    EndListAt(at_blank ? after_last_blank_ : list_.size());
    place_ = place_after_blank_;
  }
  if (list_.empty()) place_ = place;
  positions_[key] = list_.size();
  list_.push_back({std::move(key), record});
  ++size_;
  // A total ends its list, unless it is what begins it.
  if (record.kind == KeyKind::kGrandTotal && list_.size() > 1) EndList();
}

void SumSorter::EndList() {
  if (!list_.empty()) EndListAt(list_.size());
}

bool SumSorter::DropLoneLine(uint64_t line_number) {
  if (list_.size() != 1 || list_[0].record.line_number != line_number ||
      list_[0].record.kind == KeyKind::kGrandTotal) {
    return false;
  }
  list_.clear();
  positions_.clear();
  after_last_blank_ = 0;
  return true;
}

bool SumSorter::IsAllKnown(size_t end) const {
  return std::all_of(
      list_.begin(), list_.begin() + static_cast<ptrdiff_t>(end),
      [&](const Listed& one) {
        return group_of_line_.contains({one.key, one.record.counters});
      });
}

bool SumSorter::Contradicts(const Group& group, size_t end) const {
  const Record& first = group.sums.begin()->second;
  return std::any_of(list_.begin(), list_.begin() + static_cast<ptrdiff_t>(end),
                     [&](const Listed& one) {
                       const auto sum = group.sums.find(one.key);
                       if (sum != group.sums.end()) {
                         return sum->second.counters != one.record.counters;
                       }
                       return std::max(first.kind, one.record.kind) !=
                                  KeyKind::kGrandTotal &&
                              first.Format() != one.record.Format();
                     });
}

std::optional<size_t> SumSorter::GroupFor(size_t end) {
  std::set<size_t> repeated;
  for (size_t i = 0; i < end; ++i) {
    const auto group =
        group_of_line_.find({list_[i].key, list_[i].record.counters});
    if (group != group_of_line_.end()) repeated.insert(group->second);
  }
  for (const size_t group : repeated) {
    if (!Contradicts(groups_[group], end)) return group;
  }
  // Two runs would have some lock in common, so this carries on the last.
  if (!last_group_ || place_.section != last_section_) return std::nullopt;
  Group& last = groups_[*last_group_];
  if (Contradicts(last, end)) return std::nullopt;
  last.joins_unrelated_lists |= list_[0].record.kind != KeyKind::kGrandTotal;
  return last_group_;
}

void SumSorter::Keep(size_t end) {
  last_group_ = GroupFor(end);
  last_section_ = place_.section;
  if (!last_group_) {
    last_group_ = groups_.size();
    groups_.push_back({{}, place_});
  }
  for (size_t i = 0; i < end; ++i) {
    const auto& [key, record] = list_[i];
    const auto [sum, is_new] = groups_[*last_group_].sums.emplace(key, record);
    sum->second.tranche = std::get<std::string>(sum->first);
    group_of_line_[{key, record.counters}] = *last_group_;
    if (!is_new) --size_;
  }
}

void SumSorter::EndListAt(size_t end) {
  if (IsAllKnown(end)) {
    size_ -= end;  // It only quotes, perhaps from several runs.
  } else {
    Keep(end);
  }
  list_.erase(list_.begin(), list_.begin() + static_cast<ptrdiff_t>(end));
  positions_.clear();
  for (size_t i = 0; i < list_.size(); ++i) positions_[list_[i].key] = i;
  after_last_blank_ = 0;
}

}  // namespace lwsim::internal
