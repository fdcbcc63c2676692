// Types, and the conversions between them.

#include <cmath>
#include <utility>

#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/literals.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

const char* NameOfType(ValueType type) {
  constexpr const char* kNames[] = {"a value",     "a boolean",   "an integer",
                                    "a number",    "a text",      "a date",
                                    "a timestamp", "an interval", "a value"};
  return kNames[static_cast<size_t>(type)];
}

bool IsTextual(ValueType type) {
  return type == ValueType::kText || type == ValueType::kOther;
}

// The unit in INTERVAL '3' DAY, from the parser's mask of fields.
std::string_view ImpliedUnit(Node type_name) {
  switch (type_name["typmods"].at(0).integer()) {
    case 1 << 1:
      return "month";
    case 1 << 2:
      return "year";
    case 1 << 3:
      return "day";
    case 1 << 10:
      return "hour";
    case 1 << 11:
      return "minute";
    default:
      return "second";
  }
}

}  // namespace

ValueType TypeNamed(std::string_view name) {
  if (IsAmong(name,
              "int2 int4 int8 oid xid xid8 serial* bigserial smallserial"))
    return ValueType::kInteger;
  if (IsAmong(name, "numeric float4 float8 money")) return ValueType::kNumeric;
  if (name == "bool") return ValueType::kBool;
  if (name == "date") return ValueType::kDate;
  if (IsAmong(name, "timestamp timestamptz")) return ValueType::kTimestamp;
  if (IsAmong(name, "interval time timetz")) return ValueType::kInterval;
  return IsAmong(name, "text varchar bpchar name") ? ValueType::kText
                                                   : ValueType::kOther;
}

ValueType TypeOf(const ColumnType& type) {
  constexpr ValueType kByKind[] = {ValueType::kInteger,   ValueType::kNumeric,
                                   ValueType::kBool,      ValueType::kDate,
                                   ValueType::kTimestamp, ValueType::kInterval,
                                   ValueType::kText};
  return kByKind[static_cast<size_t>(type.kind)];
}

std::optional<Datum> DatumOfLiteral(std::string_view text, ValueType type) {
  switch (type) {
    case ValueType::kBool:
      return ParseBoolean(text);
    case ValueType::kInteger:
      return ParseInteger(text);
    case ValueType::kNumeric: {
      if (const std::optional<Datum> whole = ParseInteger(text)) return whole;
      const std::optional<double> real = ParseReal(text);
      if (!real || std::abs(*real) >= 0x1p63) return std::nullopt;
      return std::llround(*real);
    }
    case ValueType::kDate: {
      const std::optional<Datum> time = ParseTimestamp(text);
      if (!time) return std::nullopt;
      return Expression::Of(Expression::Op::kFloorTo,
                            {Expression::Constant(*time),
                             Expression::Constant(kMicrosecondsPerDay)})
          .value;
    }
    case ValueType::kTimestamp:
      return ParseTimestamp(text);
    case ValueType::kInterval: {
      const std::optional<Interval> interval = ParseInterval(text);
      if (!interval) return std::nullopt;
      return interval->microseconds;
    }
    default:
      return TextDatum(text);
  }
}

Value Translator::Cast(Node node) {
  const Node type_name = node["typeName"];
  if (type_name["arrayBounds"]) return CannotCompute(node, "an array");
  Value value = Of(node["arg"]);
  const std::string_view name = type_name["names"].last_name();
  if (name == "interval" && type_name["typmods"]) {
    const std::string_view unit = ImpliedUnit(type_name);
    if (value.literal && ParseReal(*value.literal)) {
      *value.literal += unit;
    } else if (value.expression.op == Op::kSlot &&
               value.type == ValueType::kUnknown) {
      return TimeArithmetic(
          node, "*", value,
          {Expression::Constant(FindTimeUnit(unit)->microseconds),
           ValueType::kInterval});
    }
  }
  return As(node, std::move(value), TypeNamed(name));
}

