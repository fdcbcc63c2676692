#include "plan/expression.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <utility>

#include "lwsim/internal/random.h"
#include "plan/text_datum.h"

namespace lwsim::internal {
namespace {

using Op = Expression::Op;

Datum FailWith(ServerFunctions& server, const char* message) {
  server.Fail(message);
  return kNull;
}

Datum OutOfRange(ServerFunctions& server) {
  return FailWith(server, "value out of range");
}

Datum FloorTo(Datum number, Datum unit) {
  const Datum rest = number % unit;
  return number - rest - (rest < 0 ? unit : 0);
}

// Adding zero turns -0, whose bits are kNull's, into 0.
Datum BitsOfReal(double real) { return std::bit_cast<Datum>(real + 0.0); }

Datum ApplyReal(Expression::RealFunction function, double a, double b,
                ServerFunctions& server) {
  using Function = Expression::RealFunction;
  const auto real = [&](double result) {
    return std::isfinite(result) ? BitsOfReal(result) : OutOfRange(server);
  };
  const auto whole = [&](double result) {
    return std::abs(result) < 0x1p63 ? static_cast<Datum>(result)
                                     : OutOfRange(server);
  };
  switch (function) {
    case Function::kAdd:
      return real(a + b);
    case Function::kSubtract:
      return real(a - b);
    case Function::kMultiply:
      return real(a * b);
    case Function::kDivide:
    case Function::kModulo:
      if (b == 0) return FailWith(server, "division by zero");
      return real(function == Function::kDivide ? a / b : std::fmod(a, b));
    case Function::kPower:
      return real(std::pow(a, b));
    case Function::kSqrt:
      return real(std::sqrt(a));
    case Function::kExp:
      return real(std::exp(a));
    case Function::kLn:
      return real(std::log(a));
    case Function::kCompare:
      return a < b ? -1 : Datum{a > b};
    case Function::kRound:
      return whole(std::round(a));
    case Function::kFloor:
      return whole(std::floor(a));
    case Function::kCeiling:
      return whole(std::ceil(a));
    case Function::kTruncate:
      return whole(std::trunc(a));
  }
  return kNull;
}

// std::chrono's calendar ends with the year 32767.
constexpr Datum kLastMonth = Datum{30'000} * 12;

Datum MonthOfTime(Datum time, ServerFunctions& server) {
  const Datum days =
      time / kMicrosecondsPerDay - (time % kMicrosecondsPerDay < 0);
  if (days < -700'000 || days > 10'000'000) return OutOfRange(server);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days))};
  return Datum{static_cast<int>(date.year())} * 12 +
         static_cast<unsigned>(date.month()) - 1;
}

Datum StartOfMonth(Datum month, ServerFunctions& server) {
  if (month < 0 || month > kLastMonth) return OutOfRange(server);
  const std::chrono::sys_days day =
      std::chrono::year(static_cast<int>(month / 12)) /
      static_cast<int>(month % 12 + 1) / 1;
  return day.time_since_epoch().count() * kMicrosecondsPerDay;
}

// A day that the new month lacks becomes its last.
Datum AddMonths(Datum time, Datum months, ServerFunctions& server) {
  const Datum month = MonthOfTime(time, server);
  if (month == kNull) return kNull;
  if (std::abs(months) > kLastMonth) return OutOfRange(server);
  const Datum start = StartOfMonth(month + months, server);
  if (start == kNull) return kNull;
  const Datum end = StartOfMonth(month + months + 1, server);
  if (end == kNull) return kNull;
  Datum moved = start + (time - StartOfMonth(month, server));
  while (moved >= end) moved -= kMicrosecondsPerDay;
  return moved;
}

// For the operators that give null for null. `b` is 0 if there is one argument.
Datum ApplyStrict(const Expression& expression, Datum a, Datum b,
                  ServerFunctions& server) {
  Datum result = 0;
  const auto checked = [&](bool has_overflowed) {
    return has_overflowed || result == kNull ? OutOfRange(server) : result;
  };
  switch (expression.op) {
    case Op::kAdd:
      return checked(__builtin_add_overflow(a, b, &result));
    case Op::kSubtract:
      return checked(__builtin_sub_overflow(a, b, &result));
    case Op::kMultiply:
      return checked(__builtin_mul_overflow(a, b, &result));
    case Op::kDivide:
      return b == 0 ? FailWith(server, "division by zero") : a / b;
    case Op::kModulo:
      return b == 0 ? FailWith(server, "division by zero") : a % b;
    case Op::kFloorTo:
      return b <= 0 || a <= kNull + b ? OutOfRange(server) : FloorTo(a, b);
    case Op::kAbs:
      return std::abs(a);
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
    case Op::kNot:
      return a == 0;
    case Op::kToReal:
      return BitsOfReal(static_cast<double>(a));
    case Op::kReal:
      return ApplyReal(static_cast<Expression::RealFunction>(expression.value),
                       std::bit_cast<double>(a), std::bit_cast<double>(b),
                       server);
    case Op::kConcatenate:
      return ConcatenateTexts(a, b);
    case Op::kRepeat:
      return RepeatText(a, b);
    case Op::kLength:
      return LengthOfText(a);
    case Op::kDigest:
      return DigestOfText(a, expression.value);
    case Op::kHash:
      return static_cast<int32_t>(Mix(static_cast<uint64_t>(a) + 1));
    case Op::kMonthOf:
      return MonthOfTime(a, server);
    case Op::kStartOfMonth:
      return StartOfMonth(a, server);
    case Op::kAddMonths:
      return AddMonths(a, b, server);
    default:
      return server.Call(expression.function(),
                         static_cast<uint8_t>(expression.value >> 8), a, b);
  }
}

// Notes that a constant cannot be folded, so that it fails when it is reached.
class FoldingServer final : public ServerFunctions {
 public:
  Datum Call(ServerFunction, uint8_t, Datum, Datum) override { return kNull; }
  void Fail(const char*) override { has_failed = true; }

  bool has_failed = false;
};

}  // namespace

Expression Expression::Of(Op operation, std::vector<Expression> operands,
                          Datum detail) {
  Expression made{operation, detail, std::move(operands)};
  if (operation == Op::kCall ||
      !std::all_of(made.arguments.begin(), made.arguments.end(),
                   [](const Expression& one) { return one.is_constant(); })) {
    return made;
  }
  FoldingServer server;
  const Datum folded = made.Compute(nullptr, server);
  if (server.has_failed) return made;
  return Constant(folded);
}

Expression Expression::Call(ServerFunction function,
                            std::vector<Expression> operands, uint8_t variant) {
  return {Op::kCall, static_cast<Datum>(function) + Datum{variant} * 256,
          std::move(operands)};
}

Datum Expression::Compute(const Datum* slots, ServerFunctions& server) const {
  const auto argument = [&](size_t i) {
    return arguments[i].Evaluate(slots, server);
  };
  const size_t count = arguments.size();
  Datum result = kNull;
  switch (op) {
    case Op::kConstant:
    case Op::kSlot:
      return Evaluate(slots, server);
    case Op::kAnd:
    case Op::kOr: {
      const bool decisive = op == Op::kOr;
      result = !decisive;
      for (size_t i = 0; i < count; ++i) {
        const Datum truth = argument(i);
        if (truth == kNull) {
          result = kNull;
        } else if ((truth != 0) == decisive) {
          return decisive;
        }
      }
      return result;
    }
    case Op::kCoalesce:
      for (size_t i = 0; i < count && result == kNull; ++i) {
        result = argument(i);
      }
      return result;
    case Op::kLeast:
    case Op::kGreatest:
      for (size_t i = 0; i < count; ++i) {
        const Datum one = argument(i);
        if (one == kNull) continue;
        const bool is_less = value == 1 ? std::bit_cast<double>(one) <
                                              std::bit_cast<double>(result)
                                        : one < result;
        if (result == kNull || is_less == (op == Op::kLeast)) result = one;
      }
      return result;
    case Op::kLast:
      for (size_t i = 0; i < count; ++i) result = argument(i);
      return result;
    case Op::kCase:
      for (size_t i = 0; i + 1 < count; i += 2) {
        if (arguments[i].Holds(slots, server)) return argument(i + 1);
      }
      return argument(count - 1);
    case Op::kSwitch: {
      const Datum subject = argument(0);
      for (size_t i = 1; i + 1 < count && subject != kNull; i += 2) {
        if (argument(i) == subject) return argument(i + 1);
      }
      return argument(count - 1);
    }
    case Op::kIn: {
      const Datum sought = argument(0);
      if (sought == kNull) return kNull;
      result = 0;
      for (size_t i = 1; i < count; ++i) {
        const Datum one = argument(i);
        if (one == sought) return 1;
        if (one == kNull) result = kNull;
      }
      return result;
    }
    case Op::kIsNull:
      return argument(0) == kNull;
    default:
      break;
  }
  const Datum first = count > 0 ? argument(0) : 0;
  const Datum second = count > 1 ? argument(1) : 0;
  if (op == Op::kIsDistinct) return first != second;
  if (op == Op::kNullIf) return first == second ? kNull : first;
  if (first == kNull || second == kNull) return kNull;
  return ApplyStrict(*this, first, second, server);
}

}  // namespace lwsim::internal
