// The bytes of a real row, as heap_form_tuple lays it out.

#include <algorithm>
#include <cmath>

#include "lwsim/internal/random.h"
#include "plan/text_datum.h"
#include "sql/schema_loads.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr size_t kTupleHeaderBytes = 23;
constexpr size_t kLoggedHeaderBytes = 5;
constexpr size_t kLongestShortVarlena = 127;
constexpr size_t kToastThreshold = 2032;
constexpr size_t kToastPointerBytes = 18;

size_t AlignedTo(size_t bytes, size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

// `length` is in characters or digits.
size_t ValueBytes(const ColumnType& type, double length) {
  if (type.bytes > 0) return static_cast<size_t>(type.bytes);
  auto bytes = static_cast<size_t>(std::llround(std::min(length, 1e9)));
  if (type.name == "bpchar")
    bytes = std::max(bytes, static_cast<size_t>(type.length));
  if (type.name == "numeric") bytes = 2 + (bytes + 3) / 4 * 2;
  if (type.name == "jsonb") bytes += 2;
  if (type.name == "inet") bytes = 6;
  return bytes + (bytes < kLongestShortVarlena ? 1 : 4);
}

size_t WithValue(size_t offset, const ColumnType& type, size_t bytes) {
  const bool is_packed = type.bytes < 0 && bytes <= kLongestShortVarlena;
  if (bytes == 0 || is_packed) return offset + bytes;
  return AlignedTo(offset, static_cast<size_t>(type.alignment)) + bytes;
}

// A null has no bytes.
RowWidth WidthOfRow(const SchemaTable& table, std::vector<size_t> bytes) {
  const bool has_null = std::count(bytes.begin(), bytes.end(), 0) != 0;
  const size_t header =
      AlignedTo(kTupleHeaderBytes + (has_null ? (bytes.size() + 7) / 8 : 0), 8);
  for (bool is_toasted = false;; is_toasted = true) {
    size_t end = header;
    size_t* widest = nullptr;
    for (size_t at = 0; at < bytes.size(); ++at) {
      const ColumnType& type = table.columns[at].type;
      end = WithValue(end, type, bytes[at]);
      if (type.bytes < 0 && (widest == nullptr || bytes[at] > *widest))
        widest = &bytes[at];
    }
    if (end <= kToastThreshold || widest == nullptr ||
        *widest <= kToastPointerBytes) {
      end = std::min<size_t>(end, 8160);
      return {AlignedTo(end, 8), end - kTupleHeaderBytes + kLoggedHeaderBytes,
              std::move(bytes), is_toasted};
    }
    *widest = kToastPointerBytes;
  }
}

size_t LoadedBytes(const ColumnType& type, const Load& load, size_t column,
                   uint64_t n) {
  const Load::Column& source = load.columns[column];
  if (!source.failure.ok())
    return ValueBytes(type, source.length.value_or(AssumedLength(type)));
  const Datum value = (*load.batch)[column].At(n);
  if (value == kNull) return 0;
  if (type.name == "numeric" && value == 0) return ValueBytes(type, 0);
  return ValueBytes(
      type, source.length.value_or(static_cast<double>(LengthOfText(value))));
}

}  // namespace

std::optional<double> WrittenLength(Node value) {
  constexpr double kOfANumber = 5;
  if (value.Is("TypeCast")) return WrittenLength(value["arg"]);
  if (value.Is("A_Const") && value["sval"])
    return static_cast<double>(value.text().size());
  if (value.Is("A_Expr") && value["name"].last_name() == "||") {
    return WrittenLength(value["lexpr"]).value_or(kOfANumber) +
           WrittenLength(value["rexpr"]).value_or(kOfANumber);
  }
  const std::string_view name = value["funcname"].last_name();
  const Node arguments = value["args"];
  const auto count = static_cast<double>(arguments.at(1).integer());
  if (name == "md5") return 32;
  if (IsAmong(name, "lpad rpad left right") && count > 0) return count;
  if (name == "repeat" && count > 0)
    return WrittenLength(arguments.at(0)).value_or(kOfANumber) * count;
  if (!IsAmong(name, "concat format json_build_* jsonb_build_*"))
    return std::nullopt;
  double sum = 0;
  for (const Node one : arguments)
    sum += WrittenLength(one).value_or(kOfANumber);
  return sum;
}

double AssumedLength(const ColumnType& type) {
  if (type.kind == ColumnType::Kind::kNumeric) return 6;
  if (!IsAmong(type.name, "text varchar bpchar")) return 32;
  return type.length > 0 ? std::min(type.length, 16) : 16;
}

RowWidth WidthOfLoads(const SchemaTable& table,
                      const std::vector<Load>& loads) {
  constexpr uint64_t kSampledRows = 64;
  double rows = 0;
  double whole = 0;
  double logged = 0;
  std::vector<double> values(table.columns.size());
  RowWidth mean;
  for (const Load& load : loads) {
    const uint64_t count = std::min(load.rows, kSampledRows);
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t n = count == load.rows ? i : Mix(i + 1) % load.rows;
      std::vector<size_t> bytes;
      for (size_t at = 0; at < values.size(); ++at)
        bytes.push_back(LoadedBytes(table.columns[at].type, load, at, n));
      const RowWidth one = WidthOfRow(table, std::move(bytes));
      const double weight =
          static_cast<double>(load.rows) / static_cast<double>(count);
      rows += weight;
      whole += weight * static_cast<double>(one.row_bytes);
      logged += weight * static_cast<double>(one.logged_row_bytes);
      for (size_t at = 0; at < values.size(); ++at)
        values[at] += weight * static_cast<double>(one.value_bytes[at]);
      mean.is_toasted = mean.is_toasted || one.is_toasted;
    }
  }
  if (rows == 0) return WidthOfValues(table, {});
  const auto of = [&](double sum) {
    return static_cast<size_t>(std::llround(sum / rows));
  };
  mean.row_bytes = of(whole / 8) * 8;
  mean.logged_row_bytes = of(logged);
  for (const double sum : values) mean.value_bytes.push_back(of(sum));
  return mean;
}

RowWidth WidthOfValues(const SchemaTable& table,
                       const std::vector<Node>& values) {
  std::vector<size_t> bytes;
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const SchemaColumn& column = table.columns[at];
    const bool is_given =
        at < values.size() && values[at] && !values[at].Is("SetToDefault");
    const Node value = is_given ? values[at] : column.default_value;
    const bool is_null =
        value ? value["isnull"].flag() : !values.empty() && !column.sequence;
    const double length =
        WrittenLength(value).value_or(AssumedLength(column.type));
    bytes.push_back(is_null ? 0 : ValueBytes(column.type, length));
  }
  return WidthOfRow(table, std::move(bytes));
}

size_t IndexEntryBytes(const SchemaTable& table, const RowWidth& width,
                       const SchemaIndex& index) {
  size_t end = 8;
  for (const std::vector<int>* some : {&index.columns, &index.included}) {
    for (const int column : *some) {
      const auto at = static_cast<size_t>(column);
      end = WithValue(end, table.columns[at].type, width.value_bytes[at]);
    }
  }
  return std::max<size_t>(AlignedTo(end, 8), 16);
}

double PagesOfRows(double rows, size_t row_bytes, int fillfactor) {
  const int room = 8168 - 8192 * (100 - fillfactor) / 100;
  const int each = std::clamp(room / static_cast<int>(row_bytes + 4), 1, 291);
  return std::ceil(rows / each);
}

}  // namespace lwsim::internal
