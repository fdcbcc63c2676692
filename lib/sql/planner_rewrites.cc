// What the server's planner does to a query before it costs any path.

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sql/planner_joins.h"

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

bool IsJoinOfSlots(const Expression& conjunct) {
  return conjunct.op == Op::kEqual && conjunct.arguments[0].op == Op::kSlot &&
         conjunct.arguments[1].op == Op::kSlot;
}

bool FailsOnNulls(const Expression& conjunct, const Relation& relation) {
  const std::vector<Expression>& parts = conjunct.arguments;
  if (conjunct.op == Op::kNot && parts[0].op == Op::kIsNull) {
    return relation.Owns(parts[0].arguments[0]);
  }
  if (conjunct.op == Op::kIn) return relation.Owns(parts[0]);
  return conjunct.op >= Op::kEqual && conjunct.op <= Op::kGreaterOrEqual &&
         (relation.Owns(parts[0]) || relation.Owns(parts[1]));
}

}  // namespace

// A left join whose row of nulls WHERE would drop is an inner join.
void JoinOrder::ReduceOuterJoins() {
  std::vector<Expression>& conditions = level_.conditions;
  for (size_t i = level_.relations.size(); i-- > 0;) {
    Relation& relation = level_.relations[i];
    if (!relation.source.is_outer || relation.is_single ||
        std::none_of(conditions.begin(), conditions.end(),
                     [&](const Expression& one) {
                       return FailsOnNulls(one, relation);
                     })) {
      continue;
    }
    relation.source.is_outer = false;
    conditions.insert(conditions.end(), relation.on.begin(), relation.on.end());
    relation.on.clear();
  }
}

// From a = b and b = 5, a = 5. The first is then not needed.
void JoinOrder::SpreadConstants() {
  std::vector<Expression>& conditions = level_.conditions;
  const auto is_column = [&](const Expression& side) {
    return side.op == Op::kSlot && NeedsOf(side) != 0;
  };
  const auto constant_of =
      [&](const Expression& column) -> std::optional<Expression> {
    for (const Expression& one : conditions) {
      if (one.op == Op::kEqual && one.arguments[0] == column &&
          NeedsOf(one.arguments[1]) == 0 && !IsVolatile(one.arguments[1])) {
        return one.arguments[1];
      }
    }
    return std::nullopt;
  };
  const auto spread = [&](Expression& join, const Relation* only) {
    if (!IsJoinOfSlots(join)) return false;
    for (const size_t side : {0U, 1U}) {
      const Expression column = join.arguments[side];
      if (!is_column(column) || !is_column(join.arguments[1 - side]) ||
          (only != nullptr && !only->Owns(column))) {
        continue;
      }
      if (const auto constant = constant_of(join.arguments[1 - side])) {
        join = Expression::Of(Op::kEqual, {column, *constant});
        return true;
      }
    }
    return false;
  };
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Expression& one : conditions) has_changed |= spread(one, nullptr);
  }
  for (Relation& relation : level_.relations) {
    for (Expression& one : relation.on) spread(one, &relation);
  }
}

bool JoinOrder::IsUnusedJoin(const Relation& relation) const {
  const auto own = std::count(relation.mentioned_by_on.begin(),
                              relation.mentioned_by_on.end(), relation.number);
  if (!relation.is_table() || !relation.source.is_outer ||
      relation.mentions != static_cast<size_t>(own)) {
    return false;
  }
  const TableId table = relation.source.table;
  const Restrictions on(relation, relation.on);
  const auto is_fixed = [&](int column) {
    const Restriction* const by = on.Find(estimator_.SlotOf(table, column));
    return by != nullptr && by->equal;
  };
  for (const IndexId id : estimator_.Table(table).indexes) {
    const SchemaIndex& index = estimator_.context().schema.indexes[id];
    if (index.is_unique && !index.predicate &&
        std::all_of(index.columns.begin(), index.columns.end(), is_fixed)) {
      return true;
    }
  }
  return false;
}

// From the last, since removing one may leave an earlier one unused.
void JoinOrder::RemoveUnusedJoins() {
  std::deque<Relation>& relations = level_.relations;
  for (size_t i = relations.size(); i-- > 0;) {
    if (!IsUnusedJoin(relations[i])) continue;
    const std::vector<size_t> freed = relations[i].mentioned_by_on;
    relations.erase(relations.begin() + static_cast<std::ptrdiff_t>(i));
    for (Relation& other : relations) {
      other.mentions -= static_cast<size_t>(
          std::count(freed.begin(), freed.end(), other.number));
    }
  }
}

