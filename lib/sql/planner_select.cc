// The clauses of SELECT that follow WHERE.

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner_scope.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal::planner {
namespace {

// Whether a call in it could do more for one row than for another.
bool CouldHaveEffects(Node node) {
  return IsAmong(node["funcname"].last_name(), "pg_* nextval") ||
         node.Is("SubLink") ||
         std::any_of(node.begin(), node.end(), CouldHaveEffects);
}

RowLockMode ModeOfClause(Node clause) {
  const std::string_view strength = clause["strength"].text();
  if (strength == "LCS_FORKEYSHARE") return RowLockMode::kKeyShare;
  if (strength == "LCS_FORSHARE") return RowLockMode::kShare;
  return strength == "LCS_FORUPDATE" ? RowLockMode::kUpdate
                                     : RowLockMode::kNoKeyUpdate;
}

WaitPolicy PolicyOfClause(Node clause) {
  const std::string_view policy = clause["waitPolicy"].text();
  if (policy == "LockWaitSkip") return WaitPolicy::kSkipLocked;
  return policy == "LockWaitError" ? WaitPolicy::kNoWait : WaitPolicy::kWait;
}

}  // namespace

absl::Status Scope::BindSelect(Node select, bool is_observed) {
  if (select["larg"]) {
    return select.Refuse("UNION, INTERSECT or EXCEPT",
                         "run each part as a statement");
  }
  if (select["intoClause"]) {
    return select.Refuse("SELECT INTO", "use INSERT ... SELECT, or \\gset");
  }
  if (select["limitOption"].text() == "LIMIT_OPTION_WITH_TIES") {
    return select.Refuse("WITH TIES", "use LIMIT");
  }
  LWSIM_RETURN_IF_ERROR(BindWith(select["withClause"]));
  if (select["valuesLists"]) LWSIM_RETURN_IF_ERROR(BindValues(select));
  LWSIM_RETURN_IF_ERROR(BindFrom(select["fromClause"]));
  LWSIM_RETURN_IF_ERROR(BindTargets(select["targetList"]));
  LWSIM_RETURN_IF_ERROR(BindSeriesTarget());
  LWSIM_RETURN_IF_ERROR(
      BindCondition(select["whereClause"], level_->conditions));
  takes_aggregates_ = true;
  is_observed = is_observed || select["lockingClause"] ||
                CouldHaveEffects(select["targetList"]);
  LWSIM_RETURN_IF_ERROR(BindGrouping(select, is_observed));
  LWSIM_RETURN_IF_ERROR(BindOrder(select, is_observed));
  for (const Node clause : select["lockingClause"]) {
    LWSIM_RETURN_IF_ERROR(BindLocking(clause));
  }
  return BindUnusedCtes();
}

absl::Status Scope::BindLocking(Node clause) {
  // So that the aggregates among them are known.
  for (size_t i = 0; i < targets_.size(); ++i) {
    LWSIM_RETURN_IF_ERROR(TargetEffects(i).status());
  }
  if (level_->is_grouped()) {
    return clause.Error(
        "rows cannot be locked under an aggregate, GROUP BY or DISTINCT.");
  }
  level_->is_fenced = true;
  for (const Node name : clause["lockedRels"]) {
    const auto item =
        std::find_if(items_.begin(), items_.end(), [&](const Item& one) {
          return one.alias == name["relname"].text() && !one.is_cte;
        });
    if (item == items_.end()) {
      return name.Error(Quoted(name["relname"].text()) +
                        " is not a table of this query's FROM.");
    }
    LWSIM_RETURN_IF_ERROR(LockItem(*item, clause));
  }
  if (clause["lockedRels"]) return absl::OkStatus();
  for (Item& item : items_) LWSIM_RETURN_IF_ERROR(LockItem(item, clause));
  return absl::OkStatus();
}

absl::Status Scope::LockItem(Item& item, Node clause) {
  if (item.is_cte) return absl::OkStatus();
  if (item.relation != nullptr && item.relation->source.is_outer) {
    return item.relation->node.Error(
        "the nullable side of an outer join cannot be locked; name the other "
        "tables after OF.");
  }
  if (item.inner != nullptr) {
    if (item.inner->level_->is_grouped()) {
      return clause.Error("rows cannot be locked under an aggregate.");
    }
    item.inner->level_->is_fenced = true;
    for (Item& one : item.inner->items_) {
      LWSIM_RETURN_IF_ERROR(LockItem(one, clause));
    }
  } else if (item.table) {
    Source& source = item.relation->source;
    source.relation_lock = HeavyMode::kRowShare;
    source.row_lock = std::max(source.row_lock.value_or(RowLockMode::kKeyShare),
                               ModeOfClause(clause));
    source.wait = std::max(source.wait, PolicyOfClause(clause));
  }
  return absl::OkStatus();
}

// A number is a position in the select list, and a bare name may be an alias.
absl::StatusOr<Scope::Target> Scope::TargetFor(Node key, bool prefers_outputs) {
  if (key.Is("A_Const") && key["ival"]) {
    const auto position = static_cast<size_t>(key.integer());
    if (position - 1 < targets_.size()) return targets_[position - 1];
    return key.Error("that position is not in the select list.");
  }
  const std::vector<std::string> name = NameOfColumn(key);
  if (key.Is("ColumnRef") && name.size() == 1 &&
      (prefers_outputs || !Find(key, name).ok())) {
    for (const Target& target : targets_) {
      if (target.name == name[0]) return target;
    }
  }
  return Target{"", key};
}

// Where nothing reads the rows, a key matters only if an index might give it.
absl::StatusOr<Value> Scope::KeyOf(const Target& key, bool is_observed) {
  if (is_observed || IsStored(key)) {
    return key.item != nullptr ? ValueOf(*key.item, key.column)
                               : Translate(key.node, *this);
  }
  LWSIM_RETURN_IF_ERROR(key.item != nullptr
                            ? MentionColumn(*key.item, key.column)
                            : TranslateEffects(key.node, *this).status());
  return Value();
}

absl::Status Scope::BindGrouping(Node select, bool is_observed) {
  Query& query = level_->query;
  std::vector<Target> keys;
  for (const Node key : select["groupClause"]) {
    if (key.Is("GroupingSet")) {
      return key.Refuse("ROLLUP, CUBE or GROUPING SETS", "use GROUP BY");
    }
    LWSIM_ASSIGN_OR_RETURN(Target target, TargetFor(key, false));
    keys.push_back(std::move(target));
  }
  if (const Node distinct = select["distinctClause"]) {
    for (size_t i = 0; i < targets_.size(); ++i) {
      LWSIM_RETURN_IF_ERROR(TargetEffects(i).status());
    }
    const bool is_on = !distinct.at(0).type().empty();
    if (is_observed && (is_on || !keys.empty())) {
      return select.Refuse(is_on ? "DISTINCT ON" : "DISTINCT with GROUP BY",
                           "use GROUP BY alone");
    }
    if (keys.empty() && query.aggregates.empty()) keys = targets_;
  }
  for (const Target& key : keys) {
    LWSIM_ASSIGN_OR_RETURN(Value value, KeyOf(key, is_observed));
    query.group_by.push_back(std::move(value.expression));
  }
  if (const Node having = select["havingClause"]) {
    LWSIM_ASSIGN_OR_RETURN(Value truth, KeyOf({"", having}, is_observed));
    query.having = std::move(truth.expression);
    if (!level_->is_grouped()) {
      return having.Refuse("HAVING without an aggregate", "use WHERE");
    }
  }
  return absl::OkStatus();
}

absl::Status Scope::BindOrder(Node select, bool is_observed) {
  Query& query = level_->query;
  for (const Node by : select["sortClause"]) {
    const std::string_view direction = by["sortby_dir"].text();
    const bool is_descending =
        direction == "SORTBY_DESC" || by["useOp"].last_name() == ">";
    LWSIM_ASSIGN_OR_RETURN(const Target target, TargetFor(by["node"], true));
    if (is_observed && target.node["funcname"].last_name() == "random" &&
        !target.node["args"]) {  // Rounding would leave only 0 and 1.
      query.sort.push_back({Expression::Call(
          ServerFunction::kRandom,
          {Expression::Constant(0), Expression::Constant(Datum{1} << 53)})});
      continue;
    }
    LWSIM_ASSIGN_OR_RETURN(Value key, KeyOf(target, is_observed));
    if (key.type == ValueType::kText) {
      binding_.context.Note(by["node"].place() +
                            ": texts are sorted in a fixed order, but not the "
                            "alphabet's.");
    }
    if (HasEffects(key.expression)) {
      return by.Refuse("ORDER BY a call that has effects",
                       "sort in a subquery, and make the call outside it");
    }
    const std::string_view nulls = by["sortby_nulls"].text();
    if (is_observed &&
        nulls == (is_descending ? "SORTBY_NULLS_LAST" : "SORTBY_NULLS_FIRST")) {
      query.sort.push_back(
          {Expression::Of(Expression::Op::kIsNull, {key.expression}),
           !is_descending});
    }
    query.sort.push_back({std::move(key.expression), is_descending});
  }
  for (const auto& [clause, count] : {std::pair("limitOffset", &query.offset),
                                      std::pair("limitCount", &query.limit)}) {
    if (!select[clause] || select[clause]["isnull"]) continue;
    const size_t relations = level_->relations.size();
    LWSIM_ASSIGN_OR_RETURN(
        Value value, Translate(select[clause], *this, ValueType::kInteger));
    if (level_->relations.size() > relations) {
      return select[clause].Refuse("a subquery in LIMIT or OFFSET",
                                   "read it first, with \\gset");
    }
    if (value.expression.is_constant() && value.expression.value < 0) {
      return select[clause].Error("LIMIT and OFFSET must not be negative.");
    }
    *count = std::move(value.expression);
    level_->is_fenced = true;
  }
  return absl::OkStatus();
}

absl::StatusOr<Value> Scope::Aggregate(const Node& call, bool is_needed) {
  using Kind = Query::Aggregate::Kind;
  if (!takes_aggregates_)
    return call.Error("an aggregate is not allowed here.");
  std::vector<Query::Aggregate>& aggregates = level_->query.aggregates;
  const auto [entry, is_new] =
      aggregates_.try_emplace(&call.items(), aggregates.size());
  const size_t number = entry->second;
  if (is_new) aggregates.push_back({Kind::kCount, {}, binding_.TakeSlots(1)});
  const std::string name(call["funcname"].last_name());
  const Node argument = call["args"].at(0);
  const bool is_extreme = IsAmong(name, "min max bool_and bool_or every");
  // The end of an index may give it, and so decide which pages are read.
  is_needed |= is_extreme && IsStored({"", argument});

  takes_aggregates_ = false;
  Value value;
  if (!is_needed) {
    for (const char* field : {"agg_filter", "agg_order", "args"}) {
      LWSIM_ASSIGN_OR_RETURN(value.expression,
                             TranslateEffects(call[field], *this));
    }
    if (is_new && HasEffects(value.expression)) {
      aggregates[number].argument = value.expression;
    }
  } else if (!is_extreme &&
             (call["agg_distinct"] || !IsAmong(name, "count sum avg"))) {
    return call.Refuse(
        name + (call["agg_distinct"] ? "(DISTINCT)" : "()") +
            ", where it decides a row or a branch,",
        "use count, sum, min, max or avg, over a subquery if need be");
  } else {
    if (argument) {
      LWSIM_ASSIGN_OR_RETURN(value, Translate(argument, *this));
    }
    if (const Node filter = call["agg_filter"]) {
      LWSIM_ASSIGN_OR_RETURN(const Value holds,
                             Translate(filter, *this, ValueType::kBool));
      value.expression = Expression::Of(
          Expression::Op::kCase,
          {holds.expression, value.expression, Expression::Constant(kNull)});
    }
    aggregates[number].argument = value.expression;
    aggregates[number].kind = name == "count"                ? Kind::kCount
                              : name == "sum"                ? Kind::kSum
                              : name == "avg"                ? Kind::kAverage
                              : IsAmong(name, "max bool_or") ? Kind::kMax
                                                             : Kind::kMin;
  }
  takes_aggregates_ = true;
  return Value{Expression::Slot(aggregates[number].slot),
               name == "count" ? ValueType::kInteger : value.type};
}

}  // namespace lwsim::internal::planner
