// What a schema's files put in its tables.

#ifndef LWSIM_SQL_SCHEMA_LOADS_H_
#define LWSIM_SQL_SCHEMA_LOADS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/partition_level.h"
#include "plan/pieces.h"
#include "sql/schema.h"
#include "sql/translate.h"

namespace lwsim::internal {

// One INSERT, or several in a row that list their values.
struct Load {
  struct Column {
    Expression expression =
        Expression::Constant(kNull);  // Of the row's number.
    std::vector<Datum> values = {};   // Or else these.
    // Why it cannot be computed, which matters only if it is stored.
    absl::Status failure = absl::OkStatus();
    // The mean length of its texts, where their Datums do not tell it.
    std::optional<double> length = {};
  };

  // Made at the first call, after which the load must not change.
  const std::shared_ptr<const Batch>& Computed();

  std::string place;
  uint64_t rows = 0;
  std::vector<Column> columns;
  std::shared_ptr<const Batch> batch = nullptr;
};

struct RowWidth {
  size_t row_bytes = 0;
  size_t logged_row_bytes = 0;
  std::vector<size_t> value_bytes = {};  // By column.
  bool is_toasted = false;
};

struct TableLoads {
  // These three are a root's.
  std::vector<Load> loads;
  absl::Status failure;  // Why its rows cannot be shared among its partitions.
  RowWidth width;

  std::optional<PartitionLevel> level;  // Keyed by column, not by slot.
  std::vector<Piece> pieces;            // A leaf's.
};

struct SchemaLoads {
  std::vector<TableLoads> tables;
};

// The names that an expression in a schema may use.
class LoadResolver : public Resolver {
 public:
  explicit LoadResolver(const Schema& schema) : schema_(schema) {}

  void Add(std::string_view table, std::string_view column,
           absl::StatusOr<Value> value);
  // Row n becomes what row number(n) was.
  void Renumber(const Expression& number);
  // Each of the table's columns is the slot of its own number.
  void AddColumnsOf(const SchemaTable& table);

  absl::StatusOr<Value> Column(const Node& node,
                               std::span<const std::string> name) override;
  absl::StatusOr<size_t> Sequence(const Node& node,
                                  const std::string& name) override;
  absl::StatusOr<size_t> SequenceOfColumn(const Node& node,
                                          const std::string& table,
                                          const std::string& column) override;
  bool IsUserFunction(const std::string& name) override {
    return schema_.functions.contains(name);
  }

  struct Entry {
    std::string table;
    std::string column;
    absl::StatusOr<Value> value;
  };
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  const Schema& schema_;
  std::vector<Entry> entries_;
};

// Calls visit(node) for `tree` and for everything in it.
template <class Visit>
void ForEachNodeIn(Node tree, const Visit& visit) {
  visit(tree);
  for (const Node child : tree) ForEachNodeIn(child, visit);
}

// How long a text would be, going by how it is written. Empty if that does not
// tell.
std::optional<double> WrittenLength(Node value);
// The length of a text of which nothing is known.
double AssumedLength(const ColumnType& type);

// The mean over a sample of the rows, which must be computed.
RowWidth WidthOfLoads(const SchemaTable& table, const std::vector<Load>& loads);
// By column, `values` has one or an absent node for the default. If it is
// empty, no column is null.
RowWidth WidthOfValues(const SchemaTable& table,
                       const std::vector<Node>& values);
size_t IndexEntryBytes(const SchemaTable& table, const RowWidth& width,
                       const SchemaIndex& index);
double PagesOfRows(double rows, size_t row_bytes, int fillfactor);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCHEMA_LOADS_H_
