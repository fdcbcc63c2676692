// Dates, timestamps and intervals. Every time zone is taken for UTC.

#include <utility>

#include "sql/literals.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

Expression WithConstant(Expression::Op op, Expression left, Datum right) {
  return Expression::Of(op, {std::move(left), Expression::Constant(right)});
}

// 1 January 1970 was a Thursday.
constexpr Datum kSinceMonday = 3 * kMicrosecondsPerDay;

}  // namespace

Value Translator::Now() {
  return {WithConstant(Op::kAdd, Expression::Call(ServerFunction::kNow),
                       kStartOfRun),
          ValueType::kTimestamp};
}

Value Translator::SpecialValue(Node node) {
  const std::string_view name = node["op"].text();
  if (name.ends_with("DATE")) return As(node, Now(), ValueType::kDate);
  if (name.find("TIMESTAMP") != name.npos) return Now();
  if (name.find("TIME") != name.npos)
    return As(node, Now(), ValueType::kInterval);
  return CannotCompute(node, LowerCase(name.substr(name.find('_') + 1)));
}

Value Translator::TimeArithmetic(Node node, std::string_view name, Value left,
                                 Value right) {
  using enum ValueType;
  const auto is_point = [](const Value& value) {
    return value.type == kDate || value.type == kTimestamp;
  };
  if ((name == "+" && is_point(right)) ||
      (name == "*" && right.type == kInterval)) {
    std::swap(left, right);
  }
  if (left.type == kInterval && (name == "*" || name == "/")) {
    const Datum length = left.expression.value;
    const bool is_in_months = name == "*" && left.months != 0 &&
                              length == left.months * kMicrosecondsPerMonth;
    const Value scaled =
        Arithmetic(node, name, {left.expression, kInteger}, right);
    return {Rounded(scaled).expression,
            kInterval,
            false,
            {},
            is_in_months && !scaled.is_fraction ? left.months : 0};
  }
  if (name != "+" && name != "-") {
    return CannotCompute(node,
                         "the operator " + std::string(name) + " on a time");
  }
  const Op op = name == "+" ? Op::kAdd : Op::kSubtract;
  if (left.literal)
    left = As(node, left,
              name == "+" || right.type == kInterval ? kTimestamp : right.type);
  if (right.literal) {
    const std::string& text = *right.literal;
    right = As(node, right,
               left.type == kDate && ParseInteger(text) ? kInteger
               : ParseTimestamp(text)                   ? left.type
                                                        : kInterval);
  }
  Expression from = Rounded(left).expression;
  Expression by = Rounded(right).expression;
  if (is_point(right)) {
    const Expression gap = Expression::Of(op, {from, by});
    if (left.type != kDate || right.type != kDate) return {gap, kInterval};
    return {WithConstant(Op::kDivide, gap, kMicrosecondsPerDay), kInteger};
  }
  if (left.type == kDate && right.type != kInterval) {
    return {Expression::Of(op, {from, WithConstant(Op::kMultiply, by,
                                                   kMicrosecondsPerDay)}),
            kDate};
  }
  if (left.type == kInterval || left.type == kInteger) {
    return {Expression::Of(op, {from, by}), kInterval};
  }
  if (right.months == 0) return {Expression::Of(op, {from, by}), kTimestamp};
  // A multiple of months has nothing else in it; a literal may.
  Expression months = WithConstant(Op::kDivide, by, kMicrosecondsPerMonth);
  Datum rest = 0;
  if (by.is_constant() && by.value % kMicrosecondsPerMonth != 0) {
    months = Expression::Constant(right.months);
    rest = by.value - right.months * kMicrosecondsPerMonth;
  }
  from = Expression::Of(
      Op::kAddMonths,
      {from, Expression::Of(op, {Expression::Constant(0), months})});
  return {rest == 0 ? from : WithConstant(op, from, rest), kTimestamp};
}

