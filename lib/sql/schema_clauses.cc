// WHERE and ORDER BY in a load. Each gives the number of a source's row as a
// function of the number of the row that is loaded.

#include <numeric>

#include "base/status_macros.h"
#include "sql/schema_reader.h"

namespace lwsim::internal {
namespace {

Expression WithCount(Expression::Op op, Expression left, uint64_t right) {
  return Expression::Of(
      op, {std::move(left), Expression::Constant(static_cast<Datum>(right))});
}

Expression NumberIn(const Selection& rows) {
  using enum Expression::Op;
  const Expression n = Expression::Slot(0);
  Expression number = WithCount(
      kAdd,
      WithCount(kMultiply, WithCount(kDivide, n, rows.cycle()), rows.stride),
      rows.first);
  if (rows.offsets == nullptr) return number;
  const std::vector<Datum> offsets(rows.offsets->begin(), rows.offsets->end());
  return Expression::Of(
      kAdd, {number, OneOf(offsets, WithCount(kModulo, n, rows.cycle()))});
}

// Steps of the golden ratio leave neighbours far apart, and keep a formula.
Expression ScatteredNumber(uint64_t rows) {
  using enum Expression::Op;
  uint64_t step = rows * 382 / 1000;
  while (std::gcd(step, rows) != 1) ++step;
  return WithCount(kModulo, WithCount(kMultiply, Expression::Slot(0), step),
                   rows);
}

}  // namespace

absl::StatusOr<uint64_t> SchemaReader::FilterAndSort(Node select, uint64_t rows,
                                                     LoadResolver& resolver) {
  constexpr uint64_t kLongestPattern = 20'000;
  if (const Node where = select["whereClause"]; where && rows > 0) {
    const Load::Column truth = Compute(
        where, {"", {.kind = ColumnType::Kind::kBoolean}, false, {}, {}}, rows,
        resolver);
    LWSIM_RETURN_IF_ERROR(truth.failure);
    const auto kept = RowsWhere(LoadedColumn(truth.expression, rows),
                                Selection::Window(0, rows));
    if (kept && kept->empty()) return 0;
    if (!kept || kept->size() > 1 || kept->front().cycle() > kLongestPattern) {
      return where.Refuse("a load that keeps so many rows with no pattern",
                          "choose them with % or a comparison");
    }
    rows = kept->front().size;
    resolver.Renumber(NumberIn(kept->front()));
  }
  const Node sort = select["sortClause"];
  if (!sort || rows < 2) return rows;
  if (sort.at(0)["node"]["funcname"].last_name() == "random") {
    resolver.Renumber(ScatteredNumber(rows));
    return rows;
  }

  // Otherwise the rows must be in that order already, or in its reverse.
  auto batch = std::make_shared<Batch>();
  std::vector<int> key;
  const auto is_descending = [](Node by) {
    return by["sortby_dir"].text() == "SORTBY_DESC";
  };
  bool is_plain = true;
  for (const Node by : sort) {
    Node node = by["node"];
    if (node["ival"])
      node = select["targetList"].at(
          static_cast<size_t>(node.integer() - 1))["val"];
    LWSIM_ASSIGN_OR_RETURN(const Value value, Translate(node, resolver));
    is_plain =
        is_plain && node && is_descending(by) == is_descending(sort.at(0));
    value.expression.ForEachPart([&](const Expression& part) {
      is_plain = is_plain && part.op != Expression::Op::kCall;
    });
    key.push_back(static_cast<int>(key.size()));
    if (is_plain) batch->emplace_back(value.expression, rows);
  }
  if (!is_plain || !IsInOrder({batch, Selection::Window(0, rows)}, key)) {
    return sort.at(0)["node"].Refuse("this order for a load",
                                     "order by the series, or by random()");
  }
  if (is_descending(sort.at(0))) {
    resolver.Renumber(
        Expression::Of(Expression::Op::kSubtract,
                       {Expression::Constant(static_cast<Datum>(rows) - 1),
                        Expression::Slot(0)}));
  }
  return rows;
}

}  // namespace lwsim::internal
