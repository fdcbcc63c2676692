#include "sql/planner_modification.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/translator.h"

namespace lwsim::internal::planner {
namespace {

bool IsOfParameters(Node node) {
  if (node.Is("TypeCast")) return IsOfParameters(node["arg"]);
  return !node || node.Is("A_Const") || node.Is("ParamRef") ||
         (node["kind"].text() == "AEXPR_OP" && IsOfParameters(node["lexpr"]) &&
          IsOfParameters(node["rexpr"]));
}

// c = c + x, c = x + c or c = c - x.
bool IsIncrement(Node value, const std::string& column) {
  const auto is_column = [&](Node side) {
    return side.Is("ColumnRef") && NameOfColumn(side).back() == column;
  };
  const std::string_view name = value["name"].last_name();
  return value.Is("A_Expr") &&
         (((name == "+" || name == "-") && is_column(value["lexpr"]) &&
           IsOfParameters(value["rexpr"])) ||
          (name == "+" && is_column(value["rexpr"]) &&
           IsOfParameters(value["lexpr"])));
}

}  // namespace

std::optional<int> ModificationBinder::SlotOf(int column) const {
  const std::vector<int>& stored = context_.builder.stored(made_.table);
  const auto found = std::find(stored.begin(), stored.end(), column);
  if (found == stored.end()) return std::nullopt;
  return static_cast<int>(found - stored.begin());
}

absl::StatusOr<int> ModificationBinder::FindColumn(Node named) const {
  const std::string_view name = named["name"].text();
  if (const std::optional<int> column = table().FindColumn(name)) {
    if (!named["indirection"] || !SlotOf(*column)) return *column;
    return named.Refuse("assigning to a part of a column that decides a row",
                        "assign the whole");
  }
  std::vector<std::string> names;
  for (const SchemaColumn& column : table().columns)
    names.push_back(column.name);
  return named.Error("column " + Quoted(name) + " of " + Quoted(table().name) +
                     " does not exist" + DidYouMean(name, names));
}

absl::StatusOr<Modification> ModificationBinder::Bind() {
  const Node relation = node_["relation"];
  LWSIM_ASSIGN_OR_RETURN(made_.table, context_.schema.FindTable(relation));
  alias_ = relation["alias"] ? relation["alias"]["aliasname"].text()
                             : std::string_view(table().name);
  made_.new_slot = binding_.TakeSlots(binding_.SlotsFor(made_.table));
  binding_.planned.statement.tables.push_back(
      {made_.table, HeavyMode::kRowExclusive});
  LWSIM_RETURN_IF_ERROR(scope_.BindWith(node_["withClause"]));
  LWSIM_RETURN_IF_ERROR(node_.Is("InsertStmt") ? BindInsert()
                                               : BindUpdateOrDelete());
  LWSIM_RETURN_IF_ERROR(scope_.BindUnusedCtes());

  Scope& returning = binding_.NewScope(nullptr, nullptr);
  returning.AddRow(made_.table, alias_, made_.new_slot);
  if (!node_.Is("InsertStmt")) returning.AddItemsAfterFirst(scope_);
  LWSIM_RETURN_IF_ERROR(returning.BindTargets(node_["returningList"]));
  LWSIM_ASSIGN_OR_RETURN(made_.returning, returning.Results());
  if (!assigned_.empty()) {
    LWSIM_RETURN_IF_ERROR(
        CheckReach(table(), relation, Unmodelled::kUpdate, assigned_));
  }
  LWSIM_RETURN_IF_ERROR(
      AddForeignKeySteps(binding_.request, context_, assigned_, made_));
  return std::move(made_);
}

absl::StatusOr<Value> ModificationBinder::ValueFor(int column,
                                                   const GivenRow& row,
                                                   Scope& scope, Item* old) {
  const SchemaColumn& definition = ColumnAt(column);
  const ValueType type = TypeOf(definition.type);
  const auto found = row.find(column);
  const Given given = found == row.end() ? Given() : found->second;
  if (given.node) return Translate(given.node, scope, type);
  if (given.output) {
    LWSIM_ASSIGN_OR_RETURN(Value value,
                           scope.ValueOf(*selected_, *given.output));
    return Convert(node_, std::move(value), type, scope);
  }
  if (old != nullptr && found == row.end() && !definition.is_generated) {
    return scope.ValueOf(*old, static_cast<size_t>(column));
  }
  if (definition.sequence) {
    context_.last_sequence = definition.sequence;
    const auto sequence = static_cast<Datum>(*definition.sequence);
    return Value{Expression::Call(ServerFunction::kNextval,
                                  {Expression::Constant(sequence)}),
                 type};
  }
  Scope new_row(binding_, nullptr, nullptr);
  if (definition.is_generated) {
    new_row.AddRow(made_.table, table().name, 0).compute =
        [&](size_t other) -> absl::StatusOr<Value> {
      if (!table().columns[other].is_generated) {
        absl::StatusOr<Value> value =
            ValueFor(static_cast<int>(other), row, scope, old);
        if (!value.ok() || !IsVolatile(value->expression)) return value;
      }
      return node_.Refuse(
          "generating " + Quoted(definition.name) + " from a volatile value",
          "give that value with a variable");
    };
  }
  return Translate(definition.default_value, new_row, type);
}

absl::StatusOr<std::vector<Assignment>> ModificationBinder::Assign(
    const GivenRow& row, Scope& scope, Item* old,
    std::vector<Expression>& effects) {
  std::vector<Assignment> assignments;
  for (int column = 0; column < std::ssize(table().columns); ++column) {
    const SchemaColumn& definition = ColumnAt(column);
    const auto found = row.find(column);
    const Given given = found == row.end() ? Given() : found->second;
    if (old != nullptr && found == row.end() && !definition.is_generated)
      continue;
    const bool is_default = !given.node && !given.output;
    if (definition.is_not_null &&
        (given.node["isnull"] ||
         (is_default && !definition.sequence && !definition.default_value))) {
      return node_.Error("column " + Quoted(definition.name) + " of " +
                         Quoted(table().name) +
                         " is NOT NULL, and has no value.");
    }
    const std::optional<int> slot = SlotOf(column);
    Expression effect;
    if (slot || (is_default && definition.sequence)) {
      LWSIM_ASSIGN_OR_RETURN(Value value, ValueFor(column, row, scope, old));
      if (slot) assignments.push_back({*slot, value.expression});
      if (!slot) effect = std::move(value.expression);
    } else if (!given.output && !definition.is_generated) {
      LWSIM_ASSIGN_OR_RETURN(
          effect,
          TranslateEffects(is_default ? definition.default_value : given.node,
                           scope));
    }
    if (HasEffects(effect)) effects.push_back(std::move(effect));
  }
  return assignments;
}

// Of the columns that are not stored: once for each row, before it is written.
absl::Status ModificationBinder::AddEffects(std::vector<Expression> effects) {
  if (effects.empty()) return absl::OkStatus();
  LWSIM_ASSIGN_OR_RETURN(
      Relation* const relation,
      binding_.NewRelation(level_, node_, Source::Kind::kValues,
                           effects.size()));
  relation->source.rows = {std::move(effects)};
  relation->is_last = true;
  return absl::OkStatus();
}

absl::StatusOr<GivenRow> ModificationBinder::RowToSet(Node list) {
  GivenRow row;
  for (const Node target : list) {
    LWSIM_ASSIGN_OR_RETURN(const int column, FindColumn(target));
    Node value = target["val"];
    if (value.Is("MultiAssignRef")) {
      const Node fields = value["source"]["args"];
      if (std::ssize(fields) != value["ncolumns"].integer()) {
        return target.Refuse("assigning to a list of columns from that",
                             "list a value for each, or use UPDATE ... FROM");
      }
      value = fields.at(static_cast<size_t>(value["colno"].integer()) - 1);
    }
    if (row.contains(column) && !target["indirection"]) {
      return target.Error("the column is assigned twice.");
    }
    row[column] = {value.Is("SetToDefault") ? Node() : value};
    assigned_.push_back(column);
    const SchemaColumn& definition = ColumnAt(column);
    if (context_.stores_sums && IsIncrement(value, definition.name) &&
        TypeOf(definition.type) == ValueType::kInteger) {
      context_.builder.Store(made_.table, column);
    }
  }
  return row;
}

absl::Status ModificationBinder::BindUpdateOrDelete() {
  const bool is_update = node_.Is("UpdateStmt");
  made_.kind =
      is_update ? Modification::Kind::kUpdate : Modification::Kind::kDelete;
  LWSIM_ASSIGN_OR_RETURN(
      Item* const target,
      scope_.AddTable(node_["relation"],
                      is_update ? Unmodelled::kUpdate : Unmodelled::kDelete));
  target->relation->is_target = true;
  target->relation->source.relation_lock = HeavyMode::kRowExclusive;
  LWSIM_RETURN_IF_ERROR(
      scope_.BindFrom(node_[is_update ? "fromClause" : "usingClause"]));
  LWSIM_RETURN_IF_ERROR(
      scope_.BindCondition(node_["whereClause"], level_.conditions));
  if (!is_update) return absl::OkStatus();
  LWSIM_ASSIGN_OR_RETURN(const GivenRow row, RowToSet(node_["targetList"]));
  std::vector<Expression> effects;
  LWSIM_ASSIGN_OR_RETURN(made_.assignments,
                         Assign(row, scope_, target, effects));
  return AddEffects(std::move(effects));
}

}  // namespace lwsim::internal::planner
