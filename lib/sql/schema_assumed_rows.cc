// --rows: rows for a table of which only the definition is known.

#include <algorithm>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

Expression Applied(Expression::Op op, Expression left, Datum right) {
  return Expression::Of(op, {std::move(left), Expression::Constant(right)});
}

Datum UnitOfType(const ColumnType& type) {
  if (type.kind == ColumnType::Kind::kDate) return kMicrosecondsPerDay;
  return 1;
}

bool IsDateOrTime(const ColumnType& type) {
  return type.kind == ColumnType::Kind::kDate ||
         type.kind == ColumnType::Kind::kTimestamp;
}

// Each step fills in the columns that no earlier one has.
class RowInventor {
 public:
  using Op = Expression::Op;

  RowInventor(const Schema& schema, std::vector<TableLoads>& loads,
              const std::vector<std::vector<PartitionBound>>& bounds,
              TableId table, uint64_t rows)
      : schema_(schema),
        loads_(loads),
        bounds_(bounds),
        id_(table),
        table_(schema.tables[table]),
        rows_(static_cast<Datum>(rows)),
        values_(table_.columns.size()) {}

  // Empty for a column that takes its default.
  std::vector<std::optional<Expression>> Invent() {
    std::vector<const SchemaIndex*> keys;
    for (const IndexId id : table_.indexes) {
      const SchemaIndex& index = schema_.indexes[id];
      if (index.is_unique)
        keys.insert(index.is_primary ? keys.begin() : keys.end(), &index);
    }
    for (const SchemaForeignKey& key : schema_.foreign_keys) {
      if (key.table == id_) references_.push_back(&key);
    }
    std::stable_sort(
        references_.begin(), references_.end(),
        [](auto* a, auto* b) { return a->columns.size() > b->columns.size(); });
    SpreadOverPartitions(id_, keys);
    for (const SchemaIndex* key : keys) MakeUnique(key->columns);
    for (const SchemaForeignKey* key : references_)
      Refer(*key,
            Applied(Op::kModulo, number_, std::max<Datum>(RowsOf(*key), 1)));
    for (size_t at = 0; at < values_.size(); ++at) {
      if (!values_[at]) values_[at] = Filler(at);
    }
    return std::move(values_);
  }

 private:
  std::optional<Expression>& ValueOf(int column) {
    return values_[static_cast<size_t>(column)];
  }
  const SchemaColumn& ColumnAt(int column) const {
    return table_.columns[static_cast<size_t>(column)];
  }
  Load* LargestLoad(const SchemaForeignKey& key) const {
    std::vector<Load>& loads =
        loads_[schema_.tables[key.referenced].root].loads;
    const auto most = std::max_element(
        loads.begin(), loads.end(),
        [](const Load& a, const Load& b) { return a.rows < b.rows; });
    return most == loads.end() ? nullptr : &*most;
  }
  Datum RowsOf(const SchemaForeignKey& key) const {
    const Load* const load = LargestLoad(key);
    return load == nullptr ? 0 : static_cast<Datum>(load->rows);
  }

  // To the parent's row of that number.
  void Refer(const SchemaForeignKey& key, const Expression& number) {
    Load* const parent = LargestLoad(key);
    for (size_t at = 0; at < key.columns.size(); ++at) {
      std::optional<Expression>& value = ValueOf(key.columns[at]);
      if (value) continue;
      if (parent != nullptr) {
        value =
            (*parent
                  ->Computed())[static_cast<size_t>(key.referenced_columns[at])]
                .ValueAt(number);
      } else if (!ColumnAt(key.columns[at]).is_not_null) {
        value = Expression::Constant(kNull);
      }
    }
  }

