// INSERT's rows, and ON CONFLICT.

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner_modification.h"

namespace lwsim::internal::planner {

absl::StatusOr<std::vector<GivenRow>> ModificationBinder::RowsToInsert() {
  std::vector<int> columns;
  for (const Node named : node_["cols"]) {
    LWSIM_ASSIGN_OR_RETURN(const int column, FindColumn(named));
    if (std::count(columns.begin(), columns.end(), column) > 0) {
      return named.Error("the column is named twice.");
    }
    columns.push_back(column);
  }
  for (int i = 0; i < std::ssize(table().columns) && !node_["cols"]; ++i) {
    columns.push_back(i);
  }
  const Node select = node_["selectStmt"];
  std::vector<std::vector<Given>> lists(select ? 0 : 1);
  if (select["valuesLists"] && !select["limitCount"] &&
      !select["limitOffset"] && !select["withClause"]) {
    for (const Node list : select["valuesLists"]) {
      lists.emplace_back();
      for (const Node value : list) {
        lists.back().push_back({value.Is("SetToDefault") ? Node() : value});
      }
    }
  } else if (select) {
    LWSIM_ASSIGN_OR_RETURN(selected_,
                           scope_.AddSubquery(select, scope_, false));
    lists.emplace_back();
    for (size_t i = 0; i < selected_->columns.size(); ++i) {
      lists.back().push_back({Node(), i});
    }
  }
  std::vector<GivenRow> rows;
  for (const std::vector<Given>& list : lists) {
    if (list.size() > columns.size() || list.size() != lists[0].size() ||
        (node_["cols"] && list.size() < columns.size())) {
      return node_.Error("INSERT must have one value for each column.");
    }
    GivenRow& row = rows.emplace_back();
    for (size_t i = 0; i < list.size(); ++i) row[columns[i]] = list[i];
  }
  return rows;
}

absl::Status ModificationBinder::BindInsert() {
  LWSIM_RETURN_IF_ERROR(CheckReach(table(), node_, Unmodelled::kInsert));
  LWSIM_ASSIGN_OR_RETURN(const std::vector<GivenRow> rows, RowsToInsert());
  std::vector<Node> widths(table().columns.size());
  for (const auto& [column, given] : rows[0]) {
    widths[static_cast<size_t>(column)] =
        given.output ? selected_->inner->TargetNode(*given.output) : given.node;
  }
  context_.builder.InsertInto(made_.table, widths);
  // It may store more columns, which the rows must then give.
  LWSIM_RETURN_IF_ERROR(BindOnConflict(node_["onConflictClause"]));

  std::vector<std::vector<Expression>> values;
  size_t width = 0;
  for (const GivenRow& row : rows) {
    std::vector<Expression> effects;
    LWSIM_ASSIGN_OR_RETURN(made_.assignments,
                           Assign(row, scope_, nullptr, effects));
    if (rows.size() == 1) return AddEffects(std::move(effects));
    std::vector<Expression>& value = values.emplace_back();
    for (const Assignment& one : made_.assignments) value.push_back(one.value);
    value.push_back(Expression::Of(Expression::Op::kLast, std::move(effects)));
    width = std::max(width, value.size());
  }
  LWSIM_ASSIGN_OR_RETURN(
      Relation* const relation,
      binding_.NewRelation(level_, node_, Source::Kind::kValues, width));
  relation->source.rows = std::move(values);
  size_t slot = relation->source.first_slot;
  for (Assignment& one : made_.assignments)
    one.value = Expression::Slot(slot++);
  return absl::OkStatus();
}

absl::Status ModificationBinder::BindArbiter(Node infer) {
  std::vector<int> named;
  for (const Node element : infer["indexElems"]) {
    if (element["expr"]) {
      return infer.Refuse("ON CONFLICT on an expression",
                          "name a key's columns");
    }
    LWSIM_ASSIGN_OR_RETURN(const int column, FindColumn(element));
    named.push_back(column);
  }
  for (const IndexId id : table().indexes) {
    const SchemaIndex& index = context_.schema.indexes[id];
    const bool matches =
        infer["conname"]
            ? index.name == infer["conname"].text()
            : std::is_permutation(named.begin(), named.end(),
                                  index.columns.begin(), index.columns.end()) &&
                  (!index.predicate || infer["whereClause"]);
    if (!index.is_unique || !matches) continue;
    for (const int column : index.columns) {
      made_.conflict_columns.push_back(
          context_.builder.Store(made_.table, column));
    }
    return absl::OkStatus();
  }
  return infer.Error("no unique index of " + Quoted(table().name) +
                     " matches ON CONFLICT.");
}

absl::Status ModificationBinder::BindOnConflict(Node clause) {
  if (!clause) return absl::OkStatus();
  if (clause["infer"]) LWSIM_RETURN_IF_ERROR(BindArbiter(clause["infer"]));
  made_.conflict_slot = binding_.TakeSlots(binding_.SlotsFor(made_.table));
  made_.on_conflict = Modification::OnConflict::kDoNothing;
  if (clause["action"].text() != "ONCONFLICT_UPDATE") return absl::OkStatus();
  if (!clause["infer"]) {
    return clause.Error("ON CONFLICT DO UPDATE must name a key.");
  }
  made_.on_conflict = Modification::OnConflict::kDoUpdate;
  Scope& scope = binding_.NewScope(nullptr, nullptr);
  Item& old = scope.AddRow(made_.table, alias_, made_.conflict_slot);
  scope.AddRow(made_.table, "excluded", made_.new_slot).needs_alias = true;
  std::vector<Expression> conditions;
  LWSIM_RETURN_IF_ERROR(scope.BindCondition(clause["whereClause"], conditions));
  LWSIM_ASSIGN_OR_RETURN(const GivenRow row, RowToSet(clause["targetList"]));
  std::vector<Expression> effects;
  LWSIM_ASSIGN_OR_RETURN(made_.conflict_assignments,
                         Assign(row, scope, &old, effects));
  if (!effects.empty()) {
    effects.emplace_back();
    conditions.push_back(Expression::Of(Expression::Op::kLast, effects));
  }
  made_.conflict_condition = AllOf(std::move(conditions));
  return absl::OkStatus();
}

}  // namespace lwsim::internal::planner
