// Logic, and the expressions that choose among values.

#include <utility>

#include "sql/translator.h"

namespace lwsim::internal {

Value Translator::Logic(Node node) {
  std::vector<Expression> truths;
  for (const Node argument : node["args"]) {
    truths.push_back(Whole(argument, ValueType::kBool));
  }
  const std::string_view name = node["boolop"].text();
  const Op op = name == "AND_EXPR"  ? Op::kAnd
                : name == "OR_EXPR" ? Op::kOr
                                    : Op::kNot;
  return {Expression::Of(op, std::move(truths)), ValueType::kBool};
}

Value Translator::Test(Node node) {
  const bool is_of_null = node.Is("NullTest");
  const std::string_view name =
      node[is_of_null ? "nulltesttype" : "booltesttype"].text();
  const Expression tested =
      Whole(node["arg"], is_of_null ? ValueType::kUnknown : ValueType::kBool);
  Expression holds = Expression::Of(Op::kIsNull, {tested});
  if (name.ends_with("TRUE") || name.ends_with("FALSE")) {
    holds = Expression::Of(
        Op::kCoalesce,
        {name.ends_with("TRUE") ? tested : Expression::Of(Op::kNot, {tested}),
         Expression::Constant(0)});
  }
  if (name.starts_with("IS_NOT_")) holds = Expression::Of(Op::kNot, {holds});
  return {std::move(holds), ValueType::kBool};
}

Value Translator::Unify(Node node, std::vector<Value>& values) {
  Value common;
  for (const Value& value : values) {
    if (common.type == ValueType::kUnknown ||
        value.type == ValueType::kNumeric ||
        value.type == ValueType::kTimestamp) {
      common.type = value.type;
    }
  }
  for (Value& value : values) {
    value = As(node, std::move(value), common.type);
    common.is_fraction |= value.is_fraction;
  }
  if (common.is_fraction) {
    for (Value& value : values) value.expression = RealOf(value);
  }
  return common;
}

Expression Translator::CaseCondition(Node node, Node when) {
  if (!node["arg"]) return Whole(when["expr"], ValueType::kBool);
  return CompareNodes(when, "=", node["arg"], when["expr"]);
}

Value Translator::Case(Node node) {
  std::vector<Value> results;
  for (const Node when : node["args"]) results.push_back(Of(when["result"]));
  results.push_back(Of(node["defresult"]));
  Value chosen = Unify(node, results);
  // The subject would be computed again for each WHEN.
  const Expression subject = Rounded(Of(node["arg"])).expression;
  if (HasEffects(subject)) {
    return Fail(node.Refuse("CASE on a call that has effects",
                            "read its result with \\gset"));
  }
  std::vector<Expression> arguments;
  const size_t count = node["args"].size();
  for (size_t i = 0; i < count; ++i) {
    Expression holds = CaseCondition(node, node["args"].at(i));
    arguments.push_back(std::move(holds));
    arguments.push_back(std::move(results[i].expression));
  }
  arguments.push_back(std::move(results.back().expression));
  bool is_plain = true;
  for (size_t i = 0; i < count; ++i) {
    const Expression& holds = arguments[2 * i];
    is_plain &= holds.op == Op::kEqual && holds.arguments[0] == subject;
  }
  if (!node["arg"] || !is_plain) {
    chosen.expression = Expression::Of(Op::kCase, std::move(arguments));
    return chosen;
  }
  // So that a random subject is drawn once.
  for (size_t i = 0; i < count; ++i) {
    arguments[2 * i] = Expression(arguments[2 * i].arguments[1]);
  }
  arguments.insert(arguments.begin(), subject);
  chosen.expression = Expression::Of(Op::kSwitch, std::move(arguments));
  return chosen;
}

// (ARRAY['new', 'paid'])[1 + n % 2]
Value Translator::Subscript(Node node) {
  const Node step = node["indirection"].at(0);
  if (node["indirection"].size() != 1 || !step["uidx"] || step["is_slice"]) {
    return CannotCompute(node, "a field or a slice");
  }
  std::vector<Value> elements = Elements(node["arg"]);
  if (node["arg"].Is("TypeCast")) {
    const ValueType type =
        TypeNamed(node["arg"]["typeName"]["names"].last_name());
    for (Value& element : elements) element = As(node, element, type);
  }
  Value chosen = Unify(node, elements);
  std::vector<Expression> arguments = {
      Whole(step["uidx"], ValueType::kInteger)};
  Datum position = 0;
  for (Value& element : elements) {
    arguments.push_back(Expression::Constant(++position));
    arguments.push_back(std::move(element.expression));
  }
  arguments.push_back(Expression::Constant(kNull));
  chosen.expression = Expression::Of(Op::kSwitch, std::move(arguments));
  return chosen;
}

Value Translator::Choice(Node node, Op op, const std::vector<Node>& choices) {
  std::vector<Value> values;
  values.reserve(choices.size());
  for (const Node choice : choices) values.push_back(Of(choice));
  Value chosen = Unify(node, values);
  const bool is_by_order = op == Op::kLeast || op == Op::kGreatest;
  if (is_by_order && chosen.type == ValueType::kText) {
    return CannotCompute(node, "the order of texts");
  }
  std::vector<Expression> arguments;
  arguments.reserve(values.size());
  for (Value& value : values) arguments.push_back(std::move(value.expression));
  chosen.expression = Expression::Of(op, std::move(arguments),
                                     is_by_order && chosen.is_fraction);
  return chosen;
}

}  // namespace lwsim::internal
