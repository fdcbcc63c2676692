// Indexes and constraints.

#include <algorithm>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"

namespace lwsim::internal {
namespace {

constexpr unsigned kWritesOfKey = Unmodelled::kInsert | Unmodelled::kUpdate;

SchemaForeignKey::Action ActionOf(Node letter) {
  const size_t at = std::string_view("arcnd").find(letter.text());
  return static_cast<SchemaForeignKey::Action>(at < 5 ? at : 0);
}

std::string NameAfterColumns(const SchemaTable& table,
                             const std::vector<int>& columns) {
  std::string name = table.name;
  for (const int column : columns)
    name += "_" + table.columns[static_cast<size_t>(column)].name;
  return name;
}

bool IsAmongColumns(int column, const std::vector<int>& columns) {
  return std::count(columns.begin(), columns.end(), column) != 0;
}

}  // namespace

absl::Status SchemaReader::AddConstraint(TableId table, Node constraint,
                                         std::vector<int> columns,
                                         bool is_deferred, bool recurses) {
  const std::string_view kind = constraint["contype"].text();
  const std::string name(constraint["conname"].text());
  is_deferred = is_deferred || constraint["initdeferred"];
  if (kind == "CONSTR_CHECK") {
    schema_.tables[table].checks.push_back(constraint["raw_expr"]);
    return absl::OkStatus();
  }
  if (kind == "CONSTR_EXCLUSION") {
    return AddOtherIndex(table, constraint, name, "an exclusion constraint",
                         recurses);
  }
  if (spelling_.is_temporal) {
    Mark(table, constraint, Unmodelled::kAnyUse, "a temporal key",
         "use a plain one");
  }
  if (kind == "CONSTR_FOREIGN")
    return AddForeignKey(table, constraint, std::move(columns), is_deferred);
  if (constraint["indexname"]) {
    const Schema::Name* const found = schema_.FindName(
        schema_.tables[table].space, constraint["indexname"].text());
    if (found == nullptr || found->kind != Kind::kIndex)
      return constraint.Error("USING INDEX must name a B-tree.");
    schema_.indexes[found->id].is_primary = kind == "CONSTR_PRIMARY";
    return absl::OkStatus();
  }
  SchemaIndex index;
  index.name = name;
  index.table = table;
  index.is_unique = true;
  index.is_primary = kind == "CONSTR_PRIMARY";
  index.columns = std::move(columns);
  if (constraint["keys"]) {
    LWSIM_ASSIGN_OR_RETURN(index.columns, ColumnsOf(table, constraint["keys"]));
  }
  LWSIM_ASSIGN_OR_RETURN(index.included,
                         ColumnsOf(table, constraint["including"]));
  LWSIM_RETURN_IF_ERROR(SetOptions(index, constraint["options"]));
  if (index.name.empty() && !index.is_primary) {
    const SchemaTable& owner = schema_.tables[table];
    index.name =
        FreeName(owner.space, NameAfterColumns(owner, index.columns) + "_key");
  }
  if (is_deferred) {
    Mark(table, constraint, kWritesOfKey, "a unique key that is deferred",
         "make it immediate", index.columns);
  }
  return AddIndex(constraint, std::move(index), recurses);
}

absl::Status SchemaReader::AddForeignKey(TableId table, Node constraint,
                                         std::vector<int> columns,
                                         bool is_deferred) {
  const std::vector<size_t>& unenforced = spelling_.unenforced;
  if (std::count(unenforced.begin(), unenforced.end(),
                 constraint["pktable"].offset()) != 0)
    return absl::OkStatus();
  SchemaForeignKey key;
  key.table = table;
  key.columns = std::move(columns);
  if (constraint["fk_attrs"]) {
    LWSIM_ASSIGN_OR_RETURN(key.columns,
                           ColumnsOf(table, constraint["fk_attrs"]));
  }
  LWSIM_ASSIGN_OR_RETURN(key.referenced, TableOf(constraint["pktable"]));
  LWSIM_ASSIGN_OR_RETURN(key.referenced_columns,
                         ColumnsOf(key.referenced, constraint["pk_attrs"]));
  key.name = constraint["conname"].text();
  if (key.name.empty())
    key.name = NameAfterColumns(schema_.tables[table], key.columns) + "_fkey";
  key.on_update = ActionOf(constraint["fk_upd_action"]);
  key.on_delete = ActionOf(constraint["fk_del_action"]);
  key.is_deferred = is_deferred;
  key.place = constraint.place();
  if (constraint["fk_del_set_cols"]) {
    Mark(key.referenced, constraint, Unmodelled::kDelete,
         "an ON DELETE action for only some columns", "let it set them all");
  }
  schema_.foreign_keys.push_back(std::move(key));
  return absl::OkStatus();
}

// Last, since a table may refer to a key of its own that it declares later.
absl::Status SchemaReader::ResolveForeignKeys() {
  for (SchemaForeignKey& key : schema_.foreign_keys) {
    const SchemaTable& referenced = schema_.tables[key.referenced];
    std::vector<int>& columns = key.referenced_columns;
    bool is_unique = !referenced.other_indexes.empty() && !columns.empty();
    for (const IndexId id : referenced.indexes) {
      const SchemaIndex& index = schema_.indexes[id];
      if (columns.empty() && index.is_primary) columns = index.columns;
      is_unique |=
          index.is_unique && !index.predicate &&
          std::is_permutation(columns.begin(), columns.end(),
                              index.columns.begin(), index.columns.end());
    }
    if (!is_unique || columns.size() != key.columns.size()) {
      return absl::InvalidArgumentError(
          key.place + ": " + Quoted(referenced.name) +
          " has no unique key that matches " + Quoted(key.name) + ".");
    }
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::SetOptions(SchemaIndex& index, Node options) const {
  for (const Node option : options) {
    if (option["defname"].text() == "fillfactor") {
      LWSIM_ASSIGN_OR_RETURN(index.fillfactor, Fillfactor(option));
    }
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::CreateIndex(Node node) {
  const Schema::Name* const on = Find(node["relation"]);
  if (on != nullptr && on->kind == Kind::kOther) {
    if (node["idxname"])
      NameUnmodelled(on->space, node["idxname"].text(), "index");
    return absl::OkStatus();
  }
  SchemaIndex index;
  LWSIM_ASSIGN_OR_RETURN(index.table, TableOf(node["relation"]));
  index.name = node["idxname"].text();
  if (node["if_not_exists"] &&
      IsTaken(schema_.tables[index.table].space, index.name))
    return absl::OkStatus();
  const bool recurses = node["relation"]["inh"].flag();
  if (const std::string_view method = node["accessMethod"].text();
      method != "btree") {
    return AddOtherIndex(index.table, node, index.name,
                         "an index that uses " + Printable(method, 63),
                         recurses);
  }
  for (const Node element : node["indexParams"]) {
    const Node expression = element["expr"];
    if (expression && !expression.Is("ColumnRef")) {
      return AddOtherIndex(index.table, node, index.name,
                           "an index on an expression", recurses);
    }
    const Node name =
        expression ? expression["fields"].items().back() : element;
    LWSIM_ASSIGN_OR_RETURN(index.columns.emplace_back(),
                           ColumnOf(index.table, name));
    index.is_descending.push_back(element["ordering"].text() == "SORTBY_DESC");
  }
  LWSIM_ASSIGN_OR_RETURN(index.included,
                         ColumnsOf(index.table, node["indexIncludingParams"]));
  index.is_unique = node["unique"].flag();
  index.predicate = node["whereClause"];
  LWSIM_RETURN_IF_ERROR(SetOptions(index, node["options"]));
  return AddIndex(node, std::move(index), recurses);
}

absl::Status SchemaReader::AddIndex(Node node, SchemaIndex index,
                                    bool recurses) {
  SchemaTable& table = schema_.tables[index.table];
  if (index.columns.size() > kMaxKeyColumns) {
    return AddOtherIndex(index.table, node, index.name,
                         "an index on more than 8 columns", recurses);
  }
  if (index.predicate) {
    LoadResolver resolver(schema_);
    resolver.AddColumnsOf(table);
    if (!Translate(index.predicate, resolver, ValueType::kBool).ok()) {
      return AddOtherIndex(index.table, node, index.name,
                           "an index whose WHERE is more than comparisons",
                           recurses);
    }
  }
  for (const int column : table.partition_key) {
    if (index.is_unique && !IsAmongColumns(column, index.columns)) {
      return node.Error("a unique key of " + Quoted(table.name) +
                        " must have every column of its partition key.");
    }
  }
  for (const IndexId other : table.indexes) {
    if (index.is_primary && schema_.indexes[other].is_primary)
      return node.Error(Quoted(table.name) + " has a primary key already.");
  }
  for (const int column : index.columns) {
    SchemaColumn& one = table.columns[static_cast<size_t>(column)];
    one.is_not_null = one.is_not_null || index.is_primary;
    if (node["nulls_not_distinct"] && !one.is_not_null) {
      Mark(index.table, node, kWritesOfKey, "NULLS NOT DISTINCT",
           "make its columns NOT NULL", {column});
    }
  }
  if (index.name.empty()) {
    index.name = FreeName(
        table.space, index.is_primary
                         ? table.name + "_pkey"
                         : NameAfterColumns(table, index.columns) + "_idx");
  }
  const auto id = static_cast<IndexId>(schema_.indexes.size());
  LWSIM_ASSIGN_OR_RETURN(
      index.relation,
      AddRelation(node, table.space, index.name, Kind::kIndex, id));
  index.is_descending.resize(index.columns.size());
  index.place = node.place();
  table.indexes.push_back(id);
  schema_.indexes.push_back(std::move(index));
  for (const TableId child : table.children) {
    if (recurses) LWSIM_RETURN_IF_ERROR(InheritIndex(node, id, child));
  }
  return absl::OkStatus();
}

// The partition's own index serves, if it has one that is alike.
absl::Status SchemaReader::InheritIndex(Node node, IndexId parent,
                                        TableId table) {
  SchemaIndex index = schema_.indexes[parent];
  for (const IndexId id : schema_.tables[table].indexes) {
    SchemaIndex& own = schema_.indexes[id];
    if (!own.parent && own.columns == index.columns &&
        own.is_unique == index.is_unique &&
        !own.predicate == !index.predicate) {
      own.parent = parent;
      return absl::OkStatus();
    }
  }
  index.name.clear();
  index.table = table;
  index.parent = parent;
  return AddIndex(node, std::move(index), /*recurses=*/true);
}

absl::Status SchemaReader::AddOtherIndex(TableId table, Node node,
                                         std::string name,
                                         const std::string& what,
                                         bool recurses) {
  if (schema_.tables[table].columns.empty())
    return node.Error("the table has no columns to index.");
  OtherIndex index = {table, std::move(name), "", {}};
  index.refusal = std::string(
      node.Refuse(what, "use a B-tree on plain columns, or leave it out")
          .message());
  // Any word in it might be a column's name.
  ForEachNodeIn(node, [&](Node part) {
    if (part.size() == 0 && schema_.tables[table].FindColumn(part.text()))
      index.columns.emplace_back(part.text());
  });
  for (const TableId one :
       recurses ? WithPartitions(table) : std::vector{table})
    LWSIM_RETURN_IF_ERROR(CopyOtherIndex(node, index, one));
  return absl::OkStatus();
}

absl::Status SchemaReader::CopyOtherIndex(Node node, OtherIndex index,
                                          TableId table) {
  SchemaTable& owner = schema_.tables[table];
  if (index.name.empty() || index.table != table)
    index.name = FreeName(owner.space, owner.name + "_idx");
  LWSIM_ASSIGN_OR_RETURN(
      const RelationId relation,
      AddRelation(node, owner.space, index.name, Kind::kOther, 0));
  owner.other_indexes.emplace_back(index.name, relation);
  index.table = table;
  other_indexes_.push_back(std::move(index));
  return absl::OkStatus();
}

// An update of any indexed column is not HOT, and so adds to every index.
void SchemaReader::MarkOtherIndexes() {
  for (const OtherIndex& index : other_indexes_) {
    SchemaTable& table = schema_.tables[index.table];
    Unmodelled mark = {kWritesOfKey, {}, index.refusal};
    for (const std::string& name : index.columns)
      mark.columns.push_back(table.FindColumn(name).value_or(0));
    for (const IndexId id : table.indexes) {
      const std::vector<int>& columns = schema_.indexes[id].columns;
      mark.columns.insert(mark.columns.end(), columns.begin(), columns.end());
    }
    table.unmodelled.push_back(std::move(mark));
  }
}

}  // namespace lwsim::internal