std::optional<Value> Translator::TimeFunction(Node call,
                                              std::string_view name) {
  using enum ValueType;
  const Node arguments = call["args"];
  if (IsAmong(name,
              "now clock_timestamp statement_timestamp "
              "transaction_timestamp")) {
    return Now();
  }
  if (name == "date_trunc") return TruncateTime(call);
  if (IsAmong(name, "extract date_part")) return ExtractField(call);
  if (name == "make_interval") return MakeInterval(call);
  if (name == "timezone") return As(call, Of(arguments.at(1)), kTimestamp);
  if (name == "to_timestamp" && arguments.size() == 1) {
    const Value microseconds =
        Arithmetic(call, "*", Of(arguments.at(0)),
                   {Expression::Constant(1'000'000), kInteger});
    return Value{Rounded(microseconds).expression, kTimestamp};
  }
  if (name != "make_date") return std::nullopt;
  const auto part = [&](size_t i) { return Whole(arguments.at(i), kInteger); };
  const Expression month =
      Expression::Of(Op::kAdd, {WithConstant(Op::kMultiply, part(0), 12),
                                WithConstant(Op::kSubtract, part(1), 1)});
  return TimeArithmetic(call, "+",
                        {Expression::Of(Op::kStartOfMonth, {month}), kDate},
                        {WithConstant(Op::kSubtract, part(2), 1), kInteger});
}

Value Translator::TruncateTime(Node call) {
  const TimeUnit* const unit = FindTimeUnit(call["args"].at(0).text());
  if (unit == nullptr) return CannotCompute(call, "date_trunc() to that unit");
  const Expression time = Whole(call["args"].at(1), ValueType::kTimestamp);
  if (unit->months != 0) {
    const Expression month = WithConstant(
        Op::kFloorTo, Expression::Of(Op::kMonthOf, {time}), unit->months);
    return {Expression::Of(Op::kStartOfMonth, {month}), ValueType::kTimestamp};
  }
  const Expression floor =
      WithConstant(Op::kFloorTo, WithConstant(Op::kAdd, time, kSinceMonday),
                   unit->microseconds);
  return {WithConstant(Op::kSubtract, floor, kSinceMonday),
          ValueType::kTimestamp};
}

Value Translator::ExtractField(Node call) {
  const std::string field = LowerCase(call["args"].at(0).text());
  const Expression time = Rounded(Of(call["args"].at(1))).expression;
  // The count of `unit`s, modulo `period`, from `first`.
  const auto cycle = [](const Expression& of, Datum unit, Datum period,
                        Datum first = 0) {
    const Expression count = WithConstant(Op::kDivide, of, unit);
    return Value{
        WithConstant(Op::kAdd, WithConstant(Op::kModulo, count, period), first),
        ValueType::kNumeric};
  };
  const Expression month = Expression::Of(Op::kMonthOf, {time});
  if (field == "epoch") {
    return Arithmetic(call, "/", {time, ValueType::kNumeric},
                      RealConstant(1e6));
  }
  if (field == "year") return cycle(month, 12, 100'000);
  if (field == "quarter") return cycle(month, 3, 4, 1);
  if (field == "month") return cycle(month, 1, 12, 1);
  if (field == "day") {
    const Expression start = Expression::Of(Op::kStartOfMonth, {month});
    return cycle(Expression::Of(Op::kSubtract, {time, start}),
                 kMicrosecondsPerDay, 31, 1);
  }
  if (field == "dow") {
    return cycle(
        WithConstant(Op::kAdd, time, kSinceMonday + kMicrosecondsPerDay),
        kMicrosecondsPerDay, 7);
  }
  if (IsAmong(field, "hour minute second")) {
    return cycle(time, FindTimeUnit(field)->microseconds,
                 field == "hour" ? 24 : 60);
  }
  return CannotCompute(call, "that field of a time");
}

Value Translator::MakeInterval(Node call) {
  std::string_view by_position = "years months weeks days hours mins secs";
  Value sum;
  for (const Node argument : call["args"]) {
    const bool is_named = argument.Is("NamedArgExpr");
    const TimeUnit* const unit = FindTimeUnit(is_named ? argument["name"].text()
                                                       : TakeWord(by_position));
    if (unit == nullptr) {
      return Fail(call.Error("make_interval() has no such argument."));
    }
    const Value part =
        TimeArithmetic(call, "*", Of(is_named ? argument["arg"] : argument),
                       {Expression::Constant(unit->microseconds),
                        ValueType::kInterval,
                        false,
                        {},
                        unit->months});
    sum = sum.type == ValueType::kUnknown
              ? part
              : TimeArithmetic(call, "+", sum, part);
  }
  if (sum.type == ValueType::kInterval) return sum;
  return {Expression::Constant(0), ValueType::kInterval};
}

}  // namespace lwsim::internal