  // The foreign keys in it are the leading digits of a row's number, and one
  // other column is the last.
  void MakeUnique(const std::vector<int>& columns) {
    const Expression serial = Applied(Op::kAdd, number_, 1);
    std::vector<int> left;
    for (const int column : columns) {
      if (ValueOf(column) == serial) return;
      if (!ValueOf(column)) left.push_back(column);
    }
    std::vector<const SchemaForeignKey*> digits;
    for (const SchemaForeignKey* key : references_) {
      const auto is_in_key = [&](int column) {
        return std::count(key->columns.begin(), key->columns.end(), column) !=
               0;
      };
      if (RowsOf(*key) == 0 ||
          std::count_if(left.begin(), left.end(), is_in_key) !=
              std::ssize(key->columns))
        continue;
      std::erase_if(left, is_in_key);
      digits.push_back(key);
    }
    std::stable_partition(left.begin(), left.end(), [&](int column) {
      return ColumnAt(column).type.kind != ColumnType::Kind::kInteger;
    });
    for (const int column : left) {
      if (ColumnAt(column).sequence || ColumnAt(column).name == "id") {
        ValueOf(column) = serial;
        return;
      }
    }
    const SchemaForeignKey* last = nullptr;
    if (left.empty() && !digits.empty()) {
      last = digits.back();
      digits.pop_back();
    }
    Datum each = rows_;
    for (const SchemaForeignKey* key : digits)
      each = (each - 1) / RowsOf(*key) + 1;
    Expression number = Applied(Op::kDivide, number_, each);
    for (auto key = digits.rbegin(); key != digits.rend(); ++key) {
      Refer(**key, Applied(Op::kModulo, number, RowsOf(**key)));
      number = Applied(Op::kDivide, number, RowsOf(**key));
    }
    if (last != nullptr)
      Refer(*last, Applied(Op::kModulo, number_, RowsOf(*last)));
    if (left.empty()) return;
    const ColumnType& type = ColumnAt(left.back()).type;
    const Expression nth =
        each == rows_ ? number_ : Applied(Op::kModulo, number_, each);
    ValueOf(left.back()) = IsDateOrTime(type) ? Recent(type, nth, each)
                                              : Applied(Op::kAdd, nth, 1);
  }

  // A second or a day apart, up to the start of the run.
  static Expression Recent(const ColumnType& type, const Expression& nth,
                           Datum count) {
    const Datum step = std::max<Datum>(UnitOfType(type), 1'000'000);
    return Applied(Op::kMultiply,
                   Applied(Op::kAdd, nth, kStartOfRun / step - count), step);
  }

  void SpreadOverPartitions(TableId id,
                            const std::vector<const SchemaIndex*>& keys) {
    const SchemaTable& table = schema_.tables[id];
    std::vector<Datum> listed;
    std::vector<std::pair<Datum, Datum>> ranges;
    for (const PartitionBound& bound : bounds_[id]) {
      if (!bound.values.empty()) listed.push_back(bound.values[0]);
      if (!bound.from.empty()) ranges.emplace_back(bound.from[0], bound.to[0]);
    }
    if (!listed.empty() && !ValueOf(table.partition_key[0])) {
      ValueOf(table.partition_key[0]) =
          OneOf(listed, Applied(Op::kModulo, number_, std::ssize(listed)));
    }
    if (!ranges.empty() && !ValueOf(table.partition_key[0])) {
      const int column = table.partition_key[0];
      const bool is_key = std::any_of(keys.begin(), keys.end(), [&](auto* key) {
        return key->columns == std::vector{column};
      });
      ValueOf(column) =
          AcrossRanges(ColumnAt(column), std::move(ranges), is_key);
    }
    for (const TableId child : table.children)
      SpreadOverPartitions(child, keys);
  }

  std::optional<Expression> AcrossRanges(
      const SchemaColumn& column, std::vector<std::pair<Datum, Datum>> ranges,
      bool is_key) const {
    std::sort(ranges.begin(), ranges.end());
    size_t count = 1;  // Up to the first gap.
    while (count < ranges.size() &&
           ranges[count].first == ranges[count - 1].second)
      ++count;
    Datum from = ranges[0].first;
    Datum to = ranges[count - 1].second;
    const bool is_serial =
        (is_key || column.sequence) && !IsDateOrTime(column.type);
    if (is_serial && from <= 1 && to > rows_)
      return Applied(Op::kAdd, number_, 1);
    if (from == kMinValue && to == kMaxValue && count == 1) return std::nullopt;

    // An open end is taken to be as wide as the others are.
    const Datum unit = UnitOfType(column.type);
    const bool is_open_below = from == kMinValue;
    const bool is_open_above = to == kMaxValue;
    if (is_open_below) from = ranges[0].second;
    if (is_open_above) to = ranges[count - 1].first;
    constexpr Datum kFar = Datum{1} << 61;
    from = std::clamp(from, -kFar, kFar) / unit;
    to = std::clamp(to, -kFar, kFar) / unit;
    const Datum closed =
        static_cast<Datum>(count) - is_open_below - is_open_above;
    const Datum width = closed > 0 ? (to - from) / closed
                        : unit > 1 ? 30
                                   : rows_;
    if (is_open_below) from -= width;
    if (is_open_above) to += width;
    const Datum span = to - from;
    const Expression offset =
        span > kMaxValue / rows_
            ? Applied(Op::kMultiply, number_, span / rows_)
            : Applied(Op::kDivide, Applied(Op::kMultiply, number_, span),
                      rows_);
    return Applied(Op::kMultiply, Applied(Op::kAdd, offset, from), unit);
  }

