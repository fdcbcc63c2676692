// The scalar functions whose results can be computed.

#include <numbers>
#include <utility>

#include "plan/text_datum.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

constexpr Datum kRandomSteps = Datum{1} << 53;

Expression RandomStep() {
  return Expression::Call(
      ServerFunction::kRandom,
      {Expression::Constant(0), Expression::Constant(kRandomSteps - 1)});
}

}  // namespace

Value Translator::Function(Node call) {
  if (!IsBuiltIn(call)) return Fail(status_);
  if (IsAggregate(call)) return Take(resolver_.Aggregate(call, true));
  const std::string_view name = call["funcname"].last_name();
  for (const auto family :
       {&Translator::ServerCall, &Translator::NumberFunction,
        &Translator::TextFunction, &Translator::TimeFunction}) {
    if (std::optional<Value> value = (this->*family)(call, name)) return *value;
  }
  if (call["args"].size() == 1 &&
      IsAmong(name, "int2 int4 int8 float4 float8 text date bool")) {
    return As(call, Of(call["args"].at(0)), TypeNamed(name));
  }
  return CannotCompute(call, std::string(name) + "()");
}

std::optional<Value> Translator::NumberFunction(Node call,
                                                std::string_view name) {
  using enum ValueType;
  const Node arguments = call["args"];
  const size_t count = arguments.size();
  const auto number = [&](size_t i) {
    Value value = Of(arguments.at(i));
    return value.literal ? As(call, std::move(value), kNumeric) : value;
  };
  const auto binary = [&](std::string_view how) {
    Value first = number(0);
    return Arithmetic(call, how, std::move(first), number(1));
  };
  if (count == 0) {
    if (name == "pi") return RealConstant(std::numbers::pi);
    if (name != "random") return std::nullopt;
    return Arithmetic(call, "*", {RandomStep(), kInteger},
                      RealConstant(1.0 / kRandomSteps));
  }
  if (count == 2) {
    if (name == "mod") return binary("%");
    if (IsAmong(name, "pow power")) return binary("^");
    if (name == "random" || name == "div") {
      std::vector<Expression> both = {Whole(arguments.at(0), kInteger),
                                      Whole(arguments.at(1), kInteger)};
      return Value{name == "div"
                       ? Expression::Of(Op::kDivide, both)
                       : Expression::Call(ServerFunction::kRandom, both),
                   kInteger};
    }
    if (!IsAmong(name, "round trunc")) return std::nullopt;
    const Value scale = Arithmetic(call, "^", RealConstant(10), number(1));
    const Value whole =
        Fraction(name == "round" ? Real::kRound : Real::kTruncate,
                 {Arithmetic(call, "*", number(0), scale).expression});
    return Arithmetic(call, "/", whole, scale);
  }
  static constexpr std::pair<std::string_view, Real> kOfOne[] = {
      {"floor", Real::kFloor},     {"ceil", Real::kCeiling},
      {"ceiling", Real::kCeiling}, {"round", Real::kRound},
      {"trunc", Real::kTruncate},  {"sqrt", Real::kSqrt},
      {"exp", Real::kExp},         {"ln", Real::kLn}};
  if (count != 1) return std::nullopt;
  for (const auto& [known, function] : kOfOne) {
    if (known != name) continue;
    const Value value = number(0);
    if (function > Real::kCompare && !value.is_fraction) {
      return Value{value.expression, kNumeric};
    }
    return Fraction(function, {RealOf(value)});
  }
  if (IsAmong(name, "log log10")) {
    return Arithmetic(call, "/", Fraction(Real::kLn, {RealOf(number(0))}),
                      RealConstant(std::numbers::ln10));
  }
  if (name == "sign") {
    return Fraction(Real::kCompare,
                    {RealOf(number(0)), RealConstant(0).expression});
  }
  if (name != "abs") return std::nullopt;
  const Value value = number(0);
  if (!value.is_fraction) {
    return Value{Expression::Of(Op::kAbs, {value.expression}), value.type};
  }
  const Expression all_but_sign = Expression::Constant(~kNull);
  return Value{Expression::Of(Op::kBitAnd, {value.expression, all_but_sign}),
               kNumeric, /*is_fraction=*/true};
}

