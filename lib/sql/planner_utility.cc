// The statements that have no plan.

#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/literals.h"
#include "sql/planner.h"
#include "sql/words.h"

namespace lwsim::internal::planner {
namespace {

absl::StatusOr<bool> IsRepeatableRead(Node where, std::string_view level) {
  if (SameName(level, "serializable")) {
    return where.Refuse("SERIALIZABLE, with its predicate locks,",
                        "use REPEATABLE READ");
  }
  return SameName(level, "repeatable read");
}

// Empty if the options name no isolation level.
absl::StatusOr<std::optional<bool>> IsolationOf(Node options) {
  for (const Node option : options) {
    if (option["defname"].text() != "transaction_isolation") continue;
    LWSIM_ASSIGN_OR_RETURN(const bool is_repeatable,
                           IsRepeatableRead(option, option["arg"].text()));
    return is_repeatable;
  }
  return std::nullopt;
}

absl::Status PlanTransaction(Node node, Statement& statement) {
  using Kind = Statement::Kind;
  static constexpr std::pair<std::string_view, Kind> kKinds[] = {
      {"TRANS_STMT_BEGIN", Kind::kBegin},
      {"TRANS_STMT_START", Kind::kBegin},
      {"TRANS_STMT_COMMIT", Kind::kCommit},
      {"TRANS_STMT_ROLLBACK", Kind::kRollback},
      {"TRANS_STMT_SAVEPOINT", Kind::kSavepoint},
      {"TRANS_STMT_RELEASE", Kind::kRelease},
      {"TRANS_STMT_ROLLBACK_TO", Kind::kRollbackTo}};
  if (node["chain"]) return node.Refuse("AND CHAIN", "follow it with BEGIN");
  LWSIM_ASSIGN_OR_RETURN(const std::optional<bool> is_repeatable,
                         IsolationOf(node["options"]));
  statement.is_repeatable_read = is_repeatable.value_or(false);
  for (const auto& [name, kind] : kKinds) {
    if (node["kind"].text() != name) continue;
    statement.kind = kind;
    return absl::OkStatus();
  }
  return node.Refuse("two-phase commit", "use COMMIT");
}

absl::Status PlanLock(Node node, Context& context, Statement& statement) {
  statement.kind = Statement::Kind::kLockTable;
  statement.is_nowait = node["nowait"].flag();
  const auto mode = static_cast<HeavyMode>(node["mode"].integer());
  for (const Node relation : node["relations"]) {
    LWSIM_ASSIGN_OR_RETURN(const TableId id,
                           context.schema.FindTable(relation));
    statement.tables.push_back({id, mode});
  }
  return absl::OkStatus();
}

absl::Status PlanSet(Node node, Context& context, Planned& planned) {
  const std::string name = LowerCase(node["name"].text());
  const Node value = node["args"].at(0);
  const bool is_reset = node["kind"].text() != "VAR_SET_VALUE";
  std::optional<bool> is_repeatable;
  if (node["kind"].text() == "VAR_SET_MULTI") {
    if (name == "transaction snapshot") {
      return node.Refuse("SET TRANSACTION SNAPSHOT", "leave it out");
    }
    LWSIM_ASSIGN_OR_RETURN(is_repeatable, IsolationOf(node["args"]));
  } else if (name.ends_with("transaction_isolation")) {
    LWSIM_ASSIGN_OR_RETURN(is_repeatable, IsRepeatableRead(node, value.text()));
  }
  if (IsAmong(name, "transaction transaction_isolation")) {
    planned.sets_repeatable_read = is_repeatable;
  } else if (is_repeatable.value_or(false)) {
    return node.Refuse("a session's own isolation level",
                       "use BEGIN ISOLATION LEVEL REPEATABLE READ");
  }
  if (!is_reset && IsAmong(name,
                           "synchronous_commit plan_cache_mode "
                           "commit_delay commit_siblings")) {
    return node.Refuse("setting " + name + " for one session",
                       "set it for the server, with --set " + name + "=...");
  }
  if (!is_reset && name == "session_replication_role") {
    return node.Refuse("session_replication_role",
                       "drop the foreign keys from the schema");
  }
  static constexpr std::pair<std::string_view, bool Switches::*> kSwitches[] = {
      {"enable_seqscan", &Switches::enable_seqscan},
      {"enable_indexscan", &Switches::enable_indexscan},
      {"enable_indexonlyscan", &Switches::enable_indexonlyscan},
      {"enable_bitmapscan", &Switches::enable_bitmapscan}};
  if (node["kind"].text() == "VAR_RESET_ALL") context.switches = {};
  for (const auto& [known, member] : kSwitches) {
    if (name != known) continue;
    context.switches.*member =
        is_reset || ParseBoolean(value.text()).value_or(value.flag());
    return absl::OkStatus();
  }
  if (!is_reset && (name.ends_with("_timeout") || name.ends_with("_cost") ||
                    name.starts_with("enable_"))) {
    context.Note(node.place() + ": SET " + name +
                 " has no effect in the model.");
  }
  return absl::OkStatus();
}

struct Unsupported {
  std::string_view types;
  const char* construct;
  const char* instead;
};

constexpr Unsupported kUnsupportedStatements[] = {
    {"MergeStmt", "MERGE", "use INSERT ... ON CONFLICT"},
    {"CopyStmt", "COPY", "use INSERT with several rows"},
    {"TruncateStmt", "TRUNCATE", "use LOCK TABLE and DELETE"},
    {"CallStmt", "CALL", "write the procedure's statements in the script"},
    {"DoStmt", "DO",
     "write its statements in the script, with \\if and \\gset"},
    {"PrepareStmt ExecuteStmt DeallocateStmt", "PREPARE, EXECUTE or DEALLOCATE",
     "write the statement itself, and use -M prepared"},
    {"DeclareCursorStmt FetchStmt ClosePortalStmt", "a cursor",
     "use SELECT with ORDER BY and LIMIT"},
    {"NotifyStmt ListenStmt UnlistenStmt", "LISTEN or NOTIFY",
     "leave it out, or insert a row into a queue table"},
    {"VacuumStmt", "VACUUM or ANALYZE in a script", "use --set autovacuum=on"},
    {"CheckPointStmt", "CHECKPOINT", "use --set checkpoint_timeout=..."},
    {"ExplainStmt", "EXPLAIN",
     "write the statement itself, and see lwsim plan"},
    {"DiscardStmt", "DISCARD", "leave it out"},
};

}  // namespace

absl::Status PlanUtility(const Request& request, Context& context,
                         Planned& planned) {
  const Node node = request.node;
  Statement& statement = planned.statement;
  statement.kind = Statement::Kind::kNothing;
  if (node.Is("TransactionStmt")) return PlanTransaction(node, statement);
  if (node.Is("LockStmt")) return PlanLock(node, context, statement);
  if (node.Is("VariableSetStmt")) return PlanSet(node, context, planned);
  if (node.Is("VariableShowStmt") || node.Is("ConstraintsSetStmt")) {
    return absl::OkStatus();
  }
  for (const Unsupported& one : kUnsupportedStatements) {
    if (IsAmong(node.type(), one.types)) {
      return node.Refuse(one.construct, one.instead);
    }
  }
  const std::string_view sql =
      std::string_view(request.sql).substr(node.offset());
  return node.Refuse(
      Printable(sql.substr(0, sql.find_first_of(" \t\n")), 20) + " in a script",
      "put it in the schema, or take its lock with LOCK TABLE");
}

}  // namespace lwsim::internal::planner
