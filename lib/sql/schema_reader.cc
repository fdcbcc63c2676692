#include "sql/schema_reader.h"

#include <algorithm>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

// None of these can change what a script locks.
constexpr std::string_view kHarmlessStatements =
    "GrantStmt GrantRoleStmt CommentStmt SecLabelStmt AlterOwnerStmt "
    "AlterDefaultPrivilegesStmt CreateRoleStmt AlterRole* DropRoleStmt "
    "CreatedbStmt AlterDatabase* DropdbStmt CreateTableSpaceStmt "
    "CreateExtensionStmt AlterExtension* CreatePLangStmt CreateCastStmt "
    "CreateConversionStmt CreateTransformStmt CreateOp* AlterOp* CreateAmStmt "
    "AlterTS* AlterCollationStmt AlterEnumStmt AlterDomainStmt AlterTypeStmt "
    "AlterFunctionStmt AlterObjectDependsStmt CreateFdwStmt AlterFdwStmt "
    "CreateForeignServerStmt AlterForeignServerStmt CreateUserMappingStmt "
    "CreatePublicationStmt AlterPublicationStmt CreateSubscriptionStmt "
    "AlterSubscriptionStmt CreateEventTrigStmt AlterEventTrigStmt "
    "CreatePolicyStmt AlterPolicyStmt CreateStatsStmt AlterStatsStmt "
    "VacuumStmt CheckPointStmt ReindexStmt RefreshMatViewStmt DiscardStmt "
    "VariableShowStmt ConstraintsSetStmt LockStmt DefineStmt";

constexpr std::string_view kDumpInstead =
    "run the file, and give what `pg_dump --schema-only` then prints";

std::string UnquotedName(const std::string& token) {
  return token.starts_with('"') ? token.substr(1, token.size() - 2)
                                : LowerCase(token);
}

// "DO", "ALTER SYSTEM".
std::string LeadingWords(const SchemaStatement& statement) {
  std::string words = statement.tokens[0].text;
  if (IsAmong(LowerCase(words), "create alter") && statement.tokens.size() > 1)
    words += " " + statement.tokens[1].text;
  return Printable(words, 40);
}

}  // namespace

