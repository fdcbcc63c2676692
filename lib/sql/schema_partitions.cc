// Partitions: their bounds, and which rows each one gets.

#include <algorithm>
#include <numeric>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

using Partitioning = SchemaTable::Partitioning;

// Up to so many, rows are hashed and listed.
constexpr uint64_t kMostHashedRows = 2'000'000;
constexpr int kMostPartitionLevels = 16;

// The step between keys that go on rising or falling; 0 if none does.
Datum StepOfKeys(const std::vector<Piece>& pieces,
                 const std::vector<int>& key) {
  Datum step = 0;
  for (const Piece& piece : pieces) {
    for (const int column : key) {
      const Shape shape = piece.ShapeOf(column);
      if (shape.drift == 0) continue;
      step = std::gcd(step, shape.drift);
      for (uint64_t at = 1; at < std::min<uint64_t>(shape.period, 1000); ++at)
        step = std::gcd(step, piece.At(at, column) - piece.At(0, column));
    }
  }
  return step < kMaxValue / kMaxHashModulus ? step : 0;
}

}  // namespace

absl::Status SchemaReader::SetPartitionKey(TableId table, Node spec) {
  SchemaTable& owner = schema_.tables[table];
  const std::string strategy = LowerCase(spec["strategy"].text());
  if (!IsAmong(strategy, "hash range list"))
    return spec.Error("partitions are by hash, range or list.");
  owner.partitioning = strategy == "hash"    ? Partitioning::kHash
                       : strategy == "range" ? Partitioning::kRange
                                             : Partitioning::kList;
  if (strategy == "list" && spec["partParams"].size() > 1)
    return spec.Error("a list's partition key has one column.");
  std::vector<int> key;
  for (const Node element : spec["partParams"]) {
    if (element["expr"] || key.size() == kMaxKeyColumns) {
      Mark(table, element, Unmodelled::kAnyUse,
           "a partition key with an expression, or with more than 8 columns,",
           "partition by a column");
      return absl::OkStatus();
    }
    LWSIM_ASSIGN_OR_RETURN(key.emplace_back(), ColumnOf(table, element));
    if (strategy == "range" &&
        owner.columns[static_cast<size_t>(key.back())].type.kind ==
            ColumnType::Kind::kText) {
      Mark(table, element, Unmodelled::kAnyUse, "a range of texts",
           "partition by hash or list, or by a number or a time");
      return absl::OkStatus();
    }
  }
  owner.partition_key = std::move(key);
  return absl::OkStatus();
}

absl::Status SchemaReader::Attach(TableId parent, TableId table, Node bound) {
  SchemaTable& above = schema_.tables[parent];
  SchemaTable& child = schema_.tables[table];
  if (!above.is_partitioned())
    return bound.Error(Quoted(above.name) + " is not partitioned.");
  if (child.parent || RootOf(parent) == table)
    return bound.Error(Quoted(child.name) + " is a partition already.");
  int levels = 1;
  for (TableId at = parent; schema_.tables[at].parent; ++levels)
    at = *schema_.tables[at].parent;
  if (levels > kMostPartitionLevels)
    return bound.Error("partitions may be at most 16 levels deep.");

  // Its columns are renumbered as its parent's.
  std::vector<int> moved;
  for (const SchemaColumn& column : child.columns)
    moved.push_back(above.FindColumn(column.name).value_or(-1));
  if (moved.size() != above.columns.size() ||
      std::count(moved.begin(), moved.end(), -1) != 0) {
    return bound.Error(Quoted(child.name) + " must have the columns of " +
                       Quoted(above.name) + ".");
  }
  const auto renumber = [&](std::vector<int>& columns) {
    for (int& column : columns) column = moved[static_cast<size_t>(column)];
  };
  for (const TableId id : WithPartitions(table)) {
    SchemaTable& one = schema_.tables[id];
    one.columns = above.columns;
    renumber(one.partition_key);
    for (Unmodelled& mark : one.unmodelled) renumber(mark.columns);
    for (const IndexId index : one.indexes) {
      renumber(schema_.indexes[index].columns);
      renumber(schema_.indexes[index].included);
    }
    for (SchemaForeignKey& key : schema_.foreign_keys) {
      if (key.table == id) renumber(key.columns);
      if (key.referenced == id) renumber(key.referenced_columns);
    }
  }
  for (Load& load : std::exchange(loads_[table].loads, {})) {
    if (!std::is_sorted(moved.begin(), moved.end())) {
      return bound.Refuse("attaching rows whose columns are in another order",
                          "load them afterwards");
    }
    loads_[RootOf(parent)].loads.push_back(std::move(load));
  }

  child.parent = parent;
  child.bound = bound;
  above.children.push_back(table);
  for (const IndexId index : above.indexes)
    LWSIM_RETURN_IF_ERROR(InheritIndex(bound, index, table));
  for (size_t at = 0, count = other_indexes_.size(); at < count; ++at) {
    if (other_indexes_[at].table == parent)
      LWSIM_RETURN_IF_ERROR(CopyOtherIndex(bound, other_indexes_[at], table));
  }
  return absl::OkStatus();
}

