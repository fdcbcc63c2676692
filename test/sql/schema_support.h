#ifndef LWSIM_TEST_SQL_SCHEMA_SUPPORT_H_
#define LWSIM_TEST_SQL_SCHEMA_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "sql/schema.h"

namespace lwsim::internal {

using RowCounts = std::vector<std::pair<std::string, uint64_t>>;

// A schema whose every table is reached, with all its columns.
struct LoadedSchema {
  static absl::StatusOr<LoadedSchema> Try(const std::string& sql,
                                          const RowCounts& rows = {}) {
    LWSIM_ASSIGN_OR_RETURN(Schema schema, ReadSchema({{"s.sql", sql}}, rows));
    CatalogBuilder builder(schema);
    for (TableId id = 0; id < schema.tables.size(); ++id) {
      builder.Reach(id);
      for (int at = 0; at < std::ssize(schema.tables[id].columns); ++at)
        builder.Store(id, at);
    }
    LWSIM_ASSIGN_OR_RETURN(Catalog catalog, builder.Build());
    return LoadedSchema{std::move(schema), std::move(catalog)};
  }
  static LoadedSchema Of(const std::string& sql, const RowCounts& rows = {}) {
    absl::StatusOr<LoadedSchema> loaded = Try(sql, rows);
    if (!loaded.ok()) throw std::runtime_error(loaded.status().ToString());
    return *std::move(loaded);
  }
  static std::string ErrorOf(const std::string& sql,
                             const RowCounts& rows = {}) {
    return std::string(Try(sql, rows).status().message());
  }

  TableId Id(const std::string& name) const {
    return static_cast<TableId>(schema.names.find(name)->second.id);
  }
  const SchemaTable& Written(const std::string& name) const {
    return schema.tables[Id(name)];
  }
  const TableDefinition& Table(const std::string& name) const {
    return catalog.tables[Id(name)];
  }
  // In the order of the heap, and of the partitions.
  std::vector<Datum> Values(const std::string& name,
                            const std::string& column) const {
    const std::vector<std::string>& columns = Table(name).columns;
    const auto slot = static_cast<size_t>(
        std::find(columns.begin(), columns.end(), column) - columns.begin());
    std::vector<Datum> values;
    std::vector<Datum> row(columns.size());
    for (const TableId leaf :
         Written(name).parent ? std::vector{Id(name)} : Written(name).leaves) {
      const LoadedRows& rows = *catalog.tables[leaf].loaded;
      for (uint64_t position = 0; position < rows.size(); ++position) {
        rows.Fetch(position, row.data());
        values.push_back(row.at(slot));
      }
    }
    return values;
  }

  Schema schema;
  Catalog catalog;
};

}  // namespace lwsim::internal

#endif  // LWSIM_TEST_SQL_SCHEMA_SUPPORT_H_
