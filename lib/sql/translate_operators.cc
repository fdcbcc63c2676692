#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/literals.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

struct NamedOperator {
  std::string_view name;
  Expression::Op op;
  std::optional<Expression::RealFunction> real = {};
};

constexpr NamedOperator kSqlComparisons[] = {
    {"=", Expression::Op::kEqual},
    {"<>", Expression::Op::kNotEqual},
    {"<", Expression::Op::kLess},
    {"<=", Expression::Op::kLessOrEqual},
    {">", Expression::Op::kGreater},
    {">=", Expression::Op::kGreaterOrEqual},
    {"IS DISTINCT FROM", Expression::Op::kIsDistinct},
};

constexpr NamedOperator kSqlArithmetic[] = {
    {"+", Expression::Op::kAdd, Expression::RealFunction::kAdd},
    {"-", Expression::Op::kSubtract, Expression::RealFunction::kSubtract},
    {"*", Expression::Op::kMultiply, Expression::RealFunction::kMultiply},
    {"/", Expression::Op::kDivide, Expression::RealFunction::kDivide},
    {"%", Expression::Op::kModulo, Expression::RealFunction::kModulo},
    {"^", Expression::Op::kReal, Expression::RealFunction::kPower},
    {"&", Expression::Op::kBitAnd},
    {"|", Expression::Op::kBitOr},
    {"#", Expression::Op::kBitXor},
    {"<<", Expression::Op::kShiftLeft},
    {">>", Expression::Op::kShiftRight},
};

const NamedOperator* FindOperator(std::span<const NamedOperator> table,
                                  std::string_view name) {
  for (const NamedOperator& row : table) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

bool IsTimeType(ValueType type) {
  return type >= ValueType::kDate && type <= ValueType::kInterval;
}

}  // namespace

Value Translator::Operator(Node node) {
  const std::string_view kind = node["kind"].text();
  const std::string_view name = node["name"].last_name();
  const Node left = node["lexpr"];
  const Node right = node["rexpr"];
  const auto truth = [](Expression holds) {
    return Value{std::move(holds), ValueType::kBool};
  };
  if (kind == "AEXPR_IN") return truth(Among(node, name, name == "="));
  if (kind == "AEXPR_OP_ANY" || kind == "AEXPR_OP_ALL") {
    return truth(Among(node, name, kind == "AEXPR_OP_ANY"));
  }
  if (kind.find("BETWEEN") != kind.npos) return truth(Between(node, kind));
  if (kind == "AEXPR_NULLIF") return Choice(node, Op::kNullIf, {left, right});
  if (kind.ends_with("DISTINCT")) {
    const Expression differs =
        Comparison(node, "IS DISTINCT FROM", Of(left), Of(right));
    return truth(kind == "AEXPR_DISTINCT"
                     ? differs
                     : Expression::Of(Op::kNot, {differs}));
  }
  if (kind != "AEXPR_OP") return CannotCompute(node, "matching a pattern");
  if (!left) {
    const Value zero{Expression::Constant(0), ValueType::kInteger};
    if (name == "+" || name == "-")
      return Arithmetic(node, name, zero, Of(right));
    if (name != "~") {
      return CannotCompute(node, "the operator " + std::string(name));
    }
    return Arithmetic(node, "#", Of(right),
                      {Expression::Constant(-1), ValueType::kInteger});
  }
  if (FindOperator(kSqlComparisons, name) != nullptr) {
    return truth(CompareNodes(node, name, left, right));
  }
  // In two steps, since C++ leaves the order of arguments open.
  Value first = Of(left);
  Value second = Of(right);
  if (name != "||") {
    return Arithmetic(node, name, std::move(first), std::move(second));
  }
  first = As(left, std::move(first), ValueType::kText);
  second = As(right, std::move(second), ValueType::kText);
  Value joined{
      Expression::Of(Op::kConcatenate, {first.expression, second.expression}),
      ValueType::kText};
  if (first.literal && second.literal) {
    joined.literal = *first.literal + *second.literal;
  }
  return joined;
}

Value Translator::Arithmetic(Node node, std::string_view name, Value left,
                             Value right) {
  using enum ValueType;
  const NamedOperator* const row = FindOperator(kSqlArithmetic, name);
  if (row == nullptr) {
    return CannotCompute(node, "the operator " + std::string(name));
  }
  if (IsTimeType(left.type) || IsTimeType(right.type)) {
    return TimeArithmetic(node, name, std::move(left), std::move(right));
  }
  for (Value* side : {&left, &right}) {
    if (side->type == kText || side->type == kOther) {
      return CannotCompute(
          node, "the operator " + std::string(name) + " on such a type");
    }
    if (side->literal) {
      *side =
          As(node, *side, ParseInteger(*side->literal) ? kInteger : kNumeric);
    }
  }
  const bool is_numeric = left.type == kNumeric || right.type == kNumeric;
  if (row->real && (left.is_fraction || right.is_fraction || name == "^" ||
                    (is_numeric && name == "/"))) {
    return Fraction(*row->real, {RealOf(left), RealOf(right)});
  }
  return {Expression::Of(row->op, {Rounded(std::move(left)).expression,
                                   Rounded(std::move(right)).expression}),
          is_numeric ? kNumeric : kInteger};
}

