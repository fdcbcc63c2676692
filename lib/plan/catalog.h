// A schema, as plain values. An id is an index into one of the catalog's
// vectors. A row stores only the columns that a key, a predicate or a script
// reads, and "column" means an index among those. The rest is width.

#ifndef LWSIM_PLAN_CATALOG_H_
#define LWSIM_PLAN_CATALOG_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/expression.h"
#include "plan/loaded_rows.h"

namespace lwsim::internal {

using TableId = uint32_t;
using IndexId = uint32_t;
// From 1, in order of creation, over tables, indexes and
// sequences alike.
using RelationId = uint16_t;

inline constexpr size_t kMaxKeyColumns = 8;
inline constexpr size_t kMaxStoredColumns = 256;

// A B-tree.
struct IndexDefinition {
  std::string name;
  RelationId relation = 0;
  TableId table = 0;
  std::vector<int> columns;
  bool is_unique = false;
  std::optional<Expression> predicate;  // Over the table's row.
  int fillfactor = 90;
  size_t entry_bytes = 16;  // On a real page, without its line pointer.
  // Null for a partitioned table's, which is locked but has no pages.
  std::shared_ptr<const LoadedOrder> loaded;
  uint32_t oid = 0;
};

class PartitionMap;

struct TableDefinition {
  bool is_partitioned() const { return partitions != nullptr; }

  std::string name;
  RelationId relation = 0;
  bool is_logged = true;
  int fillfactor = 100;
  size_t row_bytes = 0;         // On a real page, with its header and padding.
  size_t logged_row_bytes = 0;  // In a WAL record: the data, and 6 more.
  // The stored ones. A partition has the same as its parent.
  std::vector<std::string> columns;
  // By column: an index covers it, so that a change rules out a HOT update;
  std::vector<bool> is_indexed;
  // and a unique index does, so that a change conflicts with FOR KEY SHARE.
  std::vector<bool> is_key;
  std::vector<IndexId> indexes;
  bool has_autovacuum = true;

  std::optional<TableId> parent;
  std::shared_ptr<const PartitionMap> partitions;
  // For a table that has pages: its place among its root's, in order of bounds.
  size_t leaf_number = 0;
  // Null if it is partitioned, or no script reaches it. So are its indexes'.
  std::shared_ptr<const LoadedRows> loaded;
  // As pg_class has it, if the schema is loaded into a new cluster of 18. Only
  // its remainders matter: they choose a group of fast-path slots.
  uint32_t oid = 0;
};

// Inclusive. Null stands for no bound.
struct ColumnRange {
  int column = 0;
  Datum least = kNull;
  Datum most = kNull;
};

// One level of partitions. A child may be partitioned in turn.
class PartitionMap {
 public:
  virtual ~PartitionMap() = default;

  // In order of their bounds.
  virtual std::span<const TableId> children() const = 0;
  // Empty if no partition takes the row.
  virtual std::optional<TableId> Route(const Datum* row) const = 0;
  // Appends, in that order, the children that could have a row in the ranges.
  virtual void Prune(std::span<const ColumnRange> ranges,
                     std::vector<TableId>& kept) const = 0;
};

struct SequenceDefinition {
  std::string name;
  RelationId relation = 0;
  Datum next = 1;  // Once the tables are loaded.
  Datum increment = 1;
  Datum cache = 1;
  bool is_logged = true;
  uint32_t oid = 0;
};

struct Catalog {
  std::vector<TableDefinition> tables;
  std::vector<IndexDefinition> indexes;
  std::vector<SequenceDefinition> sequences;
  size_t relations = 1;  // Every RelationId is below it.
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_CATALOG_H_
