// a = 1 OR b = 2, where each has an index. The server unites the two bitmaps.
// We scan for each arm in turn, and pass over the rows of the earlier arms.

#include <utility>

#include "base/status_macros.h"
#include "sql/planner_joins.h"

namespace lwsim::internal::planner {

const Expression* JoinOrder::FindIndexedOr(const Relation& relation,
                                           const PathChooser& chooser,
                                           const Scan& scan) const {
  for (const Expression& either : chooser.restrictions().others) {
    if (either.op != Expression::Op::kOr || scan.path.index ||
        IsVolatile(either))
      continue;
    double cost = 0;
    for (const Expression& arm : either.arguments) {
      std::vector<Expression> conjuncts;
      AppendConjuncts(arm, conjuncts);
      cost += PathChooser(estimator_, {relation, conjuncts}).ForTable().cost;
    }
    if (2 * cost < scan.cost) return &either;
  }
  return nullptr;
}

// A list numbers the arms. Each arm is left-joined to it, and gives rows only
// for its own number.
absl::Status JoinOrder::AppendIndexedOr(const Step& step,
                                        const Expression& either,
                                        Finished& made) const {
  constexpr size_t kMostArms = 16;
  const Relation& relation = level_.relations[step.relation];
  if (relation.is_target || relation.source.row_lock ||
      relation.source.is_outer || step.is_hashed ||
      either.arguments.size() > kMostArms) {
    return relation.node.Refuse(
        "OR between indexed conditions, here,",
        "use IN on one column, or run a statement for each condition");
  }
  const size_t width =
      estimator_.context().builder.stored(relation.source.table).size();
  Source one_row;
  one_row.kind = Source::Kind::kValues;
  Source numbers = one_row;
  one_row.rows.emplace_back();
  numbers.first_slot = finisher_.TakeSlots(1);
  numbers.width = 1;
  Query united;
  united.sources.emplace_back();
  united.outputs.assign(width, {Expression::Op::kCoalesce});
  Expression is_found{Expression::Op::kCoalesce};
  std::vector<Expression> not_earlier;
  for (const Expression& arm : either.arguments) {
    const Expression number = Expression::Constant(std::ssize(numbers.rows));
    numbers.rows.push_back({number});
    one_row.condition = Expression::Of(
        Expression::Op::kEqual, {Expression::Slot(numbers.first_slot), number});
    Step scan{step.relation, not_earlier, {}, 0, step.loops};
    AppendConjuncts(arm, scan.conjuncts);
    not_earlier.push_back(
        Expression::Of(Expression::Op::kNot,
                       {Expression::Of(Expression::Op::kCoalesce,
                                       {arm, Expression::Constant(0)})}));
    Finished inner;
    inner.query.sources = {one_row};
    LWSIM_RETURN_IF_ERROR(AppendTable(scan, inner));
    made.prunes_in_planning |= inner.prunes_in_planning;

    Source& source = united.sources.emplace_back();
    source.kind = Source::Kind::kSubquery;
    source.is_outer = true;
    source.width = width + 1;
    source.first_slot = finisher_.TakeSlots(source.width);
    for (size_t i = 0; i < width; ++i) {
      inner.query.outputs.push_back(
          Expression::Slot(relation.source.first_slot + i));
      united.outputs[i].arguments.push_back(
          Expression::Slot(source.first_slot + i));
    }
    inner.query.outputs.push_back(Expression::Constant(1));
    is_found.arguments.push_back(Expression::Slot(source.first_slot + width));
    source.subquery = std::make_shared<Query>(std::move(inner.query));
  }
  united.sources.front() = std::move(numbers);
  united.sources.back().after_join = std::move(is_found);

  Source& source = made.query.sources.emplace_back();
  source.kind = Source::Kind::kSubquery;
  source.first_slot = relation.source.first_slot;
  source.width = width;
  source.subquery = std::make_shared<Query>(std::move(united));
  source.is_indexed_or = true;
  source.condition = AllOf(step.conjuncts);
  return absl::OkStatus();
}

}  // namespace lwsim::internal::planner
