#include "sql/planner_paths.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

constexpr double kRandomPageCost = 4;
// With which one row by a unique key costs 8.27.
constexpr double kDescentCost = 0.2525;
constexpr double kIndexTupleCost = 0.0075;
constexpr double kEntriesOnPage = 367;
constexpr double kDisabledCost = 1e10;

// After Mackert and Lohman, with everything cached.
double PagesFetched(double rows, double pages) {
  return std::min(std::ceil(2 * pages * rows / (2 * pages + rows)), pages);
}

}  // namespace

PathChooser::PathChooser(const Estimator& estimator, const ScanRequest& request)
    : estimator_(estimator),
      request_(request),
      relation_(request.relation),
      table_(relation_.source.table),
      restrictions_(relation_, request.conjuncts) {
  if (request.order == nullptr) return;
  std::vector<OrderKey> keys;
  for (const Query::SortKey& key : *request.order) {
    const bool is_of_nulls = key.value.op == Op::kIsNull;
    const Expression& value = is_of_nulls ? key.value.arguments[0] : key.value;
    if (!relation_.Owns(value)) return;
    const auto slot = static_cast<int>(static_cast<size_t>(value.value) -
                                       relation_.source.first_slot);
    const Restriction* const by = restrictions_.Find(slot);
    if (by != nullptr && by->equal) continue;
    if (!is_of_nulls) {
      keys.push_back({slot, key.is_descending});
    } else if (estimator.Column(table_, slot).null_fraction > 0.01) {
      return;
    }
  }
  order_ = std::move(keys);
}

// How many of its leaves are left after pruning, as a fraction.
double PathChooser::ShareOfPartitions(const SchemaTable& table) const {
  if (!table.is_partitioned() || table.children.empty()) return 1;
  double share = 1;
  bool is_fixed = true;
  for (const int column : table.partition_key) {
    const int slot = estimator_.SlotOf(table_, column);
    const Restriction* const by = restrictions_.Find(slot);
    is_fixed &= by != nullptr && by->equal;
    if (by != nullptr && column == table.partition_key[0] &&
        table.partitioning != SchemaTable::Partitioning::kHash) {
      share = estimator_.Selectivity(table_, slot, *by);
    }
  }
  const double one = 1 / static_cast<double>(table.children.size());
  return (is_fixed ? one : std::max(share, one)) *
         ShareOfPartitions(estimator_.Table(table.children[0]));
}

std::optional<bool> PathChooser::PartitionsKeepOrder() const {
  const SchemaTable& table = estimator_.Table(table_);
  if (!table.is_partitioned()) return false;
  if (!order_) return std::nullopt;
  bool is_backward = false;
  for (std::vector<TableId> open = {table_}; !open.empty();) {
    const SchemaTable& level = estimator_.Table(open.back());
    open.pop_back();
    if (!level.is_partitioned()) continue;
    open.insert(open.end(), level.children.begin(), level.children.end());
    const auto is_fixed = [&](int column) {
      const Restriction* const by =
          restrictions_.Find(estimator_.SlotOf(table_, column));
      return by != nullptr && by->equal;
    };
    if (std::all_of(level.partition_key.begin(), level.partition_key.end(),
                    is_fixed)) {
      continue;
    }
    const auto is_default = [&](TableId child) {
      return estimator_.Table(child).bound["is_default"].flag();
    };
    if (level.partitioning != SchemaTable::Partitioning::kRange ||
        order_->empty() ||
        order_->front().slot !=
            estimator_.SlotOf(table_, level.partition_key[0]) ||
        std::any_of(level.children.begin(), level.children.end(), is_default)) {
      return std::nullopt;
    }
    is_backward = order_->front().is_descending;
  }
  return is_backward;
}

