// JOIN, ON, USING and WHERE.

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner_scope.h"

namespace lwsim::internal::planner {

absl::Status Scope::BindCondition(Node condition,
                                  std::vector<Expression>& into) {
  if (!condition) return absl::OkStatus();
  if (condition["boolop"].text() == "AND_EXPR") {
    for (const Node part : condition["args"]) {
      LWSIM_RETURN_IF_ERROR(BindCondition(part, into));
    }
    return absl::OkStatus();
  }
  if (level_ != nullptr && &into == &level_->conditions) {
    LWSIM_ASSIGN_OR_RETURN(const bool is_bound, BindSemiJoin(condition));
    if (is_bound) return absl::OkStatus();
  }
  LWSIM_ASSIGN_OR_RETURN(Value truth,
                         Translate(condition, *this, ValueType::kBool));
  AppendConjuncts(std::move(truth.expression), into);
  return absl::OkStatus();
}

absl::Status Scope::BindJoin(Node join, bool is_nullable) {
  const std::string_view type = join["jointype"].text();
  if (type == "JOIN_FULL") return join.Refuse("FULL JOIN", "use LEFT JOIN");
  if (is_nullable) {
    return join.Refuse("a join on the nullable side of an outer join",
                       "join its tables one by one with LEFT JOIN, or put it "
                       "in a subquery");
  }
  if (join["alias"] || join["join_using_alias"]) {
    return join.Refuse("an alias for a join", "give each table its own");
  }
  const bool is_outer = type != "JOIN_INNER";
  const bool is_swapped = type == "JOIN_RIGHT";
  const size_t first_left = items_.size();
  LWSIM_RETURN_IF_ERROR(
      BindFromItem(join[is_swapped ? "rarg" : "larg"], false));
  const size_t first_right = items_.size();
  LWSIM_RETURN_IF_ERROR(
      BindFromItem(join[is_swapped ? "larg" : "rarg"], is_outer));

  Relation* const nullable = is_outer ? items_.back().relation : nullptr;
  std::vector<Expression>& into = is_outer ? nullable->on : level_->conditions;
  const std::ptrdiff_t mentions = std::ssize(binding_.mentions);
  LWSIM_RETURN_IF_ERROR(BindUsing(join, first_left, first_right, into));
  LWSIM_RETURN_IF_ERROR(BindCondition(join["quals"], into));
  if (is_outer) {
    nullable->mentioned_by_on.assign(binding_.mentions.begin() + mentions,
                                     binding_.mentions.end());
  }
  return absl::OkStatus();
}

absl::Status Scope::BindUsing(Node join, size_t first_left, size_t first_right,
                              std::vector<Expression>& into) {
  const auto find = [&](std::string_view name, size_t from, size_t to) {
    std::vector<Place> places;
    for (size_t i = from; i < to; ++i) {
      Item& item = items_[i];
      for (size_t column = 0; column < item.columns.size(); ++column) {
        if (item.columns[column] == name && !item.merged.contains(column)) {
          places.push_back({&item, column});
        }
      }
    }
    return places;
  };
  std::vector<std::string> names;
  for (const Node name : join["usingClause"]) names.emplace_back(name.text());
  for (size_t i = first_right; i < items_.size() && join["isNatural"]; ++i) {
    for (const std::string& name : items_[i].columns) {
      if (!find(name, first_left, first_right).empty() &&
          std::count(names.begin(), names.end(), name) == 0) {
        names.push_back(name);
      }
    }
  }
  for (const std::string& name : names) {
    const std::vector<Place> left = find(name, first_left, first_right);
    const std::vector<Place> right = find(name, first_right, items_.size());
    if (left.size() != 1 || right.size() != 1) {
      return join.Error("each side of the join must have one column " +
                        Quoted(name) + ".");
    }
    right[0].item->merged.insert(right[0].column);
    LWSIM_ASSIGN_OR_RETURN(Value one, ValueOf(*left[0].item, left[0].column));
    LWSIM_ASSIGN_OR_RETURN(Value other,
                           ValueOf(*right[0].item, right[0].column));
    LWSIM_ASSIGN_OR_RETURN(Expression equal, Compare(join, "=", std::move(one),
                                                     std::move(other), *this));
    AppendConjuncts(std::move(equal), into);
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal::planner
