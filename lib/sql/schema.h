// A schema as it was written, with all that the planner asks about it. Its
// tables, indexes and sequences have the same ids as the Catalog's. Here a
// "column" is an index among all of a table's, and a "slot" one among those
// that are stored. A partition has its root's columns, in the root's order.

#ifndef LWSIM_SQL_SCHEMA_H_
#define LWSIM_SQL_SCHEMA_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/catalog.h"
#include "sql/column_type.h"
#include "sql/compile.h"
#include "sql/parse_tree.h"

namespace lwsim::internal {

// Something that is refused only if a script reaches it.
struct Unmodelled {
  enum Reach : unsigned {
    kSelect = 1,
    kInsert = 2,
    kUpdate = 4,
    kDelete = 8,
    kAnyUse = 15,
  };

  unsigned reached_by = kAnyUse;
  // If there are any, an UPDATE reaches it only by assigning one of them.
  std::vector<int> columns;
  // "app.sql", line 3: the trigger "audit" is not modelled; ...
  std::string refusal;
};

struct SchemaColumn {
  std::string name;
  ColumnType type;
  bool is_not_null = false;
  // Of a serial or identity column, or one whose default is just nextval.
  std::optional<size_t> sequence;
  Node default_value;         // Absent for those, and if it is null.
  bool is_generated = false;  // default_value is over the row's other columns.
};

struct SchemaIndex {
  std::string name;
  RelationId relation = 0;
  TableId table = 0;
  std::vector<int> columns;
  // By key column. Every index is kept ascending, and may be read either way.
  std::vector<bool> is_descending;
  std::vector<int> included;
  bool is_unique = false;
  bool is_primary = false;
  Node predicate;
  int fillfactor = 90;
  std::optional<IndexId> parent;  // The partitioned table's.
  std::string place;
};

struct SchemaForeignKey {
  enum class Action : uint8_t {
    kNoAction,
    kRestrict,
    kCascade,
    kSetNull,
    kSetDefault,
  };

  std::string name;
  TableId table = 0;
  std::vector<int> columns;
  TableId referenced = 0;
  std::vector<int> referenced_columns;
  Action on_update = Action::kNoAction;
  Action on_delete = Action::kNoAction;
  bool is_deferred = false;  // INITIALLY DEFERRED.
  std::string place;
};

struct SchemaTable {
  enum class Partitioning : uint8_t { kNone, kHash, kRange, kList };

  bool is_partitioned() const { return partitioning != Partitioning::kNone; }
  std::optional<int> FindColumn(std::string_view column) const;

  std::string name;
  std::string space = "public";  // Its schema, in SQL's sense.
  RelationId relation = 0;
  std::vector<SchemaColumn> columns;
  std::vector<IndexId> indexes;  // Its B-trees.
  // The names and ids of the rest. The Catalog has them last, always empty, so
  // that they are locked as any index is.
  std::vector<std::pair<std::string, RelationId>> other_indexes;
  // Those that apply to it, its ancestors' and its partitions' among them.
  std::vector<Unmodelled> unmodelled;
  std::vector<Node> checks;  // CHECK constraints, which are taken to hold.
  bool is_logged = true;
  int fillfactor = 100;
  bool has_autovacuum = true;

  Partitioning partitioning = Partitioning::kNone;
  std::vector<int> partition_key;
  std::vector<TableId> children;  // In order of their bounds.
  std::optional<TableId> parent;
  Node bound;  // A PartitionBoundSpec.
  TableId root = 0;
  std::vector<TableId> leaves;  // Of a root, by leaf_number: itself, if plain.

  // As loaded, over all its partitions.
  double rows = 0;
  double pages = 0;
  size_t row_bytes = 0;
  size_t logged_row_bytes = 0;
  std::string place;
};

// Of the loaded rows of a table's root.
struct ColumnEstimate {
  double distinct = 1;
  double null_fraction = 0;
  Datum least = kNull;  // Null if it is not known.
  Datum most = kNull;
  bool is_monotone = false;  // It follows the heap's order, up or down.
};

using SchemaFile = Sources::File;

class PieceList;
struct RowWidth;
struct SchemaLoads;

struct Schema {
  // Of a RangeVar. The error names the place, and says so if it is a view.
  absl::StatusOr<TableId> FindTable(
      Node range_var, std::string_view preferred = "public") const;
  // As nextval's argument has it: perhaps qualified, quoted or in capitals.
  std::optional<size_t> FindSequence(std::string_view name) const;
  // The refusal of a call, if the schema defines a function of that name.
  std::optional<std::string> FindFunction(std::string_view name) const;
  ColumnEstimate Estimate(TableId table, int column) const;

  // With no `space`, the one in `preferred`, or else the only one. Or null.
  struct Name;
  const Name* FindName(std::string_view space, std::string_view name,
                       std::string_view preferred = "public") const;
  const Name* FindQualified(std::string_view text) const;  // As regclass does.

  std::vector<SchemaTable> tables;
  std::vector<SchemaIndex> indexes;
  std::vector<SequenceDefinition> sequences;
  // Each once, on the table for which it was declared.
  std::vector<SchemaForeignKey> foreign_keys;
  std::vector<std::string> notes;  // What was assumed.

  struct Name {
    enum class Kind : uint8_t { kTable, kIndex, kSequence, kOther };
    std::string space;
    Kind kind;
    size_t id;
    std::string refusal;  // Of kOther: a view, or an index of another kind.
  };
  std::multimap<std::string, Name, std::less<>> names;
  std::map<std::string, std::string, std::less<>> functions;
  size_t relations = 1;
  std::vector<ParseTree> trees;  // What the nodes view.
  std::shared_ptr<const SchemaLoads> loads;
};

// `rows` is --rows: a count for a table's name.
absl::StatusOr<Schema> ReadSchema(
    const std::vector<SchemaFile>& files,
    const std::vector<std::pair<std::string, uint64_t>>& rows = {});

// Gathers what the scripts need of a schema, which must outlive it. Whatever
// is said of a partition or of its root holds for all of that root's.
class CatalogBuilder {
 public:
  // The columns of indexes, partition keys and foreign keys are stored at once.
  explicit CatalogBuilder(const Schema& schema);

  // The column's slot. Slots are given in order of asking, and never change.
  int Store(TableId table, int column);
  // By slot, the column.
  const std::vector<int>& stored(TableId table) const;
  // A script reads or changes it, so that it needs its rows.
  void Reach(TableId table);
  // As Reach. A table with no loaded rows takes its width from these, which are
  // by column: a value, or an absent node for the default.
  void InsertInto(TableId table, const std::vector<Node>& values = {});

  // Refuses a load that cannot give a stored column, or that breaks a key.
  absl::StatusOr<Catalog> Build() const;

 private:
  struct Use {
    std::vector<int> stored;
    bool is_reached = false;
    std::shared_ptr<const RowWidth> inserted;
  };

  struct Building;

  absl::Status CheckLoads(TableId root) const;
  absl::Status AddTable(TableId id, Building& building) const;
  absl::Status AddIndex(IndexId id, std::shared_ptr<const PieceList> rows,
                        Building& building) const;
  const RowWidth& WidthOf(TableId table) const;
  std::vector<int> SlotsOf(TableId table,
                           const std::vector<int>& columns) const;

  const Schema& schema_;
  std::vector<Use> uses_;  // By root.
};

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCHEMA_H_
