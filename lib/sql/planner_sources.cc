// The sources that carry out a join order's steps.

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner_joins.h"

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

// The rows of `sources`, passed on in the slots that the last one fills.
Source Wrapped(std::vector<Source> sources, bool is_distinct) {
  Source outer;
  outer.kind = Source::Kind::kSubquery;
  outer.first_slot = sources.back().first_slot;
  outer.width = sources.back().width;
  Query query;
  query.sources = std::move(sources);
  for (size_t i = 0; i < outer.width; ++i) {
    query.outputs.push_back(Expression::Slot(outer.first_slot + i));
  }
  if (is_distinct) query.group_by = query.outputs;
  outer.subquery = std::make_shared<Query>(std::move(query));
  return outer;
}

// Each value of an IN list once, in ascending order, as a B-tree takes them.
Source ListSource(const std::vector<Expression>& list, size_t slot) {
  Source values;
  values.kind = Source::Kind::kValues;
  values.first_slot = slot;
  values.width = 1;
  for (const Expression& value : list) values.rows.push_back({value});
  Source distinct = Wrapped({std::move(values)}, /*is_distinct=*/true);
  Query sorted = *distinct.subquery;
  sorted.sort = {{Expression::Slot(slot)}};
  distinct.subquery = std::make_shared<Query>(std::move(sorted));
  return distinct;
}

void ChooseHashKey(const Relation& relation,
                   const std::vector<Expression>& conjuncts, Source& source) {
  const Restrictions restrictions(relation, conjuncts);
  for (const auto& [slot, by] : restrictions.by_slot) {
    if (!by.equal || source.hash_key) continue;
    source.hash_key = by.equal;
    source.hashed_output = static_cast<size_t>(slot);
  }
}

}  // namespace

void JoinOrder::AddPartitionBounds(const Restrictions& by,
                                   Source& source) const {
  std::set<int> keys;
  for (std::vector<TableId> open = {source.table}; !open.empty();) {
    const SchemaTable& table = estimator_.Table(open.back());
    open.pop_back();
    open.insert(open.end(), table.children.begin(), table.children.end());
    keys.insert(table.partition_key.begin(), table.partition_key.end());
  }
  std::vector<Source::Bounds> later;
  for (const int column : keys) {
    const int slot = estimator_.SlotOf(source.table, column);
    const Restriction* const one = by.Find(slot);
    if (one == nullptr) continue;
    Source::Bounds bounds{slot, one->least, one->most};
    if (one->equal) {
      bounds.least = bounds.most = one->equal;
    } else if (!one->list.empty()) {
      bounds.least = Expression::Of(Op::kLeast, one->list);
      bounds.most = Expression::Of(Op::kGreatest, one->list);
      bounds.among = one->list;
    }
    if (!bounds.least && !bounds.most) continue;
    const auto is_known = [&](const std::optional<Expression>& end) {
      return !end || estimator_.IsKnownInPlanning(*end);
    };
    (is_known(bounds.least) && is_known(bounds.most) ? source.partition_bounds
                                                     : later)
        .push_back(std::move(bounds));
  }
  source.prunes_in_planning = !source.partition_bounds.empty();
  if (!source.prunes_in_planning) source.partition_bounds = std::move(later);
}

absl::Status JoinOrder::ChoosePaths(const Step& step,
                                    const PathChooser& chooser, Source& source,
                                    Finished& made) const {
  const Node node = level_.relations[step.relation].node;
  const SchemaTable& table = estimator_.Table(source.table);
  const std::vector<TableId> leaves = table.is_partitioned()
                                          ? estimator_.Table(table.root).leaves
                                          : std::vector{source.table};
  for (const TableId leaf : leaves) {
    Scan scan = chooser.ForLeaf(leaf);
    if ((step.is_ordered || step.is_merged) && !scan.is_ordered) {
      return node.Refuse("ORDER BY, with an index that " +
                             Quoted(estimator_.Table(leaf).name) + " lacks,",
                         "create the index on the partitioned table");
    }
    if (scan.is_ordered && scan.is_roughly_ordered && leaf == leaves[0]) {
      made.notes.push_back(node.place() +
                           ": rows come in the direction of ORDER BY's first "
                           "key, and ties in that direction too.");
    }
    source.paths.push_back(std::move(scan.path));
  }
  if (leaves.empty()) source.paths.emplace_back();
  if (step.is_ordered) {
    source.visits_partitions_backward =
        chooser.PartitionsKeepOrder().value_or(false);
  }
  if (step.is_merged) {
    const Query& query = level_.query;
    source.rows_per_partition = Expression::Of(
        Op::kAdd,
        {*query.limit, query.offset.value_or(Expression::Constant(0))});
  }
  return absl::OkStatus();
}

