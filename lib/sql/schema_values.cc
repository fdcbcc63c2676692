// The values of a load's columns, as functions of a row's number.

#include <algorithm>

#include "base/status_macros.h"
#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/schema_reader.h"

namespace lwsim::internal {
namespace {

// A load happens as the run starts, and so its time is a constant.
Expression AtStartOfRun(Expression expression) {
  if (expression.arguments.empty() && expression.op != Expression::Op::kCall)
    return expression;
  for (Expression& argument : expression.arguments)
    argument = AtStartOfRun(std::move(argument));
  if (expression.op != Expression::Op::kCall) {
    return Expression::Of(expression.op, std::move(expression.arguments),
                          expression.value);
  }
  return expression.function() == ServerFunction::kNow ? Expression::Constant(0)
                                                       : expression;
}

absl::StatusOr<Expression> NextValues(Node node, SequenceDefinition& sequence,
                                      uint64_t rows) {
  using Op = Expression::Op;
  const Datum first = sequence.next;
  Datum span = 0;
  if (__builtin_mul_overflow(sequence.increment, rows, &span) ||
      __builtin_add_overflow(first, span, &sequence.next))
    return node.Error("the sequence has no values left.");
  return Expression::Of(
      Op::kAdd, {Expression::Constant(first),
                 Expression::Of(Op::kMultiply,
                                {Expression::Slot(0),
                                 Expression::Constant(sequence.increment)})});
}

}  // namespace

absl::StatusOr<Value> SchemaReader::ConstantOf(Node node,
                                               ValueType type) const {
  LoadResolver resolver(schema_);
  LWSIM_ASSIGN_OR_RETURN(Value value, Translate(node, resolver, type));
  value.expression = AtStartOfRun(std::move(value.expression));
  if (!value.expression.is_constant())
    return node.Error("this must be a constant.");
  return value;
}

absl::StatusOr<Expression> SchemaReader::WithoutCalls(Node node,
                                                      Expression expression,
                                                      uint64_t rows) {
  using Op = Expression::Op;
  std::vector<Expression>& arguments = expression.arguments;
  for (Expression& argument : arguments) {
    LWSIM_ASSIGN_OR_RETURN(argument,
                           WithoutCalls(node, std::move(argument), rows));
  }
  if (expression.op != Op::kCall || IsRowHash(expression)) return expression;
  if (expression.function() == ServerFunction::kRandom) {
    const Expression span = Expression::Of(
        Op::kAdd, {Expression::Of(Op::kSubtract, {arguments[1], arguments[0]}),
                   Expression::Constant(1)});
    const Expression hash = RowHash(Expression::Slot(0), ++salt_);
    if (!span.is_constant() && arguments[1].is_constant()) return hash;
    return Expression::Of(
        Op::kAdd, {arguments[0], Expression::Of(Op::kModulo, {hash, span})});
  }
  if (expression.function() != ServerFunction::kNextval)
    return node.Refuse("this function in a load", "use arithmetic");
  return NextValues(
      node, schema_.sequences[static_cast<size_t>(arguments[0].value)], rows);
}

Load::Column SchemaReader::Compute(Node node, const SchemaColumn& column,
                                   uint64_t rows, LoadResolver& resolver) {
  Load::Column result;
  absl::StatusOr<Value> value = Translate(node, resolver, TypeOf(column.type));
  absl::StatusOr<Expression> expression =
      value.ok() ? WithoutCalls(node, AtStartOfRun(value->expression), rows)
                 : value.status();
  result.failure = expression.status();
  if (expression.ok()) result.expression = *std::move(expression);
  if (const std::optional<double> length = WrittenLength(node);
      length && (!result.failure.ok() || *length >= kLongestText))
    result.length = length;
  return result;
}

Load SchemaReader::CompleteLoad(
    TableId table, Node node, uint64_t rows,
    std::vector<std::optional<Load::Column>> given) {
  const SchemaTable& owner = schema_.tables[table];
  Load load = {node.place(), rows, {}};
  LoadResolver resolver(schema_);
  for (const bool is_generated : {false, true}) {
    for (size_t at = 0; at < given.size(); ++at) {
      const SchemaColumn& column = owner.columns[at];
      if (column.is_generated != is_generated) continue;
      if (!given[at] && column.sequence) {
        const auto values =
            NextValues(node, schema_.sequences[*column.sequence], rows);
        given[at] = {.expression = values.value_or(Expression::Constant(kNull)),
                     .failure = values.status()};
      } else if (!given[at]) {
        given[at] = Compute(column.default_value, column, rows, resolver);
      }
      resolver.Add(owner.name, column.name,
                   given[at]->failure.ok()
                       ? absl::StatusOr<Value>(
                             {given[at]->expression, TypeOf(column.type)})
                       : given[at]->failure);
    }
  }
  for (std::optional<Load::Column>& column : given)
    load.columns.push_back(*std::move(column));
  return load;
}

// The last column's default, for the rows that are loaded already.
absl::Status SchemaReader::FillNewColumn(TableId table, Node node) {
  const std::vector<SchemaColumn>& columns = schema_.tables[table].columns;
  for (Load& load : loads_[table].loads) {
    if (load.batch != nullptr || columns.back().is_generated)
      return node.Refuse("adding this column to rows",
                         "put it in CREATE TABLE");
    std::vector<std::optional<Load::Column>> given(columns.size(),
                                                   Load::Column());
    given.back().reset();
    Load::Column made =
        CompleteLoad(table, node, load.rows, std::move(given)).columns.back();
    if (!load.columns[0].values.empty()) {
      const LoadedColumn computed(made.expression, load.rows);
      for (uint64_t n = 0; n < load.rows; ++n)
        made.values.push_back(computed.At(n));
    }
    load.columns.push_back(std::move(made));
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::AddLoad(TableId table, Load load) {
  const SchemaTable& owner = schema_.tables[table];
  std::vector<Load>& loads = loads_[RootOf(table)].loads;
  if (load.rows == 0 || load.columns.empty()) return absl::OkStatus();
  const auto error = [&](const std::string& message) {
    return absl::InvalidArgumentError(load.place + ": " + message);
  };
  uint64_t rows = load.rows;
  for (const Load& other : loads) rows += other.rows;
  if (rows > kMaxLoadedRows)
    return error("a table may have at most " + WithCommas(kMaxLoadedRows) +
                 " rows.");
  for (size_t at = 0; at < load.columns.size(); ++at) {
    const Load::Column& column = load.columns[at];
    if (owner.columns[at].is_not_null && column.failure.ok() &&
        column.expression == Expression::Constant(kNull))
      return error(Quoted(owner.columns[at].name) + " must not be null.");
  }
  if (load.rows > 1) {
    loads.push_back(std::move(load));
    return absl::OkStatus();
  }

  // Single rows are gathered into one list.
  if (loads.empty() || loads.back().columns[0].values.empty())
    loads.push_back(
        {load.place, 0, std::vector<Load::Column>(load.columns.size())});
  Load& list = loads.back();
  for (size_t at = 0; at < load.columns.size(); ++at) {
    const Load::Column& one = load.columns[at];
    Load::Column& all = list.columns[at];
    Datum value = one.expression.value;
    if (!one.expression.is_constant()) {
      const LoadedColumn computed(one.expression, 1);
      if (computed.failure() != nullptr)
        all.failure.Update(error(computed.failure() + std::string(".")));
      value = computed.At(0);
    }
    all.values.push_back(value);
    all.failure.Update(one.failure);
    if (one.length) {
      const double mean = all.length.value_or(*one.length);
      all.length =
          mean + (*one.length - mean) / static_cast<double>(list.rows + 1);
    }
  }
  ++list.rows;
  return absl::OkStatus();
}

}  // namespace lwsim::internal
