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
    if (best->is_hashed) order.startup += best->cost;
    if (best->wanted && (best->is_ordered || !wants_order)) {
      order.share = std::min(*best->wanted / best->rows, 1.0);
    }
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
    order.cost = order.startup + (order.cost - order.startup) *
                                     std::min(wanted / order.rows, 1.0);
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