Value Translator::As(Node node, Value value, ValueType type) {
  using enum ValueType;
  if (type == kUnknown || type == value.type) return value;
  if (value.type == kInteger && type == kText &&
      value.expression.is_constant() && value.expression.value != kNull) {
    value.literal = std::to_string(value.expression.value);
  }
  if (value.literal) return LiteralAs(node, std::move(value), type);
  if (type == kNumeric && !IsTextual(value.type)) {
    value.type = type;
    return value;
  }
  if (value.is_fraction && value.type == kNumeric && IsTextual(type)) {
    constexpr Datum kDigits = 18;
    return {Expression::Of(Op::kDigest, {value.expression}, kDigits), type};
  }
  value = Rounded(std::move(value));
  const Expression day = Expression::Constant(kMicrosecondsPerDay);
  if (value.type == kTimestamp && type == kDate) {
    return {Expression::Of(Op::kFloorTo, {value.expression, day}), type};
  }
  if (value.type == kTimestamp && type == kInterval) {
    return {Expression::Of(Op::kModulo, {value.expression, day}), type};
  }
  if (value.type == kInteger && type == kBool) {
    return {Expression::Of(Op::kNotEqual,
                           {value.expression, Expression::Constant(0)}),
            type};
  }
  if (IsTextual(value.type) || value.expression.op == Op::kConcatenate) {
    return TextAs(node, value, type);
  }
  return {std::move(value.expression), type};
}

Value Translator::LiteralAs(Node node, Value value, ValueType type) {
  using enum ValueType;
  const std::string text = *value.literal;
  if (IsTextual(type)) {
    value.type = type;
    if (value.is_fraction)
      value.expression = Expression::Constant(TextDatum(text));
    value.is_fraction = false;
    return value;
  }
  if ((type == kTimestamp || type == kDate) &&
      IsAmong(LowerCase(text), "now today")) {
    return As(node, SameName(text, "now") ? Now() : As(node, Now(), kDate),
              type);
  }
  if (type == kNumeric && !ParseInteger(text) && ParseReal(text)) {
    return RealConstant(*ParseReal(text));
  }
  const std::optional<Datum> datum = DatumOfLiteral(text, type);
  if (!datum) {
    const bool is_time = type == kTimestamp || type == kDate;
    return Fail(node.Error(
        Quoted(text) + " is not " + NameOfType(type) +
        (is_time ? " of the form 2026-01-31 or 2026-01-31 23:59:59." : ".")));
  }
  // A parameter stays one, so that a generic plan cannot see its value.
  if (type == kInteger && *datum == TextDatum(text)) {
    return {std::move(value.expression), type};
  }
  Value converted{Expression::Constant(*datum), type};
  if (type == kInterval) converted.months = ParseInterval(text)->months;
  return converted;
}

// A hash cannot be read back, but (n || ' days')::interval needs only n.
Value Translator::TextAs(Node node, const Value& value, ValueType type) {
  const Expression& text = value.expression;
  if (IsTextual(type) || type == ValueType::kInteger ||
      type == ValueType::kNumeric) {
    return {text, type};
  }
  if (type == ValueType::kInterval && text.op == Op::kConcatenate) {
    for (const TimeUnit& unit : TimeUnits()) {
      for (std::string_view names = unit.names; !names.empty();) {
        const std::string name(TakeWord(names));
        if (text.arguments[1] == Expression::Constant(TextDatum(name)) ||
            text.arguments[1] == Expression::Constant(TextDatum(" " + name))) {
          return TimeArithmetic(node, "*",
                                {text.arguments[0], ValueType::kInteger},
                                {Expression::Constant(unit.microseconds),
                                 type,
                                 false,
                                 {},
                                 unit.months});
        }
      }
    }
  }
  return CannotCompute(
      node, std::string("a text that is read as ") + NameOfType(type));
}

}  // namespace lwsim::internal
