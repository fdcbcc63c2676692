// The FROM clause of a load. Its sources are the digits of a row's number, the
// first the most significant.

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"

namespace lwsim::internal {
namespace {

constexpr std::string_view kSeriesInstead =
    "select from generate_series(), or from several";

absl::Status GatherCrossJoined(Node item, std::vector<Node>& items) {
  if (!item.Is("JoinExpr")) {
    items.push_back(item);
    return absl::OkStatus();
  }
  if ((item["quals"] && !item["quals"]["boolval"].flag()) ||
      item["usingClause"] || item["isNatural"])
    return item.Refuse("a join with a condition, in a load,", kSeriesInstead);
  LWSIM_RETURN_IF_ERROR(GatherCrossJoined(item["larg"], items));
  return GatherCrossJoined(item["rarg"], items);
}

}  // namespace

struct SchemaReader::RowSource {
  uint64_t rows = 0;
  // Of its own row's number.
  std::vector<LoadResolver::Entry> columns;
};

absl::StatusOr<SchemaReader::RowSource> SchemaReader::SeriesOf(
    Node call, Node alias) const {
  using Op = Expression::Op;
  const Node arguments = call["args"];
  if (call["funcname"].last_name() != "generate_series" ||
      arguments.size() < 2 || arguments.size() > 3)
    return call.Refuse("this source of rows", kSeriesInstead);
  Value step = {Expression::Constant(1), ValueType::kInteger};
  if (arguments.size() == 3) {
    const Node node = arguments.at(2);
    LWSIM_ASSIGN_OR_RETURN(step, ConstantOf(node, ValueType::kUnknown));
    if (step.type == ValueType::kUnknown) {
      LWSIM_ASSIGN_OR_RETURN(step, ConstantOf(node, ValueType::kInterval));
    }
    if (step.months != 0 || step.type == ValueType::kNumeric) {
      return node.Refuse("a step of months or of a fraction",
                         "count in integers, and multiply");
    }
  }
  const ValueType type = step.type == ValueType::kInterval
                             ? ValueType::kTimestamp
                             : ValueType::kInteger;
  LWSIM_ASSIGN_OR_RETURN(const Value from, ConstantOf(arguments.at(0), type));
  LWSIM_ASSIGN_OR_RETURN(const Value to, ConstantOf(arguments.at(1), type));
  const Datum by = step.expression.value;
  Datum span = 0;
  if (by == 0 || by == kNull || from.expression.value == kNull ||
      to.expression.value == kNull ||
      __builtin_sub_overflow(to.expression.value, from.expression.value,
                             &span) ||
      span == kNull)
    return call.Error("the series has no end.");
  RowSource source;
  if (span == 0 || (span > 0) == (by > 0))
    source.rows = static_cast<uint64_t>(span / by) + 1;
  const std::string table(alias ? alias["aliasname"].text()
                                : "generate_series");
  const Expression value = Expression::Of(
      Op::kAdd,
      {from.expression,
       Expression::Of(Op::kMultiply, {Expression::Slot(0), step.expression})});
  source.columns.push_back({table, table, Value{value, type}});
  return source;
}

absl::StatusOr<SchemaReader::RowSource> SchemaReader::SourceOf(Node item) {
  if (item.Is("FuncCall")) return SeriesOf(item, {});
  if (item.Is("RangeFunction") && !item["ordinality"] &&
      item["functions"].size() == 1)
    return SeriesOf(item["functions"].at(0).at(0), item["alias"]);
  if (!item.Is("RangeVar"))
    return item.Refuse("this source of rows", kSeriesInstead);
  LWSIM_ASSIGN_OR_RETURN(const TableId id, TableOf(item));
  const SchemaTable& table = schema_.tables[id];
  std::vector<Load>& loads = loads_[id].loads;
  if (loads.size() != 1) {
    return item.Refuse("a load from a table that no single INSERT has filled",
                       kSeriesInstead);
  }
  RowSource source = {loads[0].rows, {}};
  const Batch& batch = *loads[0].Computed();
  for (size_t at = 0; at < batch.size(); ++at) {
    const absl::Status& failure = loads[0].columns[at].failure;
    source.columns.push_back(
        {item["alias"] ? std::string(item["alias"]["aliasname"].text())
                       : table.name,
         table.columns[at].name,
         failure.ok()
             ? absl::StatusOr<Value>({batch[at].ValueAt(Expression::Slot(0)),
                                      TypeOf(table.columns[at].type)})
             : failure});
  }
  return source;
}

absl::StatusOr<uint64_t> SchemaReader::ReadSources(Node select,
                                                   LoadResolver& resolver) {
  using Op = Expression::Op;
  std::vector<Node> items;
  for (const Node item : select["fromClause"])
    LWSIM_RETURN_IF_ERROR(GatherCrossJoined(item, items));
  // Series in the select list go in step, and vary fastest.
  size_t listed = 0;
  for (const Node target : select["targetList"]) {
    if (target["val"]["funcname"].last_name() != "generate_series") continue;
    if (++listed > 1)
      return target.Refuse("a second series in the select list",
                           kSeriesInstead);
    items.push_back(target["val"]);
  }
  std::vector<RowSource> sources;
  uint64_t rows = 1;
  for (const Node item : items) {
    LWSIM_ASSIGN_OR_RETURN(sources.emplace_back(), SourceOf(item));
    if (__builtin_mul_overflow(rows, sources.back().rows, &rows) ||
        rows > kMaxLoadedRows) {
      return item.Error("a table may have at most " +
                        WithCommas(kMaxLoadedRows) + " rows.");
    }
  }
  uint64_t stride = std::max<uint64_t>(rows, 1);
  for (size_t at = 0; at < sources.size(); ++at) {
    const uint64_t count = rows == 0 ? 1 : sources[at].rows;
    stride /= count;
    const auto by = [](Op op, Expression number, uint64_t constant) {
      return Expression::Of(
          op, {std::move(number),
               Expression::Constant(static_cast<Datum>(constant))});
    };
    Expression digit = Expression::Slot(0);
    if (stride > 1) digit = by(Op::kDivide, digit, stride);
    if (at > 0) digit = by(Op::kModulo, digit, count);
    const Node renamed = items[at]["alias"]["colnames"];
    for (size_t nth = 0; nth < sources[at].columns.size(); ++nth) {
      LoadResolver::Entry& column = sources[at].columns[nth];
      if (renamed.at(nth)) column.column = renamed.at(nth).text();
      if (column.value.ok())
        column.value->expression = WithSlots(column.value->expression, {digit});
      resolver.Add(column.table, column.column, column.value);
    }
  }
  return FilterAndSort(select, rows, resolver);
}

}  // namespace lwsim::internal
