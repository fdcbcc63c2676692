#include "plan/script_expression.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/script_functions.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kLeastInteger = std::numeric_limits<int64_t>::min();

bool IsNullValue(const ScriptValue& value) { return value.index() == 0; }

}  // namespace

bool IsTrue(const ScriptValue& value) {
  if (const bool* truth = std::get_if<bool>(&value)) return *truth;
  if (const double* real = std::get_if<double>(&value)) return *real != 0;
  const int64_t* integer = std::get_if<int64_t>(&value);
  return integer != nullptr && *integer != 0;
}

Datum DatumOfVariable(const ScriptValue& value) {
  if (const int64_t* integer = std::get_if<int64_t>(&value)) return *integer;
  if (const bool* truth = std::get_if<bool>(&value)) return *truth;
  const double* real = std::get_if<double>(&value);
  return real != nullptr && std::abs(*real) < 0x1p63
             ? static_cast<Datum>(std::round(*real))
             : kNull;
}

[[gnu::noinline]] ScriptValue ScriptEvaluator::Fail(const char* message) {
  if (error_ == nullptr) error_ = message;
  return {};
}

int64_t ScriptEvaluator::ToInteger(const ScriptValue& value) {
  if (const int64_t* integer = std::get_if<int64_t>(&value)) return *integer;
  if (const double* real = std::get_if<double>(&value)) {
    const double rounded = std::nearbyint(*real);
    if (rounded >= -0x1p63 && rounded < 0x1p63) {
      return static_cast<int64_t>(rounded);
    }
    Fail("double to int overflow");
  } else {
    Fail(IsNullValue(value) ? "cannot coerce null to int"
                            : "cannot coerce boolean to int");
  }
  return 0;
}

double ScriptEvaluator::ToDouble(const ScriptValue& value) {
  if (const double* real = std::get_if<double>(&value)) return *real;
  if (const int64_t* integer = std::get_if<int64_t>(&value)) {
    return static_cast<double>(*integer);
  }
  Fail("cannot coerce boolean to double");
  return 0;
}

bool ScriptEvaluator::ToBool(const ScriptValue& value) {
  if (const bool* truth = std::get_if<bool>(&value)) return *truth;
  Fail("cannot coerce a number to boolean");
  return false;
}

ScriptValue ScriptEvaluator::Evaluate(const ScriptExpression& expression) {
  const Op op = expression.op;
  if (op == Op::kConstant) return expression.constant;
  if (op == Op::kVariable) {
    const ScriptValue& value = variables_[expression.variable];
    if (!IsUnset(value)) return value;
    if (error_ == nullptr) unset_variable_ = expression.variable;
    return Fail("undefined variable");
  }
  if (op <= Op::kIs) return EvaluateLazily(expression);
  if (op == Op::kRandom) {  // Nearly every script's case, and so kept short.
    const auto* least = std::get_if<int64_t>(&expression.arguments[0].constant);
    const auto* most = std::get_if<int64_t>(&expression.arguments[1].constant);
    if (least != nullptr && most != nullptr) return Draw(op, *least, *most, {});
  }

  ScriptValue values[3] = {int64_t{0}, int64_t{0}, int64_t{0}};
  bool has_null = false;
  bool has_double = false;
  for (size_t i = 0; i < expression.arguments.size(); ++i) {
    const ScriptExpression& argument = expression.arguments[i];
    values[i] =
        argument.op == Op::kConstant ? argument.constant : Evaluate(argument);
    has_null |= IsNullValue(values[i]);
    has_double |= std::holds_alternative<double>(values[i]);
  }
  if (op == Op::kDebug) return values[0];
  if (has_null) return {};
  if (op == Op::kNot) return !ToBool(values[0]);
  if (op < Op::kInt && (has_double || op >= Op::kDouble)) {
    const double first = ToDouble(values[0]);
    return OfDoubles(op, first, ToDouble(values[1]));
  }
  const int64_t first = ToInteger(values[0]);
  return OfIntegers(op, first, ToInteger(values[1]), values[2]);
}

ScriptValue ScriptEvaluator::EvaluateLazily(
    const ScriptExpression& expression) {
  const std::vector<ScriptExpression>& arguments = expression.arguments;
  const ScriptValue first = Evaluate(arguments[0]);
  if (expression.op == Op::kCase) {
    return Evaluate(arguments[IsTrue(first) ? 1 : 2]);
  }
  if (expression.op == Op::kIs) return first == Evaluate(arguments[1]);
  // Unlike SQL's, pgbench's NULL AND FALSE is null.
  if (IsNullValue(first)) return {};
  if (ToBool(first) == (expression.op == Op::kOr)) return first;
  const ScriptValue second = Evaluate(arguments[1]);
  if (IsNullValue(second)) return {};
  return ToBool(second);
}