  std::optional<Expression> Filler(size_t at) const {
    const SchemaColumn& column = table_.columns[at];
    if (column.sequence) return Applied(Op::kAdd, number_, 1);
    if (!IsDateOrTime(column.type)) {
      if (column.default_value) return std::nullopt;
      if (column.type.kind == ColumnType::Kind::kBoolean)
        return Expression::Constant(0);
      return Applied(Op::kAdd, Applied(Op::kModulo, number_, (rows_ + 9) / 10),
                     1);
    }
    if (!column.is_not_null && !column.default_value)
      return Expression::Constant(kNull);
    return Applied(Op::kFloorTo, Recent({}, number_, rows_),
                   UnitOfType(column.type));
  }

  const Expression number_ = Expression::Slot(0);
  const Schema& schema_;
  std::vector<TableLoads>& loads_;
  const std::vector<std::vector<PartitionBound>>& bounds_;
  TableId id_;
  const SchemaTable& table_;
  Datum rows_;
  std::vector<const SchemaForeignKey*> references_;  // The widest first.
  std::vector<std::optional<Expression>> values_;
};

}  // namespace

absl::Status SchemaReader::AssumeRows(
    const std::vector<std::pair<std::string, uint64_t>>& rows) {
  std::map<TableId, uint64_t> wanted;
  for (const auto& [name, count] : rows) {
    const auto error = [lead = "--rows: " +
                               Quoted(name)](const std::string& message) {
      return absl::InvalidArgumentError(lead + message);
    };
    const Schema::Name* found = schema_.FindName("", name);
    if (found == nullptr) found = schema_.FindQualified(name);
    if (found == nullptr || found->kind != Kind::kTable) {
      std::vector<std::string> candidates;
      for (const SchemaTable& table : schema_.tables)
        candidates.push_back(table.name);
      return error(" is no table of the schema" + DidYouMean(name, candidates));
    }
    const TableId root = schema_.tables[found->id].root;
    if (root != found->id) {
      return error(" is a partition; give the rows of " +
                   Quoted(schema_.tables[root].name) + ".");
    }
    if (!loads_[root].loads.empty())
      return error(" has rows already, from " + loads_[root].loads[0].place +
                   ".");
    if (count > kMaxLoadedRows)
      return error(" may have at most " + WithCommas(kMaxLoadedRows) +
                   " rows.");
    if (count > 0) wanted[root] = count;
  }
  if (wanted.empty()) return absl::OkStatus();
  schema_.notes.emplace_back(
      "With --rows, keys count from 1, and foreign keys and partition keys are "
      "spread evenly. Other columns have their defaults, or else ten rows for "
      "each value.");
  while (!wanted.empty())
    LWSIM_RETURN_IF_ERROR(AssumeRowsOf(wanted.begin()->first, wanted));
  return absl::OkStatus();
}

absl::Status SchemaReader::AssumeRowsOf(TableId table,
                                        std::map<TableId, uint64_t>& wanted) {
  const uint64_t rows = wanted.extract(table).mapped();
  const SchemaTable& owner = schema_.tables[table];
  for (const SchemaForeignKey& key : schema_.foreign_keys) {
    const TableId parent = schema_.tables[key.referenced].root;
    if (key.table != table || parent == table) continue;
    if (wanted.contains(parent)) {
      LWSIM_RETURN_IF_ERROR(AssumeRowsOf(parent, wanted));
    } else if (loads_[parent].loads.empty()) {
      schema_.notes.push_back(Quoted(owner.name) + " refers to " +
                              Quoted(schema_.tables[parent].name) +
                              ", which has no rows; give it --rows too.");
    }
  }
  const std::vector<std::optional<Expression>> values =
      RowInventor(schema_, loads_, bounds_, table, rows).Invent();
  std::vector<std::optional<Load::Column>> given(values.size());
  for (size_t at = 0; at < values.size(); ++at) {
    const SchemaColumn& column = owner.columns[at];
    if (!values[at]) continue;
    given[at] = {.expression = *values[at],
                 .length = AssumedLength(column.type)};
    if (!column.sequence) continue;
    Datum& next = schema_.sequences[*column.sequence].next;
    next = std::max(next, LoadedColumn(*values[at], rows).most() + 1);
  }
  Load load = CompleteLoad(table, {}, rows, std::move(given));
  load.place = "--rows " + Quoted(owner.name);
  return AddLoad(table, std::move(load));
}

}  // namespace lwsim::internal
