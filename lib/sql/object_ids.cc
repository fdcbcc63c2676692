#include "sql/object_ids.h"

#include <numeric>
#include <vector>

namespace lwsim::internal {
namespace {

constexpr uint32_t kFirstNormalObjectId = 16384;

// needs_toast_table: a value could be too long for its row.
bool HasToast(const SchemaTable& table) {
  constexpr int kLongest = 500;  // Characters, of up to 4 bytes.
  return !table.is_partitioned() &&
         std::any_of(table.columns.begin(), table.columns.end(),
                     [](const SchemaColumn& column) {
                       return column.type.bytes < 0 &&
                              (column.type.length == 0 ||
                               column.type.length > kLongest);
                     });
}

uint32_t OidsOfTable(const Schema& schema, const SchemaTable& table) {
  // Itself, its row type and that type's array.
  size_t count = 3 + (HasToast(table) ? 2 : 0);
  const SchemaTable& root = schema.tables[table.root];
  count += root.checks.size();
  for (const SchemaColumn& column : root.columns) {
    if (column.is_not_null) ++count;
    if (column.default_value || column.type.is_serial) ++count;
  }
  for (const SchemaForeignKey& key : schema.foreign_keys) {
    if (key.table == table.root)
      count += table.parent ? 3U : 5U;  // With its triggers.
  }
  return static_cast<uint32_t>(count);
}

}  // namespace

void AssignOids(const Schema& schema, Catalog& catalog) {
  std::vector<uint32_t> oids(catalog.relations,
                             1);  // At first, how many each takes.
  for (const SchemaTable& table : schema.tables)
    oids[table.relation] = OidsOfTable(schema, table);
  for (const SchemaIndex& index : schema.indexes) {
    if (schema
            .indexes[index.parent.value_or(
                static_cast<IndexId>(&index - schema.indexes.data()))]
            .is_primary)
      ++oids[index.relation];
  }
  std::exclusive_scan(oids.begin(), oids.end(), oids.begin(),
                      kFirstNormalObjectId - 1);
  const auto assign = [&](auto& relations) {
    for (auto& one : relations) one.oid = oids[one.relation];
  };
  assign(catalog.tables);
  assign(catalog.indexes);
  assign(catalog.sequences);
}

}  // namespace lwsim::internal
