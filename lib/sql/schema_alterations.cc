// ALTER TABLE and ALTER INDEX.

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr std::string_view kHarmlessAlterations =
    "AT_ChangeOwner AT_SetStatistics AT_SetStorage AT_SetCompression "
    "AT_SetOptions AT_ResetOptions AT_ClusterOn AT_DropCluster AT_DropOids "
    "AT_SetTableSpace AT_SetAccessMethod AT_ReplicaIdentity "
    "AT_ValidateConstraint AT_EnableTrig* AT_EnableAlways* AT_EnableReplica* "
    "AT_EnableRule AT_DisableTrig* AT_DisableRule AT_DisableRowSecurity "
    "AT_ForceRowSecurity AT_NoForceRowSecurity";

}  // namespace

absl::Status SchemaReader::AlterTable(Node node) {
  const Schema::Name* const name = Find(node["relation"]);
  if (name != nullptr && name->kind == Kind::kIndex) return AlterIndex(node);
  for (const Node command : node["cmds"]) {
    const std::string_view what = command["subtype"].text();
    // `pg_dump --clean` begins by undoing what it has yet to make.
    const bool is_undoing = what == "AT_DropConstraint" ||
                            (what == "AT_ColumnDefault" && !command["def"]) ||
                            node["missing_ok"];
    if (name == nullptr ? is_undoing : name->kind == Kind::kOther) continue;
    if (IsAmong(what, kHarmlessAlterations)) continue;
    if (name != nullptr && name->kind == Kind::kSequence) {
      schema_.sequences[name->id].is_logged = what != "AT_SetUnLogged";
      continue;
    }
    LWSIM_ASSIGN_OR_RETURN(const TableId table, TableOf(node["relation"]));
    LWSIM_RETURN_IF_ERROR(
        Alter(table, command, node["relation"]["inh"].flag()));
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::Alter(TableId table, Node command, bool recurses) {
  const std::string_view what = command["subtype"].text();
  const Node definition = command["def"];
  SchemaTable& owner = schema_.tables[table];
  if (what == "AT_AddConstraint")
    return AddConstraint(table, definition, {}, /*is_deferred=*/false,
                         recurses);
  if (what == "AT_SetRelOptions") return SetOptions(table, definition);
  if (what == "AT_AttachPartition") {
    const Schema::Name* const name = Find(definition["name"]);
    if (name != nullptr && name->kind == Kind::kOther) {
      Mark(table, command, Unmodelled::kAnyUse, "a foreign partition",
           "use ordinary tables");
      return absl::OkStatus();
    }
    LWSIM_ASSIGN_OR_RETURN(const TableId child, TableOf(definition["name"]));
    return Attach(table, child, definition["bound"]);
  }
  if (what == "AT_AddColumn" && !owner.parent) {
    if (command["missing_ok"] && owner.FindColumn(definition["colname"].text()))
      return absl::OkStatus();
    LWSIM_RETURN_IF_ERROR(AddColumn(table, definition));
    LWSIM_RETURN_IF_ERROR(ConstrainColumn(table, definition));
    return FillNewColumn(table, definition);
  }
  if (IsAmong(what,
              "AT_ColumnDefault AT_AddIdentity AT_SetIdentity AT_SetNotNull "
              "AT_DropNotNull")) {
    LWSIM_ASSIGN_OR_RETURN(const int at, ColumnOf(table, command["name"]));
    if (what == "AT_ColumnDefault") return SetDefault(table, at, definition);
    if (what == "AT_AddIdentity")
      return AddOwnSequence(table, at, definition, definition["options"]);
    SchemaColumn column = owner.columns[static_cast<size_t>(at)];
    if (what == "AT_SetIdentity") {
      if (!column.sequence)
        return command.Error(Quoted(column.name) + " is no identity column.");
      return SetSequenceOptions(*column.sequence, definition, /*is_new=*/false);
    }
    column.is_not_null = what == "AT_SetNotNull";
    ChangeColumn(table, at, column);
  } else if (IsAmong(what, "AT_SetLogged AT_SetUnLogged")) {
    owner.is_logged = what == "AT_SetLogged";
  } else if (what == "AT_EnableRowSecurity") {
    Mark(table, command, Unmodelled::kAnyUse, "row-level security",
         "leave it out, and put its conditions in the script");
  } else {
    return command.Refuse(
        "this change to " + Quoted(owner.name),
        "create the table in its final form, as `pg_dump --schema-only` does");
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::AlterIndex(Node node) {
  const auto index = static_cast<IndexId>(Find(node["relation"])->id);
  for (const Node command : node["cmds"]) {
    const std::string_view what = command["subtype"].text();
    if (what == "AT_AttachPartition") {
      const Node child = command["def"]["name"];
      const Schema::Name* const name = Find(child);
      if (name == nullptr || name->kind != Kind::kIndex) {
        return child.Error("there is no index " +
                           Quoted(child["relname"].text()) + ".");
      }
      schema_.indexes[name->id].parent = index;
    } else if (what == "AT_SetRelOptions") {
      LWSIM_RETURN_IF_ERROR(SetOptions(schema_.indexes[index], command["def"]));
    } else if (!IsAmong(what, kHarmlessAlterations)) {
      return absl::UnimplementedError("");
    }
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal
