// What it costs to join one more relation, and how it is best done.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status_macros.h"
#include "sql/planner_joins.h"

namespace lwsim::internal::planner {
namespace {

// `conjunct` in terms of the subquery's own slots, if it can be tested there.
std::optional<Expression> PushedInto(const Relation& relation,
                                     Expression conjunct) {
  const Query& query = relation.inner->query;
  if (relation.Owns(conjunct)) {
    const Expression& output =
        query.outputs[static_cast<size_t>(conjunct.value) -
                      relation.source.first_slot];
    const bool is_key =
        std::count(query.group_by.begin(), query.group_by.end(), output) > 0;
    if (IsVolatile(output) || (relation.inner->is_grouped() && !is_key)) {
      return std::nullopt;
    }
    return output;
  }
  for (Expression& argument : conjunct.arguments) {
    std::optional<Expression> inside = PushedInto(relation, argument);
    if (!inside) return std::nullopt;
    argument = *std::move(inside);
  }
  return conjunct;
}

size_t CountFixed(const Relation& relation,
                  const std::vector<Expression>& conjuncts) {
  const Restrictions restrictions(relation, conjuncts);
  size_t count = 0;
  for (const auto& [slot, by] : restrictions.by_slot)
    count += size_t{by.equal.has_value()};
  return count;
}

}  // namespace

// Negative for a LIMIT that is not known.
std::optional<double> JoinOrder::RowsWanted() const {
  const Query& query = level_.query;
  if (!query.limit) return std::nullopt;
  const std::optional<double> limit = estimator_.Mean(*query.limit);
  if (!limit) return -1;
  return std::max(*limit, 1.0) +
         (query.offset ? estimator_.Mean(*query.offset).value_or(0) : 0);
}

void JoinOrder::PriceTable(Step& step, Mask placed, double share) const {
  const Relation& relation = level_.relations[step.relation];
  const PathChooser chooser(estimator_,
                            {relation, step.conjuncts, step.loops, step.wanted,
                             step.needs_order ? &level_.query.sort : nullptr});
  const Scan scan = chooser.ForTable();
  step.cost = scan.cost * step.loops;
  step.rows = scan.rows;
  step.is_unique = scan.is_unique;
  step.is_ordered =
      scan.is_ordered && chooser.PartitionsKeepOrder().has_value();
  if (scan.is_ordered && !step.is_ordered && step.wanted &&
      level_.relations.size() == 1 && !relation.source.row_lock) {
    step.is_merged = true;
    step.rows = std::min(scan.rows, *step.wanted * scan.partitions);
    step.cost *= step.rows / scan.rows;
  }
  // A row that will be locked or changed must be in hand, and not a copy.
  if (step.loops <= 1.5 || relation.is_target || relation.source.row_lock)
    return;
  std::vector<Expression> own;
  for (const Expression& one : step.conjuncts) {
    if ((NeedsOf(one) & placed) == 0) own.push_back(one);
  }
  const Scan once = PathChooser(estimator_, {relation, own}).ForTable();
  const double hashed = once.cost + once.rows * (kTupleCost + kOperatorCost) +
                        step.loops * 2 * kOperatorCost;
  // What is kept is kept for a whole statement, through every rescan.
  if (hashed < step.cost * share && !is_correlated_) {
    step.is_hashed = true;
    step.cost = hashed;
  }
}

absl::Status JoinOrder::PriceSubquery(Step& step, Mask placed) {
  const Relation& relation = level_.relations[step.relation];
  // The conditions that stay the same from loop to loop, and then all.
  std::vector<Expression> pushed[2];
  for (const Expression& one : step.conjuncts) {
    if (relation.inner->is_fenced || IsVolatile(one) || !Reads(one, relation))
      continue;
    if (const std::optional<Expression> inside = PushedInto(relation, one)) {
      if ((NeedsOf(one) & placed) == 0) pushed[0].push_back(*inside);
      pushed[1].push_back(*inside);
    }
  }
  for (const std::vector<Expression>& conditions : pushed) {
    LWSIM_ASSIGN_OR_RETURN(const auto inner,
                           finisher_.Of(*relation.inner, conditions));
    bool is_constant = true;
    for (const size_t slot : FreeSlots(*relation.inner)) {
      is_constant &= estimator_.IsKnownInPlanning(Expression::Slot(slot));
    }
    for (const Expression& one : conditions) {
      one.ForEachPart([&](const Expression& part) {
        if (part.op != Expression::Op::kSlot) return;
        is_constant &=
            estimator_.IsKnownInPlanning(part) ||
            std::any_of(relation.inner->relations.begin(),
                        relation.inner->relations.end(),
                        [&](const Relation& own) { return own.Owns(part); });
      });
    }
    const bool is_probe =
        relation.is_distinct && !conditions.empty() &&
        conditions.size() == step.conjuncts.size() &&
        CountFixed(relation, step.conjuncts) == relation.source.width;
    const double cost = inner->cost * (is_constant ? 1 : step.loops) /
                        (is_probe ? inner->rows : 1);
    if (step.subquery != nullptr && cost >= step.cost) continue;
    step.subquery = inner;
    step.needs_first_row_only = is_probe;
    step.cost = cost;
    step.is_hashed = is_constant && (placed != 0 || is_correlated_);
    step.rows = inner->rows;
    if (conditions.size() < step.conjuncts.size()) {
      step.rows *= estimator_.Selectivity(relation, {relation, step.conjuncts});
    }
  }
  step.is_unique = relation.is_single;
  if (relation.is_single || (relation.is_distinct && !step.conjuncts.empty())) {
    step.rows = 1;
  }
  return absl::OkStatus();
}

absl::StatusOr<Step> JoinOrder::Join(size_t number, Mask placed,
                                     const Order& before, bool wants_order) {
  const Relation& relation = level_.relations[number];
  const Mask own = Mask{1} << number;
  Step step;
  step.relation = number;
  step.loops = before.rows;
  step.conjuncts = relation.on;
  for (size_t i = 0; i < condition_needs_.size(); ++i) {
    const Mask needs = condition_needs_[i];
    if ((needs & own) == 0 || (needs & ~(placed | own)) != 0) continue;
    (relation.source.is_outer ? step.after_join : step.conjuncts)
        .push_back(level_.conditions[i]);
  }
  // After sources of one row, it alone decides the order and the count.
  const bool leads = std::all_of(before.steps.begin(), before.steps.end(),
                                 [](const Step& one) { return one.is_unique; });
  if (leads && !level_.is_grouped() &&
      (wants_order || level_.query.sort.empty())) {
    step.needs_order = wants_order;
    if (RowsWanted().value_or(-1) > 0) step.wanted = RowsWanted();
  }
  if (relation.is_table()) {
    PriceTable(step, placed, before.share);
  } else if (relation.inner != nullptr) {
    LWSIM_RETURN_IF_ERROR(PriceSubquery(step, placed));
  } else {
    const auto& rows = relation.source.rows;
    step.rows = static_cast<double>(rows.size());
    if (relation.source.kind == Source::Kind::kSeries) {
      step.rows =
          std::abs(estimator_
                       .Mean(Expression::Of(Expression::Op::kSubtract,
                                            {rows[0][1], rows[0][0]}))
                       .value_or(999) /
                   std::max(std::abs(estimator_.Mean(rows[0][2]).value_or(1)),
                            1.0)) +
          1;
    } else {
      step.is_unique = rows.size() == 1;
    }
    step.cost = step.rows * step.loops * kTupleCost;
    if (!step.conjuncts.empty()) step.rows = 1;
  }
  step.rows = std::min(std::max(step.rows, 1.0) * step.loops, 1e15);
  return step;
}

}  // namespace lwsim::internal::planner
