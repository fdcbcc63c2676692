// A subquery in an expression becomes one more source of the query around it.

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "sql/planner_scope.h"

namespace lwsim::internal::planner {
namespace {

void KeepFirstRow(Level& level) {
  const Expression one = Expression::Constant(1);
  level.query.limit = Expression::Of(Expression::Op::kLeast,
                                     {level.query.limit.value_or(one), one});
  level.is_fenced = true;
}

}  // namespace

absl::StatusOr<Item*> Scope::AddSublink(Node link) {
  if (const auto found = sublinks_.find(&link.items());
      found != sublinks_.end()) {
    return found->second;
  }
  LWSIM_RETURN_IF_ERROR(
      AddSubquery(link["subselect"], *this, /*may_merge=*/false).status());
  // Its columns have no names outside it.
  Item* const item = &sublink_items_.emplace_back(std::move(items_.back()));
  items_.pop_back();
  return sublinks_[&link.items()] = item;
}

// Whether `tested` and the item's row are as the link's operator asks.
absl::StatusOr<Expression> Scope::MatchOf(Node link, Node tested, Item& item) {
  const std::vector<Node> fields =
      tested.Is("RowExpr") ? tested["args"].items() : std::vector<Node>{tested};
  const std::string_view name =
      link["operName"] ? link["operName"].last_name() : "=";
  if (fields.size() != item.columns.size()) {
    return link.Error("the subquery has the wrong number of columns.");
  }
  if (fields.size() > 1 && name != "=") {
    return link.Refuse("that comparison of a row with a subquery", "use IN");
  }
  std::vector<Expression> tests;
  for (size_t i = 0; i < fields.size(); ++i) {
    LWSIM_ASSIGN_OR_RETURN(Value left, Translate(fields[i], *this));
    LWSIM_ASSIGN_OR_RETURN(Value right, ValueOf(item, i));
    LWSIM_ASSIGN_OR_RETURN(Expression test, Compare(link, name, std::move(left),
                                                    std::move(right), *this));
    tests.push_back(std::move(test));
  }
  return AllOf(std::move(tests));
}

// EXISTS (SELECT FROM b WHERE b.x = a.x) is a.x IN (SELECT x FROM b), if that
// is all that ties the two.
absl::Status Scope::BindExists(Node link) {
  Level& unused = binding_.levels.emplace_back();
  LWSIM_ASSIGN_OR_RETURN(Item* const item,
                         binding_.NewScope(this, &unused).AddSublink(link));
  Level& inner = *item->inner->level_;
  const auto reads = [](const Expression& expression, const Level& level) {
    return std::any_of(
        level.relations.begin(), level.relations.end(),
        [&](const Relation& one) { return Reads(expression, one); });
  };
  Level untied = inner;
  untied.query.outputs.clear();
  std::vector<Expression> sought;
  std::erase_if(untied.conditions, [&](const Expression& tie) {
    if (tie.op != Expression::Op::kEqual || IsVolatile(tie) ||
        !reads(tie, *level_) || reads(tie.arguments[0], *level_) ||
        reads(tie.arguments[1], inner)) {
      return false;
    }
    untied.query.outputs.push_back(tie.arguments[0]);
    sought.push_back(tie.arguments[1]);
    return true;
  });
  bool is_join =
      !sought.empty() && !inner.is_fenced && !inner.is_grouped() &&
      !HasEffects(Expression::Of(Expression::Op::kLast, inner.query.outputs));
  for (const size_t slot : FreeSlots(untied)) {
    is_join &= !reads(Expression::Slot(slot), *level_);
  }
  if (is_join) {
    inner.conditions = std::move(untied.conditions);
    inner.query.outputs = std::move(untied.query.outputs);
  } else {
    KeepFirstRow(inner);
  }
  LWSIM_ASSIGN_OR_RETURN(
      Relation* const relation,
      binding_.NewRelation(*level_, link, Source::Kind::kSubquery,
                           inner.query.outputs.size()));
  relation->inner = &inner;
  relation->is_distinct = is_join;
  relation->is_single = !is_join;
  for (size_t i = 0; i < sought.size() && is_join; ++i) {
    const Expression found = Expression::Slot(relation->source.first_slot + i);
    AppendConjuncts(Expression::Of(Expression::Op::kEqual, {found, sought[i]}),
                    level_->conditions);
  }
  return absl::OkStatus();
}

// IN or = ANY (ARRAY(...)), as one of WHERE's conditions, is a join with the
// subquery's distinct rows. Either side may then drive it.
absl::StatusOr<bool> Scope::BindSemiJoin(Node condition) {
  if (condition["subLinkType"].text() == "EXISTS_SUBLINK") {
    LWSIM_RETURN_IF_ERROR(BindExists(condition));
    return true;
  }
  const bool is_of_array =
      condition["kind"].text() == "AEXPR_OP_ANY" &&
      condition["name"].last_name() == "=" &&
      condition["rexpr"]["subLinkType"].text() == "ARRAY_SUBLINK";
  const bool is_in =
      condition["subLinkType"].text() == "ANY_SUBLINK" &&
      (!condition["operName"] || condition["operName"].last_name() == "=");
  if (!is_of_array && !is_in) return false;
  const Node link = is_in ? condition : condition["rexpr"];
  LWSIM_ASSIGN_OR_RETURN(Item* const item, AddSublink(link));
  item->relation->is_distinct = true;
  item->inner->level_->is_fenced |= is_of_array;
  LWSIM_ASSIGN_OR_RETURN(
      Expression match,
      MatchOf(link, condition[is_in ? "testexpr" : "lexpr"], *item));
  AppendConjuncts(std::move(match), level_->conditions);
  return true;
}

// Elsewhere, ANY is the greatest over the rows of false, null and true, in that
// order. ALL is the least.
absl::StatusOr<Value> Scope::Quantified(Node link) {
  if (const auto found = quantified_.find(&link.items());
      found != quantified_.end()) {
    return found->second;
  }
  const bool is_all = link["subLinkType"].text() == "ALL_SUBLINK";
  Level& level = binding_.levels.emplace_back();
  LWSIM_ASSIGN_OR_RETURN(Item* const item,
                         binding_.NewScope(this, &level).AddSublink(link));
  LWSIM_ASSIGN_OR_RETURN(const Expression match,
                         MatchOf(link, link["testexpr"], *item));
  const auto constant = Expression::Constant;
  const size_t slot = binding_.TakeSlots(1);
  level.is_fenced = true;
  level.query.aggregates.push_back(
      {is_all ? Query::Aggregate::Kind::kMin : Query::Aggregate::Kind::kMax,
       Expression::Of(Expression::Op::kSwitch,
                      {match, constant(0), constant(0), constant(1),
                       constant(2), constant(1)}),
       slot});
  level.query.outputs.push_back(Expression::Of(
      Expression::Op::kSwitch,
      {Expression::Slot(slot), constant(0), constant(0), constant(1),
       constant(kNull), constant(2), constant(1), constant(is_all)}));
  LWSIM_ASSIGN_OR_RETURN(
      Relation* const relation,
      binding_.NewRelation(*level_, link, Source::Kind::kSubquery, 1));
  relation->inner = &level;
  relation->is_single = relation->source.is_outer = true;
  return quantified_[&link.items()] = {
             Expression::Slot(relation->source.first_slot), ValueType::kBool};
}

absl::StatusOr<Value> Scope::Subquery(const Node& link, bool is_needed) {
  if (level_ == nullptr) {
    return link.Refuse("a subquery in RETURNING or ON CONFLICT",
                       "make it a statement of its own");
  }
  const std::string_view type = link["subLinkType"].text();
  if (type == "ANY_SUBLINK" || type == "ALL_SUBLINK") return Quantified(link);
  const bool is_array = type == "ARRAY_SUBLINK";
  if (is_array && is_needed) {
    return link.Refuse("ARRAY(SELECT ...) here", "use IN (SELECT ...)");
  }
  const bool is_new = !sublinks_.contains(&link.items());
  LWSIM_ASSIGN_OR_RETURN(Item* const item, AddSublink(link));
  Level& level = *item->inner->level_;
  item->relation->is_single = item->relation->source.is_outer = true;
  if (!is_array) {
    KeepFirstRow(level);
  } else if (is_new) {  // Every row is read, and none is passed on.
    item->relation->on = {Expression::Constant(0)};
    level.is_fenced = true;
  }
  if (type == "EXISTS_SUBLINK") {
    Expression& first = level.query.outputs[0];
    if (is_new) first = Expression::Of(Expression::Op::kLast, {first, {}});
    const Expression slot = Expression::Slot(item->first_slot);
    return Value{Expression::Of(Expression::Op::kCoalesce,
                                {slot, Expression::Constant(0)}),
                 ValueType::kBool};
  }
  if (item->columns.size() != 1) {
    return link.Error("the subquery must return one column.");
  }
  if (!is_needed) return Value();
  return ValueOf(*item, 0);
}

}  // namespace lwsim::internal::planner
