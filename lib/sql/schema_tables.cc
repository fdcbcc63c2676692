// CREATE TABLE.

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/literals.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostColumnsOfTable = 1600;

std::string OptionText(Node option) {
  const Node value = option["arg"];
  if (value.Is("Integer")) return std::to_string(value.integer());
  if (value.Is("TypeName")) return std::string(value["names"].last_name());
  return value ? std::string(value.text()) : "true";
}

}  // namespace

absl::Status SchemaReader::CreateTable(Node node) {
  const Node relation = node["relation"];
  SchemaTable made;
  made.name = relation["relname"].text();
  made.space = SpaceOf(relation);
  made.place = node.place();
  made.is_logged = relation["relpersistence"].text() != "u";
  if (node["if_not_exists"] && IsTaken(made.space, made.name))
    return absl::OkStatus();
  if (relation["relpersistence"].text() == "t" || node["ofTypename"]) {
    NameUnmodelled(made.space, made.name,
                   node["ofTypename"] ? "typed table" : "temporary table");
    return absl::OkStatus();
  }
  std::vector<TableId> parents;
  for (const Node parent : node["inhRelations"]) {
    LWSIM_ASSIGN_OR_RETURN(parents.emplace_back(), TableOf(parent));
    for (const SchemaColumn& column : schema_.tables[parents.back()].columns) {
      if (!made.FindColumn(column.name)) made.columns.push_back(column);
    }
  }
  const auto table = static_cast<TableId>(schema_.tables.size());
  LWSIM_ASSIGN_OR_RETURN(made.relation, AddRelation(node, made.space, made.name,
                                                    Kind::kTable, table));
  schema_.tables.push_back(std::move(made));
  loads_.emplace_back();

  for (const Node element : node["tableElts"]) {
    if (element.Is("TableLikeClause")) {
      LWSIM_RETURN_IF_ERROR(CopyColumns(table, element));
    } else if (element.Is("ColumnDef") &&
               (parents.empty() ||
                !schema_.tables[table].FindColumn(element["colname"].text()))) {
      LWSIM_RETURN_IF_ERROR(AddColumn(table, element));
    }
  }
  LWSIM_RETURN_IF_ERROR(SetOptions(table, node["options"]));
  if (node["partspec"])
    LWSIM_RETURN_IF_ERROR(SetPartitionKey(table, node["partspec"]));
  for (const Node element : node["tableElts"]) {
    if (element.Is("ColumnDef")) {
      LWSIM_RETURN_IF_ERROR(ConstrainColumn(table, element));
    } else if (element.Is("Constraint")) {
      LWSIM_RETURN_IF_ERROR(
          AddConstraint(table, element, {}, /*is_deferred=*/false, true));
    }
  }
  if (node["accessMethod"] && node["accessMethod"].text() != "heap") {
    Mark(table, node, Unmodelled::kAnyUse,
         "the access method " + Quoted(node["accessMethod"].text()),
         "use heap");
  }
  if (node["partbound"]) return Attach(parents.at(0), table, node["partbound"]);
  for (const TableId parent : parents) {
    Mark(parent, node, Unmodelled::kAnyUse & ~unsigned{Unmodelled::kInsert},
         "INHERITS", "use PARTITION OF");
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::CopyColumns(TableId table, Node like) {
  constexpr int64_t kDefaults = 1 << 3;
  constexpr int64_t kIndexes = 1 << 6;
  constexpr int64_t kIdentity = 1 << 5;
  const int64_t including = like["options"].integer();
  LWSIM_ASSIGN_OR_RETURN(const TableId from, TableOf(like["relation"]));
  if (from == table) return like.Error("a table cannot be like itself.");
  const SchemaTable& model = schema_.tables[from];
  std::vector<SchemaColumn>& columns = schema_.tables[table].columns;
  const auto shift = static_cast<int>(columns.size());
  for (SchemaColumn column : model.columns) {
    if ((including & (kDefaults | kIdentity)) == 0)
      column = {column.name, column.type, column.is_not_null, {}, {}};
    columns.push_back(std::move(column));
  }
  if ((including & kIndexes) == 0) return absl::OkStatus();
  for (const IndexId id : model.indexes) {
    SchemaIndex index = schema_.indexes[id];
    index.name.clear();
    index.parent.reset();
    index.table = table;
    for (int& column : index.columns) column += shift;
    for (int& column : index.included) column += shift;
    LWSIM_RETURN_IF_ERROR(AddIndex(like, std::move(index), false));
  }
  for (const OtherIndex& other : std::vector(other_indexes_)) {
    if (other.table == from)
      LWSIM_RETURN_IF_ERROR(CopyOtherIndex(like, other, table));
  }
  return absl::OkStatus();
}

SchemaReader::UserType SchemaReader::TypeOfColumn(Node type_name) {
  const std::string name(type_name["names"].last_name());
  if (const std::optional<ColumnType> type = BuiltInType(type_name))
    return {*type};
  if (!types_.contains(name)) {
    types_[name] = {{.name = name}};
    schema_.notes.push_back(type_name.place() + ": the type " + Quoted(name) +
                            " is not known, and is taken for a text.");
  }
  return types_[name];
}

absl::Status SchemaReader::AddColumn(TableId table, Node definition) {
  const std::string name(definition["colname"].text());
  if (!definition["typeName"])
    return ColumnOf(table, definition["colname"]).status();
  const SchemaTable& owner = schema_.tables[table];
  if (owner.FindColumn(name))
    return definition.Error("the column " + Quoted(name) + " is given twice.");
  if (owner.columns.size() >= kMostColumnsOfTable)
    return definition.Error("a table may have at most 1,600 columns.");
  const UserType type = TypeOfColumn(definition["typeName"]);
  for (const TableId one : WithPartitions(table)) {
    schema_.tables[one].columns.push_back(
        {name, type.type, false, {}, type.default_value});
  }
  if (!type.type.is_serial) return absl::OkStatus();
  return AddOwnSequence(table, static_cast<int>(owner.columns.size()) - 1,
                        definition, {});
}

void SchemaReader::ChangeColumn(TableId table, int column,
                                const SchemaColumn& changed) {
  for (const TableId one : WithPartitions(table))
    schema_.tables[one].columns[static_cast<size_t>(column)] = changed;
}

absl::Status SchemaReader::ConstrainColumn(TableId table, Node definition) {
  LWSIM_ASSIGN_OR_RETURN(const int at, ColumnOf(table, definition["colname"]));
  const Node all = definition["constraints"];
  for (size_t number = 0; number < all.size(); ++number) {
    const Node constraint = all.at(number);
    const std::string_view kind = constraint["contype"].text();
    SchemaColumn column =
        schema_.tables[table].columns[static_cast<size_t>(at)];
    if (kind == "CONSTR_DEFAULT") {
      LWSIM_RETURN_IF_ERROR(SetDefault(table, at, constraint["raw_expr"]));
    } else if (kind == "CONSTR_IDENTITY") {
      LWSIM_RETURN_IF_ERROR(
          AddOwnSequence(table, at, constraint, constraint["options"]));
    } else if (kind == "CONSTR_NOTNULL") {
      column.is_not_null = true;
      ChangeColumn(table, at, column);
    } else if (kind == "CONSTR_GENERATED") {
      column.is_generated = true;
      column.default_value = constraint["raw_expr"];
      ChangeColumn(table, at, column);
    } else if (!IsAmong(kind, "CONSTR_NULL CONSTR_ATTR_*")) {
      // Here the parser makes INITIALLY DEFERRED a constraint of its own.
      bool is_deferred = false;
      for (size_t next = number + 1;
           all.at(next)["contype"].text().starts_with("CONSTR_ATTR_"); ++next)
        is_deferred |= all.at(next)["contype"].text() == "CONSTR_ATTR_DEFERRED";
      LWSIM_RETURN_IF_ERROR(
          AddConstraint(table, constraint, {at}, is_deferred, true));
    }
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::SetDefault(TableId table, int at, Node value) {
  SchemaColumn column = schema_.tables[table].columns[static_cast<size_t>(at)];
  Node bare = value;
  while (bare.Is("TypeCast")) bare = bare["arg"];
  column.sequence.reset();
  column.default_value = bare["isnull"] ? Node() : value;
  if (bare["funcname"].last_name() == "nextval") {
    Node name = bare["args"].at(0);
    while (name.Is("TypeCast")) name = name["arg"];
    column.sequence =
        schema_.FindSequence('"' + space_ + "\"." + std::string(name.text()));
    if (!column.sequence) column.sequence = schema_.FindSequence(name.text());
    if (column.sequence) {
      column.default_value = {};
    } else if (name.Is("A_Const")) {
      return name.Error("there is no sequence " + Quoted(name.text()) + ".");
    }
  }
  ChangeColumn(table, at, column);
  return absl::OkStatus();
}

absl::StatusOr<int> SchemaReader::Fillfactor(Node option) const {
  const std::optional<Datum> number = ParseInteger(OptionText(option));
  if (!number || *number < 10 || *number > 100)
    return option.Error("fillfactor must be from 10 to 100.");
  return static_cast<int>(*number);
}

absl::Status SchemaReader::SetOptions(TableId table, Node options) {
  SchemaTable& owner = schema_.tables[table];
  for (const Node option : options) {
    const std::string_view name = option["defname"].text();
    if (option["defnamespace"]) continue;  // The TOAST table's.
    if (name == "fillfactor") {
      LWSIM_ASSIGN_OR_RETURN(owner.fillfactor, Fillfactor(option));
    } else if (name == "autovacuum_enabled") {
      const std::optional<bool> is_on = ParseBoolean(OptionText(option));
      if (!is_on) return option.Error("autovacuum_enabled must be on or off.");
      owner.has_autovacuum = *is_on;
    } else if (name.starts_with("autovacuum_")) {
      NoteOnce(
          "Of a table's own autovacuum settings, only autovacuum_enabled is "
          "used; the server's stand for the rest.");
    } else if (!IsAmong(name,
                        "oids toast_tuple_target parallel_workers vacuum_* "
                        "log_autovacuum_min_duration user_catalog_table")) {
      return option.Error(
          "there is no storage parameter " + Quoted(name) +
          DidYouMean(name, {"fillfactor", "autovacuum_enabled"}));
    }
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal
