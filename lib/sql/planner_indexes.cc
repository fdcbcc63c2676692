// What one index can do for a scan, and at what cost.

#include <algorithm>
#include <cmath>
#include <utility>

#include "sql/planner_paths.h"

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

constexpr double kRandomPageCost = 4;
// With which one row by a unique key costs 8.27.
constexpr double kDescentCost = 0.2525;
constexpr double kIndexTupleCost = 0.0075;
constexpr double kEntriesOnPage = 367;

// After Mackert and Lohman, with everything cached.
double PagesFetched(double rows, double pages) {
  return std::min(std::ceil(2 * pages * rows / (2 * pages + rows)), pages);
}

}  // namespace

bool PathChooser::Implies(const Expression& predicate) const {
  const std::vector<Expression>& conjuncts = request_.conjuncts;
  if (std::count(conjuncts.begin(), conjuncts.end(), predicate) > 0)
    return true;
  // Otherwise it must hold of each value that its column can have.
  for (const auto& [slot, by] : restrictions_.by_slot) {
    const Expression column = Expression::Slot(relation_.source.first_slot +
                                               static_cast<size_t>(slot));
    if (!by.is_null &&
        predicate ==
            Expression::Of(Op::kNot, {Expression::Of(Op::kIsNull, {column})})) {
      return true;
    }
    if (predicate.arguments.empty() || predicate.arguments[0] != column)
      continue;
    std::vector<Expression> values = by.list;
    if (by.equal) values = {*by.equal};
    const bool is_above =
        predicate.op == Op::kGreater || predicate.op == Op::kGreaterOrEqual;
    const bool is_below =
        predicate.op == Op::kLess || predicate.op == Op::kLessOrEqual;
    if (values.empty() && is_above && by.least) values = {*by.least};
    if (values.empty() && is_below && by.most) values = {*by.most};
    const auto holds = [&](const Expression& value) {
      std::vector<Expression> arguments = predicate.arguments;
      arguments[0] = value;
      return Expression::Of(predicate.op, arguments, predicate.value)
          .always_holds();
    };
    if (!values.empty() && std::all_of(values.begin(), values.end(), holds)) {
      return true;
    }
  }
  return false;
}

void PathChooser::MatchOrder(const SchemaIndex& index, Scan& scan) const {
  if (!order_) return;
  if (scan.list_slot) return;
  scan.is_ordered = scan.is_unique || order_->empty();
  if (scan.is_ordered) return;
  size_t matched = 0;
  std::optional<bool> is_reversed;  // From how the index was declared.
  for (size_t i = 0; i < index.columns.size() && matched < order_->size();
       ++i) {
    const int slot = estimator_.SlotOf(table_, index.columns[i]);
    const Restriction* const by = restrictions_.Find(slot);
    if (by != nullptr && by->equal) continue;
    const OrderKey key = (*order_)[matched++];
    const bool differs = key.is_descending != (i < index.is_descending.size() &&
                                               index.is_descending[i]);
    if (key.slot != slot || is_reversed.value_or(differs) != differs) return;
    is_reversed = differs;
    scan.is_roughly_ordered |=
        key.is_descending != order_->front().is_descending;
  }
  // Past a unique key, further keys break no ties.
  scan.is_ordered =
      matched == order_->size() || (index.is_unique && matched > 0);
  scan.path.is_backward = scan.is_ordered && order_->front().is_descending;
  scan.path.is_declared_descending =
      scan.is_ordered && is_reversed.value_or(false) != scan.path.is_backward;
}

bool PathChooser::Covers(const SchemaIndex& index) const {
  if (relation_.is_target || relation_.source.row_lock) return false;
  return std::all_of(
      relation_.mentioned.begin(), relation_.mentioned.end(), [&](int column) {
        return std::count(index.columns.begin(), index.columns.end(), column) +
                   std::count(index.included.begin(), index.included.end(),
                              column) >
               0;
      });
}