// The index in which get_actual_variable_range would look for a column's ends.
// A column of few values has no histogram, and so is never asked about.
std::optional<IndexId> JoinOrder::IndexToProbe(const Relation& relation,
                                               int slot) const {
  constexpr double kMostCommonValues = 100;
  const TableId id = relation.source.table;
  const SchemaTable& table = estimator_.Table(id);
  const double distinct = estimator_.Column(id, slot).distinct;
  if (table.is_partitioned() || table.rows < 2 ||
      (distinct <= kMostCommonValues && distinct < table.rows)) {
    return std::nullopt;
  }
  for (const IndexId index_id : table.indexes) {
    const SchemaIndex& index = estimator_.context().schema.indexes[index_id];
    if (!index.predicate && estimator_.SlotOf(id, index.columns[0]) == slot)
      return index_id;
  }
  return std::nullopt;
}

// A bound in the first or the last of a histogram's hundred buckets.
void JoinOrder::AddRangeProbes(const Relation& relation,
                               std::vector<Statement::Probe>& probes) const {
  const Restrictions restrictions(relation, level_.conditions);
  for (const auto& [slot, by] : restrictions.by_slot) {
    const ColumnEstimate column =
        estimator_.Column(relation.source.table, slot);
    const auto least = static_cast<double>(column.least);
    const auto most = static_cast<double>(column.most);
    for (const std::optional<Expression>* bound : {&by.least, &by.most}) {
      const std::optional<double> value =
          *bound ? estimator_.Mean(**bound) : std::nullopt;
      if (!value ||
          std::abs(*value - (least + most) / 2) < 0.49 * (most - least))
        continue;
      if (const std::optional<IndexId> index = IndexToProbe(relation, slot)) {
        probes.push_back({*index, *value > (least + most) / 2});
      }
    }
  }
}

// To cost a merge join, mergejoinscansel compares each side's ends with the
// other's histogram, and so comes to both of its ends.
void JoinOrder::AddProbes(std::vector<Statement::Probe>& probes) const {
  const auto probe = [&](const Expression& column) {
    for (const Relation& relation : level_.relations) {
      if (!relation.is_table() || !relation.Owns(column)) continue;
      if (const auto index = IndexToProbe(relation, relation.SlotOf(column))) {
        probes.push_back({*index, false});
        probes.push_back({*index, true});
      }
    }
  };
  Mask tables = 0;
  for (size_t i = 0; i < level_.relations.size(); ++i) {
    const Relation& relation = level_.relations[i];
    // Without statistics on both sides, nothing is compared.
    if (relation.is_table()
            ? estimator_.Table(relation.source.table).rows > 0
            : relation.is_distinct && !relation.inner->is_fenced) {
      tables |= Mask{1} << i;
    }
  }
  const auto probe_joins = [&](const std::vector<Expression>& conjuncts) {
    for (const Expression& join : conjuncts) {
      if (!IsJoinOfSlots(join) || std::popcount(NeedsOf(join) & tables) != 2) {
        continue;
      }
      for (const Expression& side : join.arguments) probe(side);
    }
  };
  probe_joins(level_.conditions);
  for (const Relation& relation : level_.relations) {
    probe_joins(relation.on);
    if (relation.is_table()) AddRangeProbes(relation, probes);
  }
}

// min() and max() as the first row in an index's order.
std::optional<Finished> Finisher::FromIndexEnds(const Level& level) {
  using Kind = Query::Aggregate::Kind;
  const Query& query = level.query;
  if (query.aggregates.empty() || !query.group_by.empty() ||
      !query.having.always_holds() || level.relations.size() != 1 ||
      !level.relations[0].is_table()) {
    return std::nullopt;
  }
  Finished made;
  made.query = query;
  made.query.aggregates.clear();
  for (const Query::Aggregate& aggregate : query.aggregates) {
    if ((aggregate.kind != Kind::kMin && aggregate.kind != Kind::kMax) ||
        !level.relations[0].Owns(aggregate.argument)) {
      return std::nullopt;
    }
    Level first = level;
    first.query = {};
    first.query.sort = {{aggregate.argument, aggregate.kind == Kind::kMax}};
    first.query.limit = Expression::Constant(1);
    first.query.outputs = {aggregate.argument};
    first.conditions.push_back(Expression::Of(
        Op::kNot, {Expression::Of(Op::kIsNull, {aggregate.argument})}));
    absl::StatusOr<Finished> end = JoinOrder(*this, first, {}).Finish();
    if (!end.ok()) return std::nullopt;
    made.cost += end->cost;
    made.prunes_in_planning |= end->prunes_in_planning;
    Source& source = made.query.sources.emplace_back();
    source.kind = Source::Kind::kSubquery;
    source.first_slot = aggregate.slot;
    source.width = 1;
    source.is_outer = source.is_subplan = true;
    source.subquery = std::make_shared<Query>(std::move(end->query));
  }
  return made;
}

}  // namespace lwsim::internal::planner