ScriptValue ScriptEvaluator::OfIntegers(Op op, int64_t a, int64_t b,
                                        const ScriptValue& third) {
  int64_t result = 0;
  const auto checked = [&](bool has_overflowed) {
    return has_overflowed ? Fail("bigint out of range") : ScriptValue(result);
  };
  switch (op) {
    case Op::kAdd:
      return checked(__builtin_add_overflow(a, b, &result));
    case Op::kSubtract:
      return checked(__builtin_sub_overflow(a, b, &result));
    case Op::kMultiply:
      return checked(__builtin_mul_overflow(a, b, &result));
    case Op::kDivide:
      if (b == 0) return Fail("division by zero");
      if (a == kLeastInteger && b == -1) return checked(true);
      return a / b;
    case Op::kModulo:
      if (b == 0) return Fail("division by zero");
      return b == -1 ? 0 : a % b;
    case Op::kEqual:
      return a == b;
    case Op::kNotEqual:
      return a != b;
    case Op::kLess:
      return a < b;
    case Op::kLessOrEqual:
      return a <= b;
    case Op::kGreater:
      return a > b;
    case Op::kGreaterOrEqual:
      return a >= b;
    case Op::kLeast:
      return std::min(a, b);
    case Op::kGreatest:
      return std::max(a, b);
    case Op::kAbs:
      return a == kLeastInteger ? checked(true) : ScriptValue(std::abs(a));
    case Op::kInt:
      return a;
    case Op::kBitAnd:
      return a & b;
    case Op::kBitOr:
      return a | b;
    case Op::kBitXor:
      return a ^ b;
    case Op::kShiftLeft:
      return a << (b & 63);
    case Op::kShiftRight:
      return a >> (b & 63);
    case Op::kHashMurmur2:
      return HashMurmur2(a, b);
    case Op::kHashFnv1a:
      return HashFnv1a(a, b);
    case Op::kPermute:
      if (b <= 0)
        return Fail("permute size parameter must be greater than zero");
      return Permute(a, b, ToInteger(third));
    default:
      return Draw(op, a, b, third);
  }
}

ScriptValue ScriptEvaluator::OfDoubles(Op op, double a, double b) {
  switch (op) {
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return a * b;
    case Op::kDivide:
      return a / b;
    case Op::kEqual:
      return a == b;
    case Op::kNotEqual:
      return a != b;
    case Op::kLess:
      return a < b;
    case Op::kLessOrEqual:
      return a <= b;
    case Op::kGreater:
      return a > b;
    case Op::kGreaterOrEqual:
      return a >= b;
    case Op::kLeast:
      return std::min(a, b);
    case Op::kGreatest:
      return std::max(a, b);
    case Op::kAbs:
      return std::abs(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kLn:
      return std::log(a);
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kPow:
      return std::pow(a, b);
    case Op::kBitsOfDouble:
      return std::bit_cast<int64_t>(a + 0.0);  // The bits of -0 are kNull.
    default:
      return a;
  }
}

ScriptValue ScriptEvaluator::Draw(Op op, int64_t least, int64_t most,
                                  const ScriptValue& third) {
  if (least > most) return Fail("empty range given to random");
  int64_t count = 0;
  if (__builtin_sub_overflow(most, least, &count) ||
      __builtin_add_overflow(count, 1, &count)) {
    return Fail("random range is too large");
  }
  if (op == Op::kRandom) {
    return least +
           static_cast<int64_t>(random_.Next() % static_cast<uint64_t>(count));
  }
  // Each test is written so that a NaN fails it.
  const double parameter = ToDouble(third);
  if (op == Op::kRandomExponential) {
    if (parameter > 0) {
      return least + DrawExponential(random_, count, parameter);
    }
    return Fail("exponential parameter must be greater than zero");
  }
  if (op == Op::kRandomGaussian) {
    if (parameter >= 2) return least + DrawGaussian(random_, count, parameter);
    return Fail("gaussian parameter must be at least 2");
  }
  if (parameter >= 1.001 && parameter <= 1000) {
    return least + DrawZipfian(random_, count, parameter);
  }
  return Fail("zipfian parameter must be in range [1.001, 1000]");
}

}  // namespace lwsim::internal
