// The expressions of pgbench's \set, \if and \sleep.

#ifndef LWSIM_PLAN_SCRIPT_EXPRESSION_H_
#define LWSIM_PLAN_SCRIPT_EXPRESSION_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "lwsim/internal/random.h"
#include "plan/script.h"

namespace lwsim::internal {

struct ScriptExpression {
  enum class Op : uint8_t {
    kConstant,
    kVariable,
    // These four may pass over an argument, or take a null.
    kAnd,
    kOr,
    kCase,  // A condition and the two results.
    kIs,

    kNot,
    kDebug,  // It prints nothing.
    // Of integers or doubles.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kLeast,  // Of two.
    kGreatest,
    kAbs,
    // Of doubles.
    kDouble,
    kExp,
    kLn,
    kSqrt,
    kPow,
    kBitsOfDouble,  // To pass a fraction to a statement.
    // Of integers.
    kInt,
    kModulo,
    kBitAnd,
    kBitOr,
    kBitXor,
    kShiftLeft,
    kShiftRight,
    kHashMurmur2,
    kHashFnv1a,
    kPermute,
    kRandom,
    kRandomExponential,
    kRandomGaussian,
    kRandomZipfian,
  };

  Op op = Op::kConstant;
  ScriptValue constant = {};
  size_t variable = 0;
  std::vector<ScriptExpression> arguments = {};
};

// A variable that nothing has set: a NaN that no arithmetic gives.
inline constexpr uint64_t kUnsetBits = 0x7ff8'0000'0000'5e70;
inline constexpr ScriptValue kUnsetVariable = std::bit_cast<double>(kUnsetBits);

inline bool IsUnset(const ScriptValue& value) {
  const double* real = std::get_if<double>(&value);
  return real != nullptr && std::bit_cast<uint64_t>(*real) == kUnsetBits;
}

// As \if takes it: null and zero are false.
bool IsTrue(const ScriptValue& value);

// As a statement's parameter. A double is rounded.
Datum DatumOfVariable(const ScriptValue& value);

// After an error, what it returns means nothing.
class ScriptEvaluator {
 public:
  ScriptEvaluator(std::span<const ScriptValue> variables, Random& random)
      : variables_(variables), random_(random) {}

  ScriptValue Evaluate(const ScriptExpression& expression);
  int64_t ToInteger(const ScriptValue& value);

  // The first, or null.
  const char* error() const { return error_; }
  // The variable, if that error was the use of one that is not set.
  std::optional<size_t> unset_variable() const { return unset_variable_; }

 private:
  using Op = ScriptExpression::Op;

  ScriptValue Fail(const char* message);
  double ToDouble(const ScriptValue& value);
  bool ToBool(const ScriptValue& value);
  ScriptValue EvaluateLazily(const ScriptExpression& expression);
  ScriptValue OfIntegers(Op op, int64_t a, int64_t b, const ScriptValue& third);
  ScriptValue OfDoubles(Op op, double a, double b);
  ScriptValue Draw(Op op, int64_t least, int64_t most,
                   const ScriptValue& third);

  std::span<const ScriptValue> variables_;
  Random& random_;
  const char* error_ = nullptr;
  std::optional<size_t> unset_variable_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_SCRIPT_EXPRESSION_H_