Expression Translator::Comparison(Node node, std::string_view name, Value left,
                                  Value right) {
  using enum ValueType;
  const NamedOperator* const row = FindOperator(kSqlComparisons, name);
  if (row == nullptr) {
    return CannotCompute(node, "the operator " + std::string(name)).expression;
  }
  const bool is_ordering = row->op >= Op::kLess && row->op < Op::kNot;
  for (auto [one, other] :
       {std::pair(&left, &right), std::pair(&right, &left)}) {
    if (is_ordering && (one->type == kText || one->type == kOther)) {
      return CannotCompute(node, "the order of texts").expression;
    }
    // A column is stored rounded, and so must be sought rounded.
    const bool is_column = other->expression.op == Op::kSlot &&
                           other->type != kUnknown && !other->is_fraction;
    const bool takes_type = one->type == kUnknown;
    if (takes_type) *one = As(node, std::move(*one), other->type);
    if (is_column && (takes_type || other->type == kNumeric)) {
      *one = Rounded(std::move(*one));
    }
  }
  if (!left.is_fraction && !right.is_fraction) {
    return Expression::Of(
        row->op, {std::move(left.expression), std::move(right.expression)});
  }
  if (row->op == Op::kIsDistinct) {
    return Expression::Of(row->op, {RealOf(left), RealOf(right)});
  }
  return Expression::Of(
      row->op,
      {Fraction(Real::kCompare, {RealOf(left), RealOf(right)}).expression,
       Expression::Constant(0)});
}

Expression Translator::CompareNodes(Node node, std::string_view name, Node left,
                                    Node right) {
  const auto compare = [&](std::string_view how, Node one, Node other) {
    Value first = Of(one);
    return Comparison(node, how, std::move(first), Of(other));
  };
  if (!left.Is("RowExpr") || !right.Is("RowExpr")) {
    return compare(name, left, right);
  }
  const size_t count = left["args"].size();
  if (count == 0 || count > 32 || count != right["args"].size()) {
    return Fail(node.Error("rows must have the same 1 to 32 fields."))
        .expression;
  }
  const auto field = [&](std::string_view how, size_t i) {
    return compare(how, left["args"].at(i), right["args"].at(i));
  };
  if (name == "=" || name == "<>") {
    std::vector<Expression> each;
    each.reserve(count);
    for (size_t i = 0; i < count; ++i) each.push_back(field(name, i));
    return Expression::Of(name == "=" ? Op::kAnd : Op::kOr, std::move(each));
  }
  // (a, b) > (x, y) is a >= x AND (a > x OR b > y), which an index can start.
  const std::string strictly(name.substr(0, 1));
  Expression rest = field(name, count - 1);
  for (size_t i = count - 1; i-- > 0;) {
    rest = Expression::Of(
        Op::kAnd, {field(strictly + "=", i),
                   Expression::Of(Op::kOr, {field(strictly, i), rest})});
  }
  return rest;
}

std::vector<Value> Translator::Elements(Node array) {
  while (array.Is("TypeCast")) array = array["arg"];
  std::vector<Value> elements;
  if (array.Is("A_ArrayExpr")) {
    for (const Node element : array["elements"])
      elements.push_back(Of(element));
    return elements;
  }
  std::string_view text = Trimmed(array.text());
  if (!array.Is("A_Const") || !text.starts_with('{') || !text.ends_with('}') ||
      text.find_first_of("{\"\\", 1) != text.npos) {
    CannotCompute(array, "an array that is not written as ARRAY[...]");
    return elements;
  }
  for (text = text.substr(1, text.size() - 2); !Trimmed(text).empty();) {
    const size_t length = std::min(text.find(','), text.size());
    const std::string_view element = Trimmed(text.substr(0, length));
    elements.push_back(SameName(element, "null") ? Of(Node())
                                                 : Quotation(array, element));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return elements;
}

Expression Translator::Among(Node node, std::string_view name, bool is_any) {
  const Node left = node["lexpr"];
  const Node right = node["rexpr"];
  std::vector<Expression> tests;
  if (left.Is("RowExpr")) {
    for (const Node row : right) {
      tests.push_back(CompareNodes(node, name, left, row));
    }
    return Expression::Of(is_any ? Op::kOr : Op::kAnd, std::move(tests));
  }
  const Value sought = Of(left);
  std::vector<Value> elements;
  if (node["kind"].text() == "AEXPR_IN") {
    for (const Node element : right) elements.push_back(Of(element));
  } else {
    elements = Elements(right);
  }
  const bool is_membership = name == (is_any ? "=" : "<>");
  std::vector<Expression> members = {sought.expression};
  for (Value& element : elements) {
    const Expression& test =
        tests.emplace_back(Comparison(node, name, sought, std::move(element)));
    if (test.arguments.size() == 2 && test.arguments[0] == members[0]) {
      members.push_back(test.arguments[1]);
    }
  }
  if (!is_membership || tests.size() < 2 || members.size() <= tests.size()) {
    return Expression::Of(is_any ? Op::kOr : Op::kAnd, std::move(tests));
  }
  Expression is_member = Expression::Of(Op::kIn, std::move(members));
  if (is_any) return is_member;
  return Expression::Of(Op::kNot, {std::move(is_member)});
}

Expression Translator::Between(Node node, std::string_view kind) {
  const Value middle = Of(node["lexpr"]);
  const Value low = Of(node["rexpr"].at(0));
  const Value high = Of(node["rexpr"].at(1));
  const auto within = [&](const Value& least, const Value& most) {
    return Expression::Of(Op::kAnd, {Comparison(node, ">=", middle, least),
                                     Comparison(node, "<=", middle, most)});
  };
  Expression holds = within(low, high);
  if (kind.ends_with("SYM")) {
    holds = Expression::Of(Op::kOr, {holds, within(high, low)});
  }
  if (kind.find("NOT") == kind.npos) return holds;
  return Expression::Of(Op::kNot, {std::move(holds)});
}

}  // namespace lwsim::internal