absl::Status JoinOrder::AppendTable(const Step& step, Finished& made) const {
  const Relation& relation = level_.relations[step.relation];
  std::vector<Expression> conjuncts;
  std::vector<Expression> of_join;
  for (const Expression& one : step.conjuncts) {
    const bool is_own = NeedsOf(one) == Mask{1} << step.relation;
    (is_own || !step.is_hashed ? conjuncts : of_join).push_back(one);
  }
  ScanRequest request{relation, conjuncts, step.is_hashed ? 1 : step.loops,
                      step.wanted,
                      step.needs_order ? &level_.query.sort : nullptr};
  const PathChooser whole(estimator_, request);
  const Scan scan = whole.ForTable();
  if (const Expression* const either = FindIndexedOr(relation, whole, scan)) {
    return AppendIndexedOr(step, *either, made);
  }

  Source source = relation.source;
  source.width = estimator_.context().builder.stored(source.table).size();
  std::vector<Source> sources;
  AddPartitionBounds(whole.restrictions(), source);
  if (scan.list_slot) {
    const std::vector<Expression>& list =
        whole.restrictions().Find(*scan.list_slot)->list;
    const size_t slot = finisher_.TakeSlots(1);
    sources.push_back(ListSource(list, slot));
    const size_t column =
        source.first_slot + static_cast<size_t>(*scan.list_slot);
    conjuncts.insert(conjuncts.begin(),
                     Expression::Of(Op::kEqual, {Expression::Slot(column),
                                                 Expression::Slot(slot)}));
    request.loops *= static_cast<double>(list.size());
    request.order = nullptr;
    for (Source::Bounds& bounds : source.partition_bounds) {
      if (bounds.column == *scan.list_slot) bounds.present_slot = slot;
    }
  }
  LWSIM_RETURN_IF_ERROR(
      ChoosePaths(step, PathChooser(estimator_, request), source, made));
  made.prunes_in_planning |= source.prunes_in_planning;
  source.condition = AllOf(conjuncts);
  source.is_outer &= !step.is_hashed;
  sources.push_back(std::move(source));
  if (step.is_hashed) {
    Source kept = Wrapped(std::move(sources), /*is_distinct=*/false);
    kept.is_run_once = true;
    kept.is_outer = relation.source.is_outer;
    ChooseHashKey(relation, of_join, kept);
    kept.condition = AllOf(std::move(of_join));
    sources = {std::move(kept)};
  }
  sources.back().after_join = AllOf(step.after_join);
  std::vector<Source>& all = made.query.sources;
  all.insert(all.end(), sources.begin(), sources.end());
  if (relation.is_target) made.target = all.size() - 1;
  return absl::OkStatus();
}

void JoinOrder::AppendOther(const Step& step, Finished& made) const {
  const Relation& relation = level_.relations[step.relation];
  Source source = relation.source;
  if (const Finished* const inner = step.subquery.get()) {
    Query query = inner->query;
    if (step.needs_first_row_only) query.limit = Expression::Constant(1);
    source.subquery = std::make_shared<Query>(std::move(query));
    if (relation.is_distinct && !step.needs_first_row_only) {
      source = Wrapped({std::move(source)}, /*is_distinct=*/true);
    }
    source.is_run_once = step.is_hashed;
    source.is_subplan = relation.is_single || step.needs_first_row_only;
    if (step.is_hashed) ChooseHashKey(relation, step.conjuncts, source);
    made.prunes_in_planning |= inner->prunes_in_planning;
    made.probes.insert(made.probes.end(), inner->probes.begin(),
                       inner->probes.end());
    made.notes.insert(made.notes.end(), inner->notes.begin(),
                      inner->notes.end());
  }
  source.condition = AllOf(step.conjuncts);
  source.after_join = AllOf(step.after_join);
  made.query.sources.push_back(std::move(source));
}

}  // namespace lwsim::internal::planner
