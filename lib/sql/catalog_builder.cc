#include <algorithm>
#include <map>

#include "base/status_macros.h"
#include "base/text.h"
#include "plan/loaded_orders.h"
#include "sql/object_ids.h"
#include "sql/schema.h"
#include "sql/schema_loads.h"

namespace lwsim::internal {
namespace {

// Up to so many rows, every key of a table is checked.
constexpr double kMostCheckedRows = 20'000;

std::vector<int> ColumnsOfPredicate(const SchemaTable& table, Node predicate) {
  std::vector<int> columns;
  ForEachNodeIn(predicate, [&](Node part) {
    if (const auto column = table.FindColumn(part["fields"].last_name()))
      columns.push_back(*column);
  });
  return columns;
}

// A partial index's predicate for each batch, which its partitions share.
using DerivedColumns = std::map<std::pair<size_t, const Batch*>, LoadedColumn>;

absl::StatusOr<std::shared_ptr<const LoadedOrder>> OrderOfIndex(
    const Schema& schema, IndexId id, std::shared_ptr<const PieceList> rows,
    const std::optional<Expression>& predicate, DerivedColumns& derived) {
  const SchemaIndex& index = schema.indexes[id];
  const SchemaTable& table = schema.tables[index.table];
  const SchemaTable& root = schema.tables[table.root];
  OrderRequest request = {std::move(rows), index.columns};
  request.spare_entries /= root.leaves.size();
  if (predicate) {
    request.predicate = [&](const Piece& piece) -> const LoadedColumn& {
      const std::pair key(size_t{index.parent.value_or(id)}, piece.batch.get());
      if (!derived.contains(key))
        derived.emplace(key, LoadedColumn::Derive(*predicate, *piece.batch));
      return derived.at(key);
    };
  }
  std::shared_ptr<const LoadedOrder> order = MakeLoadedOrder(request);
  if (order == nullptr) {
    return absl::InvalidArgumentError(
        index.place +
        ": an index whose keys have no pattern is not modelled "
        "for more than " +
        WithCommas(kMaxListedRows) +
        " rows; make them from the series with +, -, *, / and %, or partition "
        "the table.");
  }
  // Fractions are rounded, so two that differ may look alike.
  const bool is_exact =
      std::none_of(index.columns.begin(), index.columns.end(), [&](int column) {
        return table.columns[static_cast<size_t>(column)].type.kind ==
               ColumnType::Kind::kNumeric;
      });
  if (!index.is_unique || !is_exact) return order;
  const std::optional<uint64_t> position =
      FindDuplicateKey(request, *order, root.rows <= kMostCheckedRows);
  if (!position) return order;
  const Piece& piece = request.rows->pieces()[request.rows->PieceOf(*position)];
  const std::vector<Load>& loads = schema.loads->tables[table.root].loads;
  const auto load =
      std::find_if(loads.begin(), loads.end(),
                   [&](const Load& one) { return one.batch == piece.batch; });
  return absl::InvalidArgumentError(load->place +
                                    ": two rows have the same key in " +
                                    Quoted(index.name) + ", which is unique.");
}

}  // namespace

struct CatalogBuilder::Building {
  Catalog catalog;
  DerivedColumns derived;
};

CatalogBuilder::CatalogBuilder(const Schema& schema)
    : schema_(schema), uses_(schema.tables.size()) {
  const auto store = [&](TableId table, const std::vector<int>& columns) {
    for (const int column : columns) Store(table, column);
  };
  for (const SchemaIndex& index : schema.indexes) {
    store(index.table, index.columns);
    store(index.table, index.included);
    store(index.table,
          ColumnsOfPredicate(schema.tables[index.table], index.predicate));
  }
  for (TableId table = 0; table < schema.tables.size(); ++table)
    store(table, schema.tables[table].partition_key);
  for (const SchemaForeignKey& key : schema.foreign_keys) {
    store(key.table, key.columns);
    store(key.referenced, key.referenced_columns);
  }
  for (TableId table = 0; table < schema.tables.size(); ++table) {
    if (!schema.tables[table].other_indexes.empty() && stored(table).empty())
      Store(table, 0);
  }
}

int CatalogBuilder::Store(TableId table, int column) {
  std::vector<int>& all = uses_[schema_.tables[table].root].stored;
  const auto slot = std::find(all.begin(), all.end(), column) - all.begin();
  if (slot == std::ssize(all)) all.push_back(column);
  return static_cast<int>(slot);
}

const std::vector<int>& CatalogBuilder::stored(TableId table) const {
  return uses_[schema_.tables[table].root].stored;
}

void CatalogBuilder::Reach(TableId table) {
  uses_[schema_.tables[table].root].is_reached = true;
}

void CatalogBuilder::InsertInto(TableId table,
                                const std::vector<Node>& values) {
  Reach(table);
  Use& use = uses_[schema_.tables[table].root];
  // The nodes are a script's, and may be gone by the time of Build.
  if (use.inserted == nullptr) {
    use.inserted = std::make_shared<RowWidth>(
        WidthOfValues(schema_.tables[table], values));
  }
}

std::vector<int> CatalogBuilder::SlotsOf(
    TableId table, const std::vector<int>& columns) const {
  const std::vector<int>& all = stored(table);
  std::vector<int> slots;
  slots.reserve(columns.size());
  for (const int column : columns) {
    slots.push_back(static_cast<int>(std::find(all.begin(), all.end(), column) -
                                     all.begin()));
  }
  return slots;
}

const RowWidth& CatalogBuilder::WidthOf(TableId table) const {
  const TableId root = schema_.tables[table].root;
  const TableLoads& loaded = schema_.loads->tables[root];
  const std::shared_ptr<const RowWidth>& inserted = uses_[root].inserted;
  return loaded.loads.empty() && inserted != nullptr ? *inserted : loaded.width;
}

absl::Status CatalogBuilder::CheckLoads(TableId root) const {
  const SchemaTable& table = schema_.tables[root];
  if (stored(root).size() > kMaxStoredColumns) {
    return absl::InvalidArgumentError(
        table.place + ": keys and scripts may use at most 256 columns of " +
        Quoted(table.name) + ".");
  }
  for (const Load& load : schema_.loads->tables[root].loads) {
    for (const int column : stored(root))
      LWSIM_RETURN_IF_ERROR(load.columns[static_cast<size_t>(column)].failure);
  }
  return schema_.loads->tables[root].failure;
}

absl::Status CatalogBuilder::AddTable(TableId id, Building& building) const {
  const SchemaTable& table = schema_.tables[id];
  const TableLoads& loaded = schema_.loads->tables[id];
  TableDefinition& made = building.catalog.tables[id];
  made.name = table.name;
  made.relation = table.relation;
  made.is_logged = table.is_logged;
  made.fillfactor = table.fillfactor;
  made.has_autovacuum = table.has_autovacuum;
  made.parent = table.parent;
  made.row_bytes = WidthOf(id).row_bytes;
  made.logged_row_bytes = WidthOf(id).logged_row_bytes;
  for (const int column : stored(id))
    made.columns.push_back(table.columns[static_cast<size_t>(column)].name);
  made.is_indexed.resize(made.columns.size());
  made.is_key.resize(made.columns.size());
  std::shared_ptr<const PieceList> rows;
  if (loaded.level) {
    const auto level = std::make_shared<PartitionLevel>(*loaded.level);
    level->set_key(SlotsOf(id, table.partition_key));
    made.partitions = level;
  } else if (uses_[table.root].is_reached) {
    made.loaded = rows = std::make_shared<PieceList>(loaded.pieces, stored(id));
  }
  for (const IndexId index : table.indexes)
    LWSIM_RETURN_IF_ERROR(AddIndex(index, rows, building));
  for (const auto& [name, relation] : table.other_indexes) {
    made.indexes.push_back(
        static_cast<IndexId>(building.catalog.indexes.size()));
    IndexDefinition& other = building.catalog.indexes.emplace_back();
    other.name = name;
    other.relation = relation;
    other.table = id;
    other.columns = {0};
    other.predicate = Expression::Constant(0);
    if (rows != nullptr) {
      other.loaded = MakeLoadedOrder(
          {std::make_shared<PieceList>(std::vector<Piece>()), {0}});
    }
  }
  return absl::OkStatus();
}

absl::Status CatalogBuilder::AddIndex(IndexId id,
                                      std::shared_ptr<const PieceList> rows,
                                      Building& building) const {
  const SchemaIndex& index = schema_.indexes[id];
  const SchemaTable& table = schema_.tables[index.table];
  IndexDefinition& made = building.catalog.indexes[id];
  made.name = index.name;
  made.relation = index.relation;
  made.table = index.table;
  made.columns = SlotsOf(index.table, index.columns);
  made.is_unique = index.is_unique;
  made.fillfactor = index.fillfactor;
  made.entry_bytes = IndexEntryBytes(table, WidthOf(index.table), index);

  TableDefinition& owner = building.catalog.tables[index.table];
  owner.indexes.push_back(id);
  for (const std::vector<int>& columns :
       {index.columns, index.included,
        ColumnsOfPredicate(table, index.predicate)}) {
    for (const int slot : SlotsOf(index.table, columns))
      owner.is_indexed[static_cast<size_t>(slot)] = true;
  }
  for (const int slot : made.columns) {
    if (index.is_unique && !index.predicate)
      owner.is_key[static_cast<size_t>(slot)] = true;
  }

  std::optional<Expression> predicate;  // Over columns, not slots.
  if (index.predicate) {
    LoadResolver resolver(schema_);
    resolver.AddColumnsOf(table);
    LWSIM_ASSIGN_OR_RETURN(
        const Value value,
        Translate(index.predicate, resolver, ValueType::kBool));
    predicate = value.expression;
    std::vector<Expression> slots(table.columns.size());
    for (size_t slot = 0; slot < owner.columns.size(); ++slot)
      slots[static_cast<size_t>(stored(index.table)[slot])] =
          Expression::Slot(slot);
    made.predicate = WithSlots(*predicate, slots);
  }
  if (rows == nullptr) return absl::OkStatus();
  LWSIM_ASSIGN_OR_RETURN(
      made.loaded,
      OrderOfIndex(schema_, id, std::move(rows), predicate, building.derived));
  return absl::OkStatus();
}

absl::StatusOr<Catalog> CatalogBuilder::Build() const {
  Building building;
  Catalog& catalog = building.catalog;
  catalog.tables.resize(schema_.tables.size());
  catalog.indexes.resize(schema_.indexes.size());
  catalog.sequences = schema_.sequences;
  catalog.relations = schema_.relations;
  for (TableId id = 0; id < schema_.tables.size(); ++id) {
    if (uses_[id].is_reached) LWSIM_RETURN_IF_ERROR(CheckLoads(id));
  }
  for (TableId id = 0; id < schema_.tables.size(); ++id) {
    LWSIM_RETURN_IF_ERROR(AddTable(id, building));
    const std::vector<TableId>& leaves = schema_.tables[id].leaves;
    for (size_t number = 0; number < leaves.size(); ++number)
      catalog.tables[leaves[number]].leaf_number = number;
  }
  AssignOids(schema_, catalog);
  return std::move(catalog);
}

}  // namespace lwsim::internal