std::optional<Scan> PathChooser::ByIndex(const SchemaTable& leaf, IndexId id,
                                         const std::vector<int>& lists) const {
  const SchemaIndex& index = estimator_.context().schema.indexes[id];
  double selectivity = 1;
  if (index.predicate) {
    const std::vector<Expression>& parts = relation_.predicates.at(id);
    for (const Expression& part : parts) {
      if (!Implies(part)) return std::nullopt;
    }
    selectivity =
        estimator_.Selectivity(relation_, Restrictions(relation_, parts));
  }
  Scan scan;
  scan.path.index = id;
  double probes = 1;
  for (const int column : index.columns) {
    const int slot = estimator_.SlotOf(table_, column);
    const Restriction* const by = restrictions_.Find(slot);
    if (by == nullptr) break;
    const bool takes_list = !by->equal && !scan.list_slot &&
                            std::count(lists.begin(), lists.end(), slot) > 0;
    Restriction used = *by;
    if (!takes_list) used.list.clear();
    if (!used.equal && !takes_list && !used.least && !used.most &&
        !used.is_null)
      break;
    selectivity *= LeafSelectivity(leaf, slot, used);
    if (takes_list) {
      scan.list_slot = slot;
      probes = static_cast<double>(by->list.size());
    } else if (!by->equal) {
      // Nulls sort first, and the condition drops what else is that low.
      scan.path.least = by->least;
      scan.path.most = by->is_null ? Expression::Constant(kNull + 1) : by->most;
      break;
    }
    scan.path.equal.push_back(by->equal.value_or(Expression()));
  }
  const bool is_whole_key =
      index.is_unique && scan.path.equal.size() == index.columns.size();
  scan.is_unique = is_whole_key && !scan.list_slot;
  if (is_whole_key) selectivity = probes / estimator_.Rows(leaf);
  MatchOrder(index, scan);
  scan.path.is_index_only =
      Covers(index) && estimator_.context().switches.enable_indexonlyscan;
  if (scan.path.equal.empty() && !scan.path.least && !scan.path.most &&
      !index.predicate && !scan.path.is_index_only &&
      !(scan.is_ordered && !order_->empty())) {
    return std::nullopt;
  }
  Price(leaf, index, std::min(selectivity, 1.0), probes, scan);
  return scan;
}

// Also chooses between an index scan and a bitmap.
void PathChooser::Price(const SchemaTable& leaf, const SchemaIndex& index,
                        double selectivity, double probes, Scan& scan) const {
  const Switches& switches = estimator_.context().switches;
  const double pages = estimator_.Pages(leaf);
  const double rows = std::max(estimator_.Rows(leaf) * selectivity, 1.0);
  const double loops = std::max(request_.loops, 1.0);
  // A page that an earlier loop read is cached.
  const auto fetched = [&](double count, double among) {
    return PagesFetched(count * loops, among) / loops;
  };
  const ColumnEstimate leading =
      estimator_.Column(table_, estimator_.SlotOf(table_, index.columns[0]));
  // Duplicates are merged, into about a third of the room.
  const bool is_merged =
      index.columns.size() == 1 && leading.distinct * 4 < estimator_.Rows(leaf);
  const double index_pages =
      std::ceil(estimator_.Rows(leaf) / kEntriesOnPage / (is_merged ? 3 : 1)) +
      1;
  const double leaf_pages =
      std::max(std::ceil(index_pages * selectivity), probes);
  const double in_index =
      kDescentCost * probes + rows * kIndexTupleCost +
      kRandomPageCost *
          (loops * probes > 1 ? fetched(leaf_pages, index_pages) : leaf_pages);
  const double scattered = fetched(rows, pages);
  double in_heap = kRandomPageCost * scattered;
  if (leading.is_monotone && !scan.list_slot) {
    in_heap =
        std::min(in_heap, kRandomPageCost + std::ceil(pages * selectivity) - 1);
  }
  scan.rows = rows;
  scan.startup = kDescentCost;
  scan.cost =
      in_index + rows * kTupleCost + (scan.path.is_index_only ? 0 : in_heap);

  Scan bitmap = scan;
  const double page_cost =
      kRandomPageCost - (scattered < 2 ? 0 : 3 * std::sqrt(scattered / pages));
  bitmap.startup = in_index + 0.1 * kOperatorCost * rows;
  bitmap.cost = bitmap.startup + scattered * page_cost +
                rows * (kTupleCost + kOperatorCost);
  bitmap.is_ordered = scan.is_ordered && (scan.is_unique || order_->empty());
  bitmap.path.is_bitmap = true;
  bitmap.path.is_index_only = bitmap.path.is_backward = false;
  if (switches.enable_bitmapscan &&
      (!switches.enable_indexscan ||
       (Weigh(bitmap) * 1.01 < Weigh(scan) && !scan.list_slot))) {
    scan = std::move(bitmap);
  } else if (!switches.enable_indexscan) {
    scan.cost += kDisabledCost;
  }
  scan.path.index_cost = scan.cost;
}

}  // namespace lwsim::internal::planner