absl::Status SchemaReader::Read(const SchemaFile& file) {
  LWSIM_ASSIGN_OR_RETURN(const std::vector<SchemaStatement> statements,
                         SplitSchema(file.text, file.name));
  space_ = "public";
  for (const SchemaStatement& statement : statements) {
    spelling_ = InOlderWords(statement);
    copy_data_ = statement.copy_data;
    const absl::StatusOr<ParseTree> tree =
        ParseTree::Parse(spelling_.sql, file.name, statement.line);
    if (!tree.ok()) {
      LWSIM_RETURN_IF_ERROR(ApplyUnparsed(
          statement, PlaceInFile(file.name, statement.line), tree.status()));
      continue;
    }
    for (const ParseTree::Statement& one : tree->statements()) {
      const absl::Status status = Apply(one.node);
      if (absl::IsUnimplemented(status)) {
        return one.node.Refuse(LeadingWords(statement) + " in a schema",
                               kDumpInstead);
      }
      LWSIM_RETURN_IF_ERROR(status);
      if (!one.node.Is("InsertStmt")) schema_.trees.push_back(*tree);
    }
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::Apply(Node node) {
  const std::string_view type = node.type();
  if (IsAmong(type, kHarmlessStatements)) return absl::OkStatus();
  if (type == "CreateStmt") return CreateTable(node);
  if (type == "IndexStmt") return CreateIndex(node);
  if (type == "AlterTableStmt") return AlterTable(node);
  if (type == "CreateSeqStmt" || type == "AlterSeqStmt")
    return CreateSequence(node);
  if (type == "InsertStmt") return Insert(node);
  if (type == "CopyStmt") return Copy(node, copy_data_);
  if (type == "SelectStmt") return Select(node);
  if (type == "DropStmt" || type == "TruncateStmt") return Drop(node);
  if (type == "VariableSetStmt") {
    if (node["name"].text() == "search_path") {
      const Node path = node["args"];
      SetSearchPath(path.at(path.at(0).text() == "$user" ? 1 : 0).text());
    }
  } else if (type == "CreateSchemaStmt" && !node["schemaElts"]) {
    return absl::OkStatus();
  } else if (type == "TransactionStmt") {
    if (node["kind"].text().find("ROLLBACK") != std::string_view::npos)
      return absl::UnimplementedError("");
  } else if (type == "ViewStmt" || type == "CreateForeignTableStmt" ||
             node["objtype"].text() == "OBJECT_MATVIEW") {
    const Node name = node["view"]   ? node["view"]
                      : node["base"] ? node["base"]["relation"]
                                     : node["into"]["rel"];
    NameUnmodelled(SpaceOf(name), name["relname"].text(),
                   node["base"] ? "foreign table" : "view");
  } else if (type == "CreateTableAsStmt") {
    return node.Refuse("CREATE TABLE AS",
                       "use CREATE TABLE, and then INSERT ... SELECT");
  } else if (type == "CreateFunctionStmt") {
    NameFunction(node["funcname"].last_name(), node.place());
  } else if (type == "CreateEnumStmt") {
    types_[std::string(node["typeName"].last_name())] = {
        {.name = "enum", .bytes = 4}};
  } else if (type == "CompositeTypeStmt" || type == "CreateRangeStmt") {
    types_[std::string(node["typevar"] ? node["typevar"]["relname"].text()
                                       : node["typeName"].last_name())] = {
        {.name = "record"}};
  } else if (type == "CreateDomainStmt") {
    UserType domain = TypeOfColumn(node["typeName"]);
    for (const Node constraint : node["constraints"]) {
      if (constraint["contype"].text() == "CONSTR_DEFAULT")
        domain.default_value = constraint["raw_expr"];
    }
    types_[std::string(node["domainname"].last_name())] = domain;
  } else if (type == "CreateTrigStmt" || type == "RuleStmt") {
    const Schema::Name* const name = Find(node["relation"]);
    if (name != nullptr && name->kind == Kind::kOther) return absl::OkStatus();
    LWSIM_ASSIGN_OR_RETURN(const TableId table, TableOf(node["relation"]));
    LWSIM_ASSIGN_OR_RETURN(std::vector<int> columns,
                           ColumnsOf(table, node["columns"]));
    const auto on = [&](int64_t bit, std::string_view event, unsigned reach) {
      const bool fires = (node["events"].integer() & bit) != 0 ||
                         node["event"].text() == event;
      return fires ? reach : 0U;
    };
    Mark(table, node,
         on(0, "CMD_SELECT", Unmodelled::kAnyUse) |
             on(4, "CMD_INSERT", Unmodelled::kInsert) |
             on(8, "CMD_DELETE", Unmodelled::kDelete) |
             on(16, "CMD_UPDATE", Unmodelled::kUpdate),
         node["trigname"] ? "the trigger " + Quoted(node["trigname"].text())
                          : "the rule " + Quoted(node["rulename"].text()),
         "leave it out, and put its statements in the script",
         std::move(columns));
    const Unmodelled& mark = schema_.tables[table].unmodelled.back();
    if ((mark.reached_by & Unmodelled::kInsert) != 0)
      triggers_[table] = mark.refusal;
  } else {
    return absl::UnimplementedError("");
  }
  return absl::OkStatus();
}

// A view, a function or a grant may use syntax that is newer than the parser.
// Of those, only the name matters.
absl::Status SchemaReader::ApplyUnparsed(const SchemaStatement& statement,
                                         const std::string& place,
                                         absl::Status error) {
  const std::vector<SchemaToken>& tokens = statement.tokens;
  for (size_t at = 1; at < tokens.size(); ++at) {
    // So a missing semicolon hides nothing.
    if (tokens[at].Is("atomic")) break;
    if (tokens[at].before.find('\n') != std::string_view::npos &&
        IsAmong(LowerCase(tokens[at].text), "create alter insert copy"))
      return error;
  }
  if (statement.Has(0, "grant") || statement.Has(0, "revoke"))
    return absl::OkStatus();
  if (!statement.Has(0, "create") && !statement.Has(0, "alter")) return error;
  size_t at = 1;
  while (at < tokens.size() &&
         IsAmong(LowerCase(tokens[at].text), "or replace materialized"))
    ++at;
  if (at + 2 >= tokens.size()) return error;
  const std::string what = LowerCase(tokens[at].text);
  const bool is_qualified =
      statement.Has(at + 2, ".") && at + 3 < tokens.size();
  const std::string name =
      UnquotedName(tokens[at + (is_qualified ? 3 : 1)].text);
  if (what == "view") {
    NameUnmodelled(is_qualified ? UnquotedName(tokens[at + 1].text) : space_,
                   name, what);
  } else if (IsAmong(what, "function procedure")) {
    NameFunction(name, place);
  } else if (!IsAmong(what, "publication subscription statistics policy")) {
    return error;
  }
  return absl::OkStatus();
}

// A file may begin by clearing away what an earlier run of it made.
absl::Status SchemaReader::Drop(Node node) {
  for (const Node relation : node["relations"]) {
    LWSIM_ASSIGN_OR_RETURN(const TableId table, TableOf(relation));
    if (!loads_[RootOf(table)].loads.empty())
      return absl::UnimplementedError("");
  }
  const std::string_view kind = node["removeType"].text();
  for (const Node object : node["objects"]) {
    bool exists = false;
    if (IsAmong(kind, "OBJECT_TABLE OBJECT_INDEX OBJECT_SEQUENCE")) {
      exists = IsTaken(object.size() > 1
                           ? std::string(object.at(object.size() - 2).text())
                           : space_,
                       object.last_name());
    } else if (kind == "OBJECT_SCHEMA") {
      exists = std::any_of(
          schema_.names.begin(), schema_.names.end(),
          [&](const auto& one) { return one.second.space == object.text(); });
    }
    if (exists) return absl::UnimplementedError("");
  }
  return absl::OkStatus();
}

void SchemaReader::SetSearchPath(std::string_view path) {
  path = Trimmed(path.substr(0, path.find(',')));
  space_ = path.empty() ? "public" : path;
}

void SchemaReader::NameUnmodelled(std::string space, std::string_view name,
                                  std::string_view what) {
  if (IsTaken(space, name)) return;
  schema_.names.emplace(
      name, Schema::Name{std::move(space), Kind::kOther, 0,
                         "the " + std::string(what) + " " + Quoted(name) +
                             " is not modelled; use ordinary tables."});
}

void SchemaReader::NoteOnce(const std::string& note) {
  if (std::count(schema_.notes.begin(), schema_.notes.end(), note) == 0)
    schema_.notes.push_back(note);
}

void SchemaReader::NameFunction(std::string_view name,
                                const std::string& place) {
  schema_.functions.emplace(name, "the function " + Quoted(name) + " (" +
                                      place +
                                      ") is not modelled; put its statements "
                                      "in the script.");
}

absl::StatusOr<Schema> SchemaReader::Finish(
    const std::vector<std::pair<std::string, uint64_t>>& rows) {
  LWSIM_RETURN_IF_ERROR(ResolveForeignKeys());
  MarkOtherIndexes();
  bounds_.resize(schema_.tables.size());
  for (TableId table = 0; table < schema_.tables.size(); ++table) {
    schema_.tables[table].root = RootOf(table);
    LWSIM_RETURN_IF_ERROR(LayOutPartitions(table));
  }
  LWSIM_RETURN_IF_ERROR(AssumeRows(rows));
  for (TableId table = 0; table < schema_.tables.size(); ++table) {
    if (!schema_.tables[table].parent) FinishRoot(table);
  }
  schema_.loads = std::make_shared<SchemaLoads>(SchemaLoads{std::move(loads_)});
  return std::move(schema_);
}

absl::StatusOr<Schema> ReadSchema(
    const std::vector<SchemaFile>& files,
    const std::vector<std::pair<std::string, uint64_t>>& rows) {
  SchemaReader reader;
  for (const SchemaFile& file : files) LWSIM_RETURN_IF_ERROR(reader.Read(file));
  return reader.Finish(rows);
}

}  // namespace lwsim::internal
