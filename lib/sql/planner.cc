#include "sql/planner.h"

#include <pg_query.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sql/planner_modification.h"
#include "sql/planner_paths.h"

namespace lwsim::internal::planner {
namespace {

// Like pg_stat_statements' hash, a fingerprint ignores constants, letter case
// and aliases. It also ignores digits in names, so the tables are added.
size_t QueryIdOf(const Request& request, const Statement& statement,
                 Context& context) {
  const PgQueryFingerprintResult result =
      pg_query_fingerprint(request.sql.c_str());
  std::string key =
      result.error == nullptr ? result.fingerprint_str : request.sql;
  pg_query_free_fingerprint_result(result);
  for (const Statement::NamedTable& one : statement.tables) {
    absl::StrAppend(&key, " ", one.table);
  }
  return context.query_ids.try_emplace(key, context.query_ids.size())
      .first->second;
}

// As choose_custom_plan: a custom plan's cost includes that of planning it.
bool IsGenericDearer(double generic, double custom, size_t tables) {
  return generic >=
         custom + 1000 * kOperatorCost * static_cast<double>(tables + 1);
}

absl::Status PlanQuery(const Request& request, Context& context,
                       Planned& planned) {
  Statement& statement = planned.statement;
  Binding binding{request, context, planned, request.parameters.size()};
  Level& level = binding.levels.emplace_back();
  if (request.node.Is("SelectStmt")) {
    Scope& scope = binding.NewScope(nullptr, &level);
    LWSIM_RETURN_IF_ERROR(
        scope.BindSelect(request.node, request.use_of_output != nullptr));
    LWSIM_ASSIGN_OR_RETURN(level.query.outputs, scope.Results());
  } else {
    LWSIM_ASSIGN_OR_RETURN(statement.modification,
                           ModificationBinder(binding, level).Bind());
  }
  for (const Relation* const relation : binding.tables) {
    const Source& source = relation->source;
    if (std::none_of(statement.tables.begin(), statement.tables.end(),
                     [&](const Statement::NamedTable& one) {
                       return one.table == source.table &&
                              one.mode == source.relation_lock;
                     })) {
      statement.tables.push_back({source.table, source.relation_lock});
    }
  }

  statement.slots = binding.slots;
  LWSIM_ASSIGN_OR_RETURN(
      Finished custom,
      Finish(level, Estimator(request, context, false), statement.slots));
  if (!request.parameters.empty() && context.is_final) {
    const absl::StatusOr<Finished> generic =
        Finish(level, Estimator(request, context, true), binding.slots);
    statement.prefers_custom_plans =
        custom.prunes_in_planning || !generic.ok() ||
        IsGenericDearer(generic->cost, custom.cost, binding.tables.size());
  }
  if (!request.samples.empty())
    statement.likely_parameters = request.samples[0];
  statement.query = std::move(custom.query);
  statement.probes = std::move(custom.probes);
  if (statement.modification) statement.modification->source = custom.target;
  for (std::string& note : custom.notes) context.Note(std::move(note));
  return absl::OkStatus();
}

}  // namespace

void Context::Note(std::string note) {
  if (std::count(notes.begin(), notes.end(), note) == 0) {
    notes.push_back(std::move(note));
  }
}

absl::StatusOr<Planned> Plan(const Request& request, Context& context) {
  Planned planned;
  planned.is_parameter_read.resize(request.parameters.size());
  Statement& statement = planned.statement;
  statement.text = request.sql;
  statement.place = request.node.place();
  statement.number = context.statements++;
  statement.slots = statement.parameters = request.parameters.size();
  const Node node = request.node;
  const bool is_query = node.Is("SelectStmt") || node.Is("InsertStmt") ||
                        node.Is("UpdateStmt") || node.Is("DeleteStmt");
  LWSIM_RETURN_IF_ERROR(is_query ? PlanQuery(request, context, planned)
                                 : PlanUtility(request, context, planned));
  if (context.is_final)
    statement.query_id = QueryIdOf(request, statement, context);
  return planned;
}

}  // namespace lwsim::internal::planner
