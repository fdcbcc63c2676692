#include "sql/translate.h"

#include <bit>
#include <utility>

#include "base/status_macros.h"
#include "plan/text_datum.h"
#include "sql/literals.h"
#include "sql/translator.h"

namespace lwsim::internal {

std::vector<std::string> NameOfColumn(Node reference) {
  std::vector<std::string> name;
  for (const Node field : reference["fields"]) {
    name.emplace_back(field.Is("A_Star") ? "*" : field.text());
  }
  // A schema's name adds nothing to a table's.
  if (name.size() > 2) name.erase(name.begin(), name.end() - 2);
  return name;
}

absl::StatusOr<size_t> Resolver::SequenceOfColumn(const Node& node,
                                                  const std::string&,
                                                  const std::string&) {
  return node.Refuse("pg_get_serial_sequence() here", "name the sequence");
}

absl::StatusOr<size_t> Resolver::LastSequence(const Node& node) {
  return node.Refuse("lastval() here", "use currval()");
}

absl::StatusOr<Value> Resolver::Parameter(const Node& node, size_t) {
  return node.Error("there are no parameters here.");
}

absl::StatusOr<Value> Resolver::Subquery(const Node& link, bool is_needed) {
  if (!is_needed) return Value();
  return link.Refuse("a subquery here", "compute the value with arithmetic");
}

absl::StatusOr<Value> Resolver::Aggregate(const Node& call, bool) {
  return call.Refuse("an aggregate here", "compute the value with arithmetic");
}

Value Translator::Fail(const absl::Status& status) {
  status_.Update(status);
  return {Expression::Constant(kNull)};
}

Value Translator::Take(absl::StatusOr<Value> value) {
  return value.ok() ? *std::move(value) : Fail(value.status());
}

Value Translator::CannotCompute(Node node, std::string_view what) {
  return Fail(node.Refuse(
      std::string(what) + ", where it decides a row, a lock or a branch,",
      "use arithmetic, comparisons of numbers or times, or equality of texts"));
}

Value Translator::RealConstant(double real) {
  return {Expression::Constant(std::bit_cast<Datum>(real + 0.0)),
          ValueType::kNumeric, /*is_fraction=*/true};
}

Expression Translator::RealOf(const Value& value) {
  if (value.is_fraction) return value.expression;
  return Expression::Of(Op::kToReal, {value.expression});
}

Value Translator::Fraction(Real function, std::vector<Expression> arguments) {
  return {Expression::Of(Op::kReal, std::move(arguments),
                         static_cast<Datum>(function)),
          ValueType::kNumeric, /*is_fraction=*/function < Real::kCompare};
}

Value Translator::Rounded(Value value) {
  if (!value.is_fraction) return value;
  return {Fraction(Real::kRound, {std::move(value.expression)}).expression,
          value.type};
}

Value Translator::Of(Node node) {
  const std::string_view type = node.type();
  if (!status_.ok()) return Fail(status_);
  if (!node) return {Expression::Constant(kNull)};
  if (type == "A_Const") return Literal(node);
  if (type == "ColumnRef") {
    return Take(resolver_.Column(node, NameOfColumn(node)));
  }
  if (type == "ParamRef") {
    const auto number = static_cast<size_t>(node["number"].integer());
    return Take(resolver_.Parameter(node, number - 1));
  }
  if (type == "A_Expr") return Operator(node);
  if (type == "BoolExpr") return Logic(node);
  if (type == "NullTest" || type == "BooleanTest") return Test(node);
  if (type == "TypeCast") return Cast(node);
  if (type == "FuncCall") return Function(node);
  if (type == "SQLValueFunction") return SpecialValue(node);
  if (type == "SubLink") return Take(resolver_.Subquery(node, true));
  if (type == "CaseExpr") return Case(node);
  if (type == "A_Indirection") return Subscript(node);
  if (type == "CollateClause") return Of(node["arg"]);
  if (type == "CoalesceExpr") {
    return Choice(node, Op::kCoalesce, node["args"].items());
  }
  if (type == "MinMaxExpr") {
    const bool is_least = node["op"].text() == "IS_LEAST";
    return Choice(node, is_least ? Op::kLeast : Op::kGreatest,
                  node["args"].items());
  }
  if (type == "SetToDefault")
    return Fail(node.Error("DEFAULT is not allowed here."));
  if (type == "CurrentOfExpr") {
    return Fail(node.Refuse("WHERE CURRENT OF", "name the row by its key"));
  }
  return CannotCompute(node, type == "A_ArrayExpr" ? "an array"
                             : type == "RowExpr"   ? "a row value"
                                                   : "this expression");
}

Expression Translator::Whole(Node node, ValueType type) {
  return Rounded(As(node, Of(node), type)).expression;
}

Value Translator::Literal(Node node) {
  if (node["isnull"]) return {Expression::Constant(kNull)};
  if (node["boolval"]) {
    return {Expression::Constant(node.integer()), ValueType::kBool};
  }
  if (node["ival"]) {
    return {Expression::Constant(node.integer()), ValueType::kInteger};
  }
  if (!node["fval"]) return Quotation(node, node.text());
  if (const std::optional<Datum> whole = ParseInteger(node.text())) {
    return {Expression::Constant(*whole), ValueType::kInteger};
  }
  if (const std::optional<double> real = ParseReal(node.text())) {
    return RealConstant(*real);
  }
  return Fail(node.Error("the number is out of range."));
}

Value Translator::Quotation(Node node, std::string_view text) {
  const size_t open = text.find(kPastedParameter);
  const size_t close = text.find(kPastedParameter, open + 1);
  const Expression head = Expression::Constant(TextDatum(text.substr(0, open)));
  if (close == text.npos) {
    return {head, ValueType::kUnknown, false, std::string(text)};
  }
  const Datum number =
      ParseInteger(text.substr(open + 1, close - open - 1)).value_or(0);
  Value pasted =
      Take(resolver_.Parameter(node, static_cast<size_t>(number) - 1));
  if (open == 0 && close + 1 == text.size()) return pasted;
  Expression joined = Rounded(pasted).expression;
  if (open > 0) joined = Expression::Of(Op::kConcatenate, {head, joined});
  if (close + 1 < text.size()) {
    joined = Expression::Of(
        Op::kConcatenate,
        {joined, Quotation(node, text.substr(close + 1)).expression});
  }
  return {joined};
}

absl::StatusOr<Value> Convert(const Node& node, Value value, ValueType wanted,
                              Resolver& resolver) {
  Translator translator(resolver);
  value = Translator::Rounded(translator.As(node, std::move(value), wanted));
  LWSIM_RETURN_IF_ERROR(translator.status());
  return value;
}

absl::StatusOr<Value> Translate(const Node& node, Resolver& resolver,
                                ValueType wanted) {
  Translator translator(resolver);
  Value value = translator.Of(node);
  LWSIM_RETURN_IF_ERROR(translator.status());
  return Convert(node, std::move(value), wanted, resolver);
}

absl::StatusOr<Expression> Compare(const Node& node, std::string_view name,
                                   Value left, Value right,
                                   Resolver& resolver) {
  Translator translator(resolver);
  Expression truth =
      translator.Comparison(node, name, std::move(left), std::move(right));
  LWSIM_RETURN_IF_ERROR(translator.status());
  return truth;
}

}  // namespace lwsim::internal