absl::StatusOr<PartitionBound> SchemaReader::BoundOf(TableId table) const {
  const Node spec = schema_.tables[table].bound;
  const SchemaTable& parent = schema_.tables[*schema_.tables[table].parent];
  const bool is_hashed = parent.partitioning == Partitioning::kHash;
  PartitionBound bound = {table};
  if (spec["is_default"] && !is_hashed) return bound;
  const size_t width = parent.partition_key.size();
  const bool fits = is_hashed ? spec["strategy"].text() == "h"
                    : parent.partitioning == Partitioning::kList
                        ? spec["listdatums"].size() > 0
                        : spec["lowerdatums"].size() == width &&
                              spec["upperdatums"].size() == width;
  if (!fits) {
    return spec.Error("the bound does not suit the partition key of " +
                      Quoted(parent.name) + ".");
  }
  bound.modulus = spec["modulus"].integer();
  bound.remainder = spec["remainder"].integer();
  if (is_hashed &&
      (bound.remainder >= bound.modulus || bound.modulus > kMaxHashModulus)) {
    return spec.Error(
        "the remainder must be below the modulus, and that at most 65,536.");
  }
  for (const auto& [field, values] : {std::pair("listdatums", &bound.values),
                                      std::pair("lowerdatums", &bound.from),
                                      std::pair("upperdatums", &bound.to)}) {
    for (const Node node : spec[field]) {
      const std::string_view word = node["fields"].last_name();
      const int column = parent.partition_key[values->size() % width];
      if (values != &bound.values && IsAmong(word, "minvalue maxvalue")) {
        values->push_back(word == "minvalue" ? kMinValue : kMaxValue);
        continue;
      }
      LWSIM_ASSIGN_OR_RETURN(
          const Value value,
          ConstantOf(node,
                     TypeOf(parent.columns[static_cast<size_t>(column)].type)));
      values->push_back(value.expression.value);
    }
  }
  if (!bound.from.empty() && bound.from >= bound.to)
    return spec.Error("the range is empty.");
  return bound;
}

absl::Status SchemaReader::LayOutPartitions(TableId table) {
  SchemaTable& owner = schema_.tables[table];
  if (!owner.is_partitioned()) return absl::OkStatus();
  std::vector<PartitionBound>& bounds = bounds_[table];
  Datum greatest = 0;
  for (const TableId child : owner.children) {
    if (owner.partition_key.empty()) break;  // No script may reach it.
    LWSIM_ASSIGN_OR_RETURN(bounds.emplace_back(), BoundOf(child));
    greatest = std::max(greatest, bounds.back().modulus);
  }
  for (const PartitionBound& bound : bounds) {
    if (greatest != 0 && greatest % bound.modulus != 0) {
      return schema_.tables[bound.table].bound.Error(
          "each modulus must be a factor of the greatest.");
    }
  }
  const PartitionLevel& level =
      loads_[table].level.emplace(owner.partition_key, bounds);
  if (const std::optional<TableId> child = level.overlapping()) {
    return schema_.tables[*child].bound.Error(
        "the partition " + Quoted(schema_.tables[*child].name) +
        " overlaps another.");
  }
  if (!bounds.empty())
    owner.children.assign(level.children().begin(), level.children().end());
  return absl::OkStatus();
}

