// Foreign keys, as the statements that ri_triggers.c runs for them.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner.h"

namespace lwsim::internal::planner {
namespace {

using Action = SchemaForeignKey::Action;
using Expect = ForeignKeyStep::Expect;

std::string QuotedName(const std::string& name) {
  return "\"" + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + "\"";
}

bool IsWithin(const Schema& schema, TableId table, TableId ancestor) {
  const std::optional<TableId> parent = schema.tables[table].parent;
  return table == ancestor || (parent && IsWithin(schema, *parent, ancestor));
}

// The steps of one foreign key, for one statement.
class ForeignKeyPlanner {
 public:
  ForeignKeyPlanner(const Request& request, Context& context, size_t number,
                    Modification& modification)
      : request_(request),
        context_(context),
        number_(number),
        key_(context.schema.foreign_keys[number]),
        modification_(modification) {}

  absl::Status AddCheck() {
    if (key_.is_deferred) NoteDeferred();
    return Add(LockSql(key_.referenced, key_.referenced_columns), false,
               key_.is_deferred ? Expect::kAnything : Expect::kSomeRow);
  }

  absl::Status AddAction(bool is_deletion) {
    Action action = is_deletion ? key_.on_delete : key_.on_update;
    if (request_.cascade_depth >= kMostCascades) action = Action::kRestrict;
    const std::string children = Named(key_.table);
    const std::string where = Where(key_.table, key_.columns);
    if (action == Action::kCascade && is_deletion) {
      return Add("DELETE FROM " + children + where, true, Expect::kAnything);
    }
    if (action == Action::kSetNull) {
      std::string sql = "UPDATE " + children;
      for (const int column : key_.columns) {
        absl::StrAppend(&sql, column == key_.columns[0] ? " SET " : ", ",
                        Named(key_.table, column), " = NULL");
      }
      return Add(sql + where, true, Expect::kAnything);
    }
    if (action != Action::kNoAction && action != Action::kRestrict) {
      return request_.node.Refuse(
          (action == Action::kCascade ? "ON UPDATE CASCADE, of "
                                      : "SET DEFAULT, of ") +
              Quoted(key_.name) + ",",
          is_deletion ? "use ON DELETE SET NULL"
                      : "leave the referenced key as it is");
    }
    const bool is_deferred = key_.is_deferred && action == Action::kNoAction;
    if (is_deferred) NoteDeferred();
    if (action == Action::kNoAction) {  // Has another row taken the key?
      LWSIM_RETURN_IF_ERROR(
          Add(LockSql(key_.referenced, key_.referenced_columns), true,
              Expect::kAnything));
    }
    return Add(LockSql(key_.table, key_.columns), true,
               is_deferred ? Expect::kAnything : Expect::kNoRow);
  }

 private:
  void NoteDeferred() {
    context_.Note(key_.place + ": the deferred foreign key " +
                  Quoted(key_.name) +
                  " takes its locks after each statement, and never fails.");
  }

  std::string Named(TableId id) const {
    const SchemaTable& table = context_.schema.tables[id];
    return QuotedName(table.space) + "." + QuotedName(table.name);
  }
  std::string Named(TableId id, int column) const {
    return QuotedName(
        context_.schema.tables[id].columns[static_cast<size_t>(column)].name);
  }
  std::string Where(TableId table, const std::vector<int>& columns) const {
    std::string sql;
    for (size_t i = 0; i < columns.size(); ++i) {
      absl::StrAppend(&sql, i == 0 ? " WHERE " : " AND ",
                      Named(table, columns[i]), " = $", i + 1);
    }
    return sql;
  }
  std::string LockSql(TableId table, const std::vector<int>& columns) const {
    return "SELECT 1 FROM " + Named(table) + Where(table, columns) +
           " LIMIT 1 FOR KEY SHARE";
  }

  absl::StatusOr<std::shared_ptr<const Statement>> StatementFor(
      const std::string& sql) {
    const int depth =
        sql.starts_with("SELECT") ? 0 : request_.cascade_depth + 1;
    std::shared_ptr<const Statement>& made =
        context_.foreign_key_statements[{number_, sql, depth}];
    if (made != nullptr) return made;
    LWSIM_ASSIGN_OR_RETURN(const ParseTree tree,
                           ParseTree::Parse(sql, request_.file, request_.line));
    Request request{tree.statements()[0].node, sql, request_.file,
                    request_.line};
    for (size_t i = 0; i < key_.columns.size(); ++i) {
      request.parameters.push_back({Expression::Slot(i)});
    }
    request.samples = {std::vector<Datum>(key_.columns.size(), kNull)};
    request.cascade_depth = depth;
    LWSIM_ASSIGN_OR_RETURN(Planned planned, Plan(request, context_));
    made = std::make_shared<Statement>(std::move(planned.statement));
    return made;
  }

  absl::Status Add(const std::string& sql, bool is_of_old_row, Expect expect) {
    ForeignKeyStep step{key_.name, {}, is_of_old_row, nullptr, expect};
    for (const int column :
         is_of_old_row ? key_.referenced_columns : key_.columns) {
      step.columns.push_back(
          context_.builder.Store(modification_.table, column));
    }
    LWSIM_ASSIGN_OR_RETURN(step.statement, StatementFor(sql));
    modification_.foreign_keys.push_back(std::move(step));
    return absl::OkStatus();
  }

  const Request& request_;
  Context& context_;
  const size_t number_;
  const SchemaForeignKey& key_;
  Modification& modification_;
};

}  // namespace

absl::Status AddForeignKeySteps(const Request& request, Context& context,
                                const std::vector<int>& assigned,
                                Modification& modification) {
  const Schema& schema = context.schema;
  const bool is_insertion = modification.kind == Modification::Kind::kInsert;
  const bool is_deletion = modification.kind == Modification::Kind::kDelete;
  const auto is_assigned = [&](const std::vector<int>& columns) {
    return std::find_first_of(columns.begin(), columns.end(), assigned.begin(),
                              assigned.end()) != columns.end();
  };
  for (size_t i = 0; i < schema.foreign_keys.size(); ++i) {
    const SchemaForeignKey& key = schema.foreign_keys[i];
    for (const bool is_referenced : {true, false}) {
      const TableId side = is_referenced ? key.referenced : key.table;
      const bool is_touched =
          is_referenced ? is_deletion || is_assigned(key.referenced_columns)
                        : is_insertion || is_assigned(key.columns);
      if (!is_touched) continue;
      if (IsWithin(schema, modification.table, side)) {
        ForeignKeyPlanner planner(request, context, i, modification);
        LWSIM_RETURN_IF_ERROR(is_referenced ? planner.AddAction(is_deletion)
                                            : planner.AddCheck());
      } else if (IsWithin(schema, side, modification.table)) {
        return request.node.Refuse(
            "reaching " + Quoted(key.name) +
                ", a foreign key of one partition, through its parent",
            "declare the key on the partitioned table");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal::planner
