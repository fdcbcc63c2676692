// How a schema's statements name things.

#include <limits>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"

namespace lwsim::internal {

std::string SchemaReader::SpaceOf(Node range_var) const {
  const std::string_view space = range_var["schemaname"].text();
  return space.empty() ? space_ : std::string(space);
}

bool SchemaReader::IsTaken(const std::string& space,
                           std::string_view name) const {
  return schema_.FindName(space, name) != nullptr;
}

std::string SchemaReader::FreeName(const std::string& space,
                                   const std::string& stem) const {
  std::string name = stem;
  for (int number = 1; IsTaken(space, name); ++number)
    name = stem + std::to_string(number);
  return name;
}

absl::StatusOr<RelationId> SchemaReader::AddRelation(Node node,
                                                     const std::string& space,
                                                     const std::string& name,
                                                     Kind kind, size_t id) {
  constexpr size_t kMostRelations =
      std::numeric_limits<RelationId>::max() - 535;
  if (IsTaken(space, name))
    return node.Error(Quoted(name) + " already exists.");
  if (schema_.relations > kMostRelations) {
    return node.Error("a schema may have at most " +
                      WithCommas(kMostRelations) +
                      " tables, indexes and sequences.");
  }
  schema_.names.emplace(name, Schema::Name{space, kind, id, ""});
  return static_cast<RelationId>(schema_.relations++);
}

const Schema::Name* SchemaReader::Find(Node range_var) const {
  return schema_.FindName(range_var["schemaname"].text(),
                          range_var["relname"].text(), space_);
}

absl::StatusOr<TableId> SchemaReader::TableOf(Node range_var) const {
  return schema_.FindTable(range_var, space_);
}

absl::StatusOr<int> SchemaReader::ColumnOf(TableId table, Node name) const {
  const SchemaTable& owner = schema_.tables[table];
  const std::string_view text =
      name["name"] ? name["name"].text() : name.text();
  if (const std::optional<int> column = owner.FindColumn(text)) return *column;
  std::vector<std::string> candidates;
  candidates.reserve(owner.columns.size());
  for (const SchemaColumn& one : owner.columns) candidates.push_back(one.name);
  return name.Error(Quoted(owner.name) + " has no column " + Quoted(text) +
                    DidYouMean(text, candidates));
}

absl::StatusOr<std::vector<int>> SchemaReader::ColumnsOf(TableId table,
                                                         Node names) const {
  std::vector<int> columns;
  for (const Node name : names) {
    LWSIM_ASSIGN_OR_RETURN(columns.emplace_back(), ColumnOf(table, name));
  }
  return columns;
}

void SchemaReader::Mark(TableId table, Node node, unsigned reached_by,
                        const std::string& what, std::string_view instead,
                        std::vector<int> columns) {
  schema_.tables[table].unmodelled.push_back(
      {reached_by, std::move(columns),
       std::string(node.Refuse(what, instead).message())});
}

std::vector<TableId> SchemaReader::WithPartitions(TableId table) const {
  std::vector<TableId> all = {table};
  for (size_t at = 0; at < all.size(); ++at) {
    const std::vector<TableId>& children = schema_.tables[all[at]].children;
    all.insert(all.end(), children.begin(), children.end());
  }
  return all;
}

TableId SchemaReader::RootOf(TableId table) const {
  while (const std::optional<TableId> parent = schema_.tables[table].parent)
    table = *parent;
  return table;
}

}  // namespace lwsim::internal