absl::Status SchemaReader::ShareRows(TableId table, std::vector<Piece> pieces) {
  SchemaTable& owner = schema_.tables[table];
  for (const Piece& piece : pieces)
    owner.rows += static_cast<double>(piece.size());
  if (!owner.is_partitioned() || pieces.empty()) {
    loads_[table].pieces = std::move(pieces);
    return absl::OkStatus();
  }
  const std::vector<Load>& loads = loads_[owner.root].loads;
  for (const Load& load : loads) {
    for (const int column : owner.partition_key)
      LWSIM_RETURN_IF_ERROR(load.columns[static_cast<size_t>(column)].failure);
  }
  PartitionLevel& level = *loads_[table].level;
  if (level.is_hashed() && schema_.tables[owner.root].rows > kMostHashedRows) {
    const Datum step = StepOfKeys(pieces, owner.partition_key);
    level.TakeInTurn(step);
    if (step != 0) {
      NoteOnce("With over " + WithCommas(kMostHashedRows) +
               " rows, the keys of " + Quoted(schema_.tables[owner.root].name) +
               " go to its hash partitions in turn.");
    }
  }
  auto shares = level.Share(pieces);
  if (!shares) {
    return absl::InvalidArgumentError(
        owner.place +
        ": a partition key with no pattern is not modelled for "
        "more than " +
        WithCommas(kMaxListedRows) +
        " rows; make it from the series with +, -, *, / and %.");
  }
  for (const Load& load : loads) {
    for (const Piece& piece : shares->back()) {
      if (piece.batch != load.batch) continue;
      return absl::InvalidArgumentError(load.place + ": no partition of " +
                                        Quoted(owner.name) + " takes row " +
                                        WithCommas(piece.rows.At(0) + 1) + ".");
    }
  }
  for (size_t at = 0; at + 1 < shares->size(); ++at)
    LWSIM_RETURN_IF_ERROR(
        ShareRows(owner.children[at], std::move((*shares)[at])));
  return absl::OkStatus();
}

void SchemaReader::FinishRoot(TableId root) {
  TableLoads& loaded = loads_[root];
  std::vector<Piece> pieces;
  for (Load& load : loaded.loads)
    pieces.push_back({load.Computed(), Selection::Window(0, load.rows)});
  loaded.failure = ShareRows(root, std::move(pieces));
  loaded.width = WidthOfLoads(schema_.tables[root], loaded.loads);
  if (loaded.width.is_toasted) {
    schema_.notes.push_back("The long values of " +
                            Quoted(schema_.tables[root].name) +
                            " are taken to be in TOAST, and never to be read.");
  }

  std::map<TableId, std::vector<Unmodelled>> own;
  for (const TableId id : WithPartitions(root)) {
    for (const Node check : schema_.tables[id].checks) {
      ForEachNodeIn(check, [&](Node call) {
        if (const auto refusal =
                schema_.FindFunction(call["funcname"].last_name())) {
          schema_.tables[id].unmodelled.push_back(
              {Unmodelled::kInsert | Unmodelled::kUpdate,
               {},
               call.place() + ": " + *refusal});
        }
      });
    }
    own[id] = schema_.tables[id].unmodelled;
  }
  const auto inherit = [&](TableId heir, TableId from) {
    std::vector<Unmodelled>& marks = schema_.tables[heir].unmodelled;
    marks.insert(marks.end(), own[from].begin(), own[from].end());
  };
  for (std::vector<TableId> left = {root}; !left.empty();) {
    const TableId id = left.back();
    left.pop_back();
    SchemaTable& one = schema_.tables[id];
    left.insert(left.end(), one.children.rbegin(), one.children.rend());
    one.row_bytes = loaded.width.row_bytes;
    one.logged_row_bytes = loaded.width.logged_row_bytes;
    if (!one.is_partitioned()) {
      schema_.tables[root].leaves.push_back(id);
      one.pages = PagesOfRows(one.rows, one.row_bytes, one.fillfactor);
    }
    for (auto above = one.parent; above;
         above = schema_.tables[*above].parent) {
      schema_.tables[*above].pages += one.pages;
      inherit(id, *above);
      inherit(*above, id);
    }
  }
}

}  // namespace lwsim::internal