Scan PathChooser::ForTable() const {
  std::vector<int> lists;
  for (const auto& [slot, by] : restrictions_.by_slot) {
    // A list's source would repeat a left join's row of nulls.
    if (!by.list.empty() && !relation_.source.is_outer) lists.push_back(slot);
  }
  const SchemaTable& table = estimator_.Table(table_);
  if (!table.is_partitioned()) return Best(table_, lists);
  const std::vector<TableId>& leaves = estimator_.Table(table.root).leaves;
  if (leaves.empty()) return {};
  Scan scan = Best(*std::max_element(leaves.begin(), leaves.end(),
                                     [&](TableId a, TableId b) {
                                       return estimator_.Table(a).rows <
                                              estimator_.Table(b).rows;
                                     }),
                   lists);
  const double visited = std::max(
      ShareOfPartitions(table) * static_cast<double>(leaves.size()), 1.0);
  scan.partitions = visited;
  scan.cost *= visited;
  scan.is_unique &= visited < 1.5;
  scan.rows = std::max(
      estimator_.Rows(table) * estimator_.Selectivity(relation_, restrictions_),
      1.0);
  return scan;
}

// Within a partition, its key has only a share of the values.
double PathChooser::LeafSelectivity(const SchemaTable& leaf, int slot,
                                    const Restriction& by) const {
  double selectivity = estimator_.Selectivity(table_, slot, by);
  for (const SchemaTable* child = &leaf; child->parent;) {
    child = &estimator_.Table(*child->parent);
    if (estimator_.SlotOf(table_, child->partition_key[0]) == slot &&
        (by.equal || child->partitioning != SchemaTable::Partitioning::kHash)) {
      selectivity *= static_cast<double>(child->children.size());
    }
  }
  return std::min(selectivity, 1.0);
}

// What a LIMIT leaves of its cost. An order that it lacks counts against it.
double PathChooser::Weigh(const Scan& scan) const {
  if (order_ && !scan.is_ordered) return 2 * kDisabledCost + scan.cost;
  const double share =
      request_.wanted ? std::min(*request_.wanted / scan.rows, 1.0) : 1;
  return scan.startup + (scan.cost - scan.startup) * share;
}

Scan PathChooser::Best(TableId leaf_id, const std::vector<int>& lists) const {
  const SchemaTable& leaf = estimator_.Table(leaf_id);
  const double rows = estimator_.Rows(leaf);
  double selectivity = estimator_.Selectivity(relation_, restrictions_);
  for (const auto& [slot, by] : restrictions_.by_slot) {
    const double overall = estimator_.Selectivity(table_, slot, by);
    if (overall > 0) selectivity *= LeafSelectivity(leaf, slot, by) / overall;
  }
  Scan whole;
  whole.rows = std::max(rows * selectivity, 1.0);
  whole.is_ordered = order_ && order_->empty();
  const auto tests = static_cast<double>(request_.conjuncts.size());
  whole.cost =
      estimator_.Pages(leaf) + rows * (kTupleCost + kOperatorCost * tests);
  const bool allows_whole = estimator_.context().switches.enable_seqscan;

  std::optional<Scan> best;
  for (const IndexId id : leaf.indexes) {
    std::optional<Scan> scan = ByIndex(leaf, id, lists);
    if (!scan) continue;
    if (!scan->is_unique) scan->rows = whole.rows;
    // Of two that cost the same, the one that leaves less to filter.
    const auto rank = [&](const Scan& one) {
      return std::tuple(Weigh(one), !one.is_unique,
                        -std::ssize(one.path.equal));
    };
    if (!best || rank(*scan) < rank(*best)) best = std::move(scan);
  }
  if (!best) return whole;
  const bool is_order_used =
      best->is_ordered && !whole.is_ordered && !best->is_unique;
  const bool is_repeated = request_.loops > 1.5 || best->list_slot;
  if (is_order_used || is_repeated || !allows_whole) best->path.index_cost = 0;
  best->path.starts_sequential =
      leaf.rows > 0 &&
      leaf.pages + rows * (kTupleCost + kOperatorCost) < best->path.index_cost;
  if (!allows_whole || Weigh(*best) <= Weigh(whole)) return *best;
  // The executor reads a small table in full, until it has grown.
  if (!is_repeated && (best->is_unique || best->rows <= rows / 20)) {
    best->cost = whole.cost;
    best->startup = 0;
    return *best;
  }
  if (best->is_unique) {
    whole.rows = 1;
    whole.is_unique = true;
  }
  return whole;
}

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
