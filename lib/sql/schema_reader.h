// Carries out a schema's statements in order, as the server would.

#ifndef LWSIM_SQL_SCHEMA_READER_H_
#define LWSIM_SQL_SCHEMA_READER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/schema.h"
#include "sql/schema_loads.h"
#include "sql/schema_text.h"

namespace lwsim::internal {

class SchemaReader {
 public:
  absl::Status Read(const SchemaFile& file);
  absl::StatusOr<Schema> Finish(
      const std::vector<std::pair<std::string, uint64_t>>& rows);

 private:
  using Kind = Schema::Name::Kind;
  struct UserType {
    ColumnType type;
    Node default_value = {};
  };
  // One that is no B-tree on plain columns.
  struct OtherIndex {
    TableId table;
    std::string name;
    std::string refusal;
    std::vector<std::string> columns;
  };

  // schema_reader.cc. What has no handler gives kUnimplemented.
  absl::Status Apply(Node node);
  absl::Status ApplyUnparsed(const SchemaStatement& statement,
                             const std::string& place, absl::Status error);
  absl::Status Drop(Node node);
  void SetSearchPath(std::string_view path);
  void NameUnmodelled(std::string space, std::string_view name,
                      std::string_view what);
  void NoteOnce(const std::string& note);
  void NameFunction(std::string_view name, const std::string& place);

  // schema_names.cc
  std::string SpaceOf(Node range_var) const;
  bool IsTaken(const std::string& space, std::string_view name) const;
  std::string FreeName(const std::string& space, const std::string& stem) const;
  absl::StatusOr<RelationId> AddRelation(Node node, const std::string& space,
                                         const std::string& name, Kind kind,
                                         size_t id);
  const Schema::Name* Find(Node range_var) const;
  absl::StatusOr<TableId> TableOf(Node range_var) const;
  absl::StatusOr<int> ColumnOf(TableId table, Node name) const;
  absl::StatusOr<std::vector<int>> ColumnsOf(TableId table, Node names) const;
  void Mark(TableId table, Node node, unsigned reached_by,
            const std::string& what, std::string_view instead,
            std::vector<int> columns = {});
  std::vector<TableId> WithPartitions(TableId table) const;
  TableId RootOf(TableId table) const;

  // schema_tables.cc
  absl::Status CreateTable(Node node);
  absl::Status CopyColumns(TableId table, Node like);
  absl::Status AddColumn(TableId table, Node definition);
  absl::Status ConstrainColumn(TableId table, Node definition);
  absl::Status SetDefault(TableId table, int column, Node value);
  absl::Status SetOptions(TableId table, Node options);
  absl::StatusOr<int> Fillfactor(Node option) const;
  UserType TypeOfColumn(Node type_name);
  void ChangeColumn(TableId table, int column, const SchemaColumn& changed);

  // schema_alterations.cc
  absl::Status AlterTable(Node node);
  absl::Status Alter(TableId table, Node command, bool recurses);
  absl::Status AlterIndex(Node node);

  // schema_sequences.cc
  absl::Status CreateSequence(Node node);
  absl::Status AddOwnSequence(TableId table, int column, Node node,
                              Node options);
  absl::Status SetSequenceOptions(size_t sequence, Node options, bool is_new);
  absl::Status Select(Node node);
  absl::Status SetSequenceValue(Node call, Node from);

  // schema_indexes.cc
  absl::Status AddConstraint(TableId table, Node constraint,
                             std::vector<int> columns, bool is_deferred,
                             bool recurses);
  absl::Status AddForeignKey(TableId table, Node constraint,
                             std::vector<int> columns, bool is_deferred);
  absl::Status CreateIndex(Node node);
  absl::Status AddIndex(Node node, SchemaIndex index, bool recurses);
  absl::Status AddOtherIndex(TableId table, Node node, std::string name,
                             const std::string& what, bool recurses);
  absl::Status InheritIndex(Node node, IndexId parent, TableId table);
  absl::Status CopyOtherIndex(Node node, OtherIndex index, TableId table);
  absl::Status SetOptions(SchemaIndex& index, Node options) const;
  absl::Status ResolveForeignKeys();
  void MarkOtherIndexes();

  // schema_partitions.cc
  absl::Status SetPartitionKey(TableId table, Node spec);
  absl::Status Attach(TableId parent, TableId table, Node bound);
  absl::StatusOr<PartitionBound> BoundOf(TableId table) const;
  absl::Status LayOutPartitions(TableId table);
  absl::Status ShareRows(TableId table, std::vector<Piece> pieces);
  void FinishRoot(TableId root);

  // schema_inserts.cc
  absl::Status Insert(Node node);
  absl::Status InsertSelected(TableId table, std::vector<int> columns,
                              Node insert);
  absl::StatusOr<std::vector<int>> LoadedColumnsOf(TableId table,
                                                   Node names) const;
  absl::Status Copy(Node node, std::string_view data);

  // schema_sources.cc
  struct RowSource;
  absl::StatusOr<RowSource> SourceOf(Node item);
  absl::StatusOr<RowSource> SeriesOf(Node call, Node alias) const;
  // Adds the columns of a FROM clause, and returns how many rows it gives.
  absl::StatusOr<uint64_t> ReadSources(Node select, LoadResolver& resolver);

  // schema_clauses.cc. Renumbers the resolver's rows, and returns how many are
  // left.
  absl::StatusOr<uint64_t> FilterAndSort(Node select, uint64_t rows,
                                         LoadResolver& resolver);

  // schema_values.cc
  absl::Status FillNewColumn(TableId table, Node node);
  // `given` is by column; the rest take their defaults.
  Load CompleteLoad(TableId table, Node node, uint64_t rows,
                    std::vector<std::optional<Load::Column>> given);
  Load::Column Compute(Node node, const SchemaColumn& column, uint64_t rows,
                       LoadResolver& resolver);
  absl::StatusOr<Expression> WithoutCalls(Node node, Expression expression,
                                          uint64_t rows);
  absl::StatusOr<Value> ConstantOf(Node node, ValueType type) const;
  absl::Status AddLoad(TableId table, Load load);

  // schema_assumed_rows.cc
  absl::Status AssumeRows(
      const std::vector<std::pair<std::string, uint64_t>>& rows);
  absl::Status AssumeRowsOf(TableId table, std::map<TableId, uint64_t>& wanted);

  Schema schema_;
  std::vector<TableLoads> loads_;                    // By table.
  std::vector<std::vector<PartitionBound>> bounds_;  // By parent.
  std::map<std::string, UserType, std::less<>> types_;
  std::vector<OtherIndex> other_indexes_;
  std::map<TableId, std::string> triggers_;  // The refusals of those on INSERT.
  std::string space_ = "public";             // The first of search_path.
  OlderSpelling spelling_;                   // Of the statement in hand.
  std::string_view copy_data_;
  Datum salt_ = 0;  // One for each random() in a load.
};

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCHEMA_READER_H_
