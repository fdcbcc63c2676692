#include "sql/planner_joins.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status_macros.h"

namespace lwsim::internal::planner {
namespace {

// The rest of an order is chosen greedily, from each of so many first tables.
constexpr size_t kMostStarts = 6;
// What each row is taken to cost in the joins that follow.
constexpr double kCostOfRowLater = 1;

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

}  // namespace

absl::StatusOr<Finished> Finish(const Level& level, const Estimator& estimator,
                                size_t& slots) {
  LWSIM_ASSIGN_OR_RETURN(const auto finished,
                         Finisher(estimator, slots).Of(level, {}));
  return *finished;
}

absl::StatusOr<std::shared_ptr<const Finished>> Finisher::Of(
    const Level& level, const std::vector<Expression>& pushed) {
  for (const Memo& memo : memos_) {
    if (memo.level == &level && memo.pushed == pushed) return memo.finished;
  }
  LWSIM_ASSIGN_OR_RETURN(Finished made,
                         JoinOrder(*this, level, pushed).Finish());
  if (std::optional<Finished> ends = FromIndexEnds(level);
      ends && pushed.empty() && ends->cost < made.cost) {
    made = *std::move(ends);
  }
  memos_.push_back(
      {&level, pushed, std::make_shared<Finished>(std::move(made))});
  return memos_.back().finished;
}

JoinOrder::JoinOrder(Finisher& finisher, const Level& level,
                     const std::vector<Expression>& pushed)
    : finisher_(finisher), estimator_(finisher.estimator()), level_(level) {
  for (const Expression& one : pushed) AppendConjuncts(one, level_.conditions);
  ReduceOuterJoins();
  RemoveUnusedJoins();
  SpreadConstants();
  for (const size_t slot : FreeSlots(level_)) {
    is_correlated_ |= !estimator_.IsKnownInPlanning(Expression::Slot(slot));
  }
  for (const Relation& relation : level_.relations) {
    all_ |= Mask{1} << needs_.size();
    Mask needs = 0;
    for (const size_t slot : FreeSlots(relation)) {
      needs |= NeedsOf(Expression::Slot(slot));
    }
    needs_.push_back(needs);
  }
  Mask all_but_last = all_;
  for (size_t i = 0; i < needs_.size(); ++i) {
    if (!level_.relations[i].is_last) continue;
    all_but_last &= ~(Mask{1} << i);
    needs_[i] = all_but_last;
  }
  for (const Expression& condition : level_.conditions) {
    // A volatile one that names no column is still tested for each row.
    const Mask needs = NeedsOf(condition);
    condition_needs_.push_back(
        needs == 0 && IsVolatile(condition) ? all_but_last : needs);
  }
}

JoinOrder::Mask JoinOrder::NeedsOf(const Expression& expression) const {
  Mask needs = 0;
  for (size_t i = 0; i < level_.relations.size(); ++i) {
    if (Reads(expression, level_.relations[i])) needs |= Mask{1} << i;
  }
  return needs;
}

// Negative for a LIMIT that is not known.
std::optional<double> JoinOrder::RowsWanted() const {
  const Query& query = level_.query;
  if (!query.limit) return std::nullopt;
  const std::optional<double> limit = estimator_.Mean(*query.limit);
  if (!limit) return -1;
  return std::max(*limit, 1.0) +
         (query.offset ? estimator_.Mean(*query.offset).value_or(0) : 0);
}

void JoinOrder::PriceTable(Step& step, Mask placed) const {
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
  if (hashed < step.cost && !is_correlated_) {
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
    const double cost = inner->cost * (is_constant ? 1 : step.loops);
    if (step.subquery != nullptr && cost >= step.cost) continue;
    step.subquery = inner;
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
    PriceTable(step, placed);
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

absl::StatusOr<JoinOrder::Order> JoinOrder::OrderFrom(
    std::optional<size_t> first, bool wants_order) {
  Order order;
  for (Mask placed = 0; placed != all_;) {
    std::optional<Step> best;
    double best_weight = 0;
    for (size_t i = 0; i < needs_.size(); ++i) {
      if ((placed >> i & 1) != 0 || (needs_[i] & ~placed) != 0) continue;
      LWSIM_ASSIGN_OR_RETURN(Step step, Join(i, placed, order, wants_order));
      // An InitPlan goes before everything that could use its value.
      const bool is_init_plan = level_.relations[i].is_single && needs_[i] == 0;
      const double weight = is_init_plan ? -2
                            : i == first
                                ? -1
                                : step.cost + step.rows * kCostOfRowLater;
      if (best && weight >= best_weight) continue;
      best = std::move(step);
      best_weight = weight;
    }
    if (!best) {
      return level_.relations.back().node.Refuse(
          "a subquery in a left join's ON that reads the joined table",
          "join the subquery's table too");
    }
    placed |= Mask{1} << best->relation;
    order.cost += best->cost;
    order.rows = best->rows;
    order.steps.push_back(*std::move(best));
  }
  PriceOrder(order);
  return order;
}

void JoinOrder::PriceOrder(Order& order) const {
  const Query& query = level_.query;
  const auto leader =
      std::find_if(order.steps.begin(), order.steps.end(),
                   [](const Step& one) { return !one.is_unique; });
  order.needs_sort = !query.sort.empty() &&
                     (level_.is_grouped() ||
                      (leader != order.steps.end() && !leader->is_ordered));
  if (level_.is_grouped()) {
    order.cost += order.rows * kOperatorCost;
    order.rows = query.group_by.empty() ? 1 : std::min(order.rows, 200.0);
  }
  double wanted = RowsWanted().value_or(order.rows);
  if (wanted < 0) wanted = std::max(order.rows / 10, 1.0);
  if (order.needs_sort) {
    order.cost += 2 * kOperatorCost * order.rows *
                  std::log2(std::max(std::min(order.rows, 2 * wanted), 2.0));
  } else if (!level_.is_grouped()) {
    order.cost *= std::min(wanted / order.rows, 1.0);
  }
  order.rows = std::min(order.rows, wanted);
}

absl::StatusOr<Finished> JoinOrder::Finish() {
  std::optional<Order> best;
  for (const bool wants_order : {false, true}) {
    if (wants_order && (level_.query.sort.empty() || level_.is_grouped()))
      break;
    std::vector<std::pair<double, std::optional<size_t>>> starts = {{-1, {}}};
    for (size_t i = 0; i < needs_.size() && needs_.size() > 1; ++i) {
      const Relation& relation = level_.relations[i];
      if (relation.source.is_outer || relation.is_last) continue;
      if (needs_[i] != 0) continue;
      LWSIM_ASSIGN_OR_RETURN(const Step step, Join(i, 0, {}, wants_order));
      starts.emplace_back(step.is_ordered ? 0 : step.cost + step.rows, i);
    }
    std::sort(starts.begin(), starts.end());
    starts.resize(std::min(starts.size(), kMostStarts));
    for (const auto& start : starts) {
      LWSIM_ASSIGN_OR_RETURN(Order order, OrderFrom(start.second, wants_order));
      if (!best || order.cost < best->cost) best = std::move(order);
    }
  }

  Finished made;
  made.query = level_.query;
  made.cost = best->cost;
  made.rows = best->rows;
  if (!best->needs_sort) made.query.sort.clear();
  // The server's One-Time Filter.
  std::vector<Expression> gate;
  for (size_t i = 0; i < condition_needs_.size(); ++i) {
    if (condition_needs_[i] == 0) gate.push_back(level_.conditions[i]);
  }
  if (!gate.empty()) {
    Source& source = made.query.sources.emplace_back();
    source.kind = Source::Kind::kValues;
    source.rows.emplace_back();
    source.condition = AllOf(std::move(gate));
  }
  for (const Step& step : best->steps) {
    if (level_.relations[step.relation].is_table()) {
      LWSIM_RETURN_IF_ERROR(AppendTable(step, made));
    } else {
      AppendOther(step, made);
    }
  }
  AddProbes(made.probes);
  return made;
}

}  // namespace lwsim::internal::planner