std::optional<Value> Translator::TextFunction(Node call,
                                              std::string_view name) {
  using enum ValueType;
  const Node arguments = call["args"];
  const size_t count = arguments.size();
  const auto text = [&](size_t i) { return Whole(arguments.at(i), kText); };
  const auto join = [](Expression left, Expression right) {
    return Expression::Of(Op::kConcatenate,
                          {std::move(left), std::move(right)});
  };
  const auto digest = [](Expression of, Datum length) {
    return Value{Expression::Of(Op::kDigest, {std::move(of)}, length), kText};
  };
  if (IsAmong(name, "gen_random_uuid uuid_generate_v4 uuidv4")) {
    return digest(RandomStep(), 36);
  }
  if (name == "uuidv7") {  // Later ones sort after earlier ones.
    const Expression time = Expression::Of(
        Op::kShiftLeft,
        {Expression::Call(ServerFunction::kNow), Expression::Constant(16)});
    const Expression noise = Expression::Of(
        Op::kBitAnd, {RandomStep(), Expression::Constant(0xffff)});
    return Value{Expression::Of(Op::kBitOr, {time, noise}), kOther};
  }
  if (count == 0) return std::nullopt;
  if (name == "md5") return digest(text(0), 32);
  if (name == "to_hex") return digest(text(0), 8);
  if (name == "to_char" && count == 2) {
    // Different integers give different texts. Different times need not.
    const Value number = Of(arguments.at(0));
    if (number.type != kInteger && number.type != kUnknown) return std::nullopt;
    return digest(join(Rounded(number).expression, text(1)), 8);
  }
  if (name == "format") return Format(call);
  if (IsAmong(name, "hashtext* hashint* hashbpchar uuid_hash")) {
    return Value{Expression::Of(Op::kHash, {text(0)}), kInteger};
  }
  if (IsAmong(name, "length char_length character_length octet_length")) {
    return Value{BytesOf(arguments.at(0)), kInteger};
  }
  if (name == "concat") {
    const Expression empty = Expression::Constant(TextDatum(""));
    Expression joined = empty;
    for (size_t i = 0; i < count; ++i) {
      joined = join(joined, Expression::Of(Op::kCoalesce, {text(i), empty}));
    }
    return Value{joined, kText};
  }
  if (name == "repeat" && count == 2) {
    return Value{Expression::Of(Op::kRepeat,
                                {text(0), Whole(arguments.at(1), kInteger)}),
                 kText};
  }
  if (IsAmong(name, "lpad rpad") && count >= 2) {
    const Expression body = text(0);
    const Expression lack =
        Expression::Of(Op::kSubtract, {Whole(arguments.at(1), kInteger),
                                       Expression::Of(Op::kLength, {body})});
    const Expression padding = Expression::Of(
        Op::kRepeat,
        {count > 2 ? text(2) : Expression::Constant(TextDatum(" ")), lack});
    return Value{name == "lpad" ? join(padding, body) : join(body, padding),
                 kText};
  }
  if (!IsAmong(name, "lower upper left right substr substring")) {
    return std::nullopt;
  }
  // A part of a digest is as arbitrary as the whole.
  const Value whole = As(call, Of(arguments.at(0)), kText);
  if (whole.expression.op == Op::kDigest) return whole;
  if (name != "lower" || !whole.literal) return std::nullopt;
  return As(call, Quotation(call, LowerCase(*whole.literal)), kText);
}

Value Translator::Format(Node call) {
  const Value pattern = Of(call["args"].at(0));
  if (!pattern.literal) {
    return CannotCompute(call, "format() of such a pattern");
  }
  std::string_view rest = *pattern.literal;
  Expression joined = Expression::Constant(TextDatum(""));
  for (size_t next = 1;; ++next) {
    const size_t mark = rest.find('%');
    joined = Expression::Of(
        Op::kConcatenate,
        {joined, Expression::Constant(TextDatum(rest.substr(0, mark)))});
    if (mark == rest.npos) return {joined, ValueType::kText};
    if (rest.substr(mark, 2) != "%s" || next >= call["args"].size()) {
      return CannotCompute(call, "format() with anything but %s");
    }
    joined = Expression::Of(
        Op::kConcatenate,
        {joined, Whole(call["args"].at(next), ValueType::kText)});
    rest.remove_prefix(mark + 2);
  }
}

}  // namespace lwsim::internal
