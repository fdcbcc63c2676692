#include "sql/planner_paths.h"

#include <algorithm>
#include <utility>

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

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
    const int slot = relation_.SlotOf(value);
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

}  // namespace lwsim::internal::planner
