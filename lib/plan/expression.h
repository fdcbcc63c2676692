// Values in SQL. This is a model of locking, so every value is one integer: a
// number is rounded, a time is in microseconds, a truth is 0 or 1, and a text
// is a hash, which keeps equality but not order.

#ifndef LWSIM_PLAN_EXPRESSION_H_
#define LWSIM_PLAN_EXPRESSION_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace lwsim::internal {

using Datum = int64_t;
inline constexpr Datum kNull = std::numeric_limits<Datum>::min();

// Times count from 1970, and a date is its midnight. Every run starts at noon
// on 15 January 2026, so that its results can be repeated.
inline constexpr Datum kMicrosecondsPerDay = 86'400'000'000;
inline constexpr Datum kStartOfRun =
    20'468 * kMicrosecondsPerDay + kMicrosecondsPerDay / 2;

// The functions whose results come from the server, or that change it.
enum class ServerFunction : uint8_t {
  kNextval,  // The arguments are the sequence's index in the catalog.
  kCurrval,
  kTxidCurrent,
  kNow,     // Microseconds since the run started. Translation adds kStartOfRun.
  kRandom,  // Uniform from the first argument to the second, inclusive.
  kBackendPid,
  kSleep,  // For so many microseconds.
  // The argument is the key. The variant has AdvisoryVariant's bits.
  kAdvisoryLock,
  kAdvisoryUnlock,
  kAdvisoryUnlockAll,
  kEmitMessage,  // The arguments are whether it is transactional, and its
                 // bytes.
};

enum AdvisoryVariant : uint8_t {
  kAdvisoryShared = 1,
  kAdvisoryXact = 2,
  kAdvisoryTry = 4,
};

class ServerFunctions {
 public:
  // An argument that a function does not have is 0.
  virtual Datum Call(ServerFunction function, uint8_t variant, Datum first,
                     Datum second) = 0;
  // An error that ends the transaction, such as "division by zero". The
  // expression then gives kNull.
  virtual void Fail(const char* message) = 0;

 protected:
  ~ServerFunctions() = default;
};

// It reads `slots`: a statement's parameters and the rows that it has in hand,
// or else one table's stored columns.
struct Expression {
  // Unless it says otherwise, a null argument gives null.
  enum class Op : uint8_t {
    kConstant,
    kSlot,
    kCall,  // `value` is the ServerFunction, plus 256 times the variant.

    // As SQL's on integers. An overflow or a division by zero fails.
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kModulo,
    kFloorTo,  // The greatest multiple of the second that is not above the
               // first.
    kAbs,
    kBitAnd,
    kBitOr,
    kBitXor,
    kShiftLeft,
    kShiftRight,

    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kNot,

    // These have their own rules for nulls. Up to kIn, they take any number of
    // arguments.
    kAnd,
    kOr,
    kCoalesce,
    kLeast,  // Of fractions, if `value` is 1.
    kGreatest,
    kLast,    // Evaluates each in turn, for its effects.
    kCase,    // Conditions and results by turns, and then the ELSE.
    kSwitch,  // The same after a subject, with values for the conditions.
    kIn,      // Whether the first is among the rest.
    kIsNull,
    kIsDistinct,
    kNullIf,

    // Within an expression, a fraction is the bits of a double. No slot or
    // result is one. `value` is a RealFunction, of one or two fractions.
    kToReal,
    kReal,

    // See text_datum.h.
    kConcatenate,
    kRepeat,
    kLength,
    kDigest,  // Stands for md5 and the like, whose length is `value`.
    kHash,    // Stands for hashtext and the like: 32 bits, with a sign.

    // Of a time: its month, counted from January of year 0; the time at which
    // such a month starts; and a time with so many months added.
    kMonthOf,
    kStartOfMonth,
    kAddMonths,
  };
  enum class RealFunction : uint8_t {
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kModulo,
    kPower,
    kSqrt,
    kExp,
    kLn,
    // These give integers.
    kCompare,  // -1, 0 or 1.
    kRound,
    kFloor,
    kCeiling,
    kTruncate,
  };

  static Expression Constant(Datum datum) { return {Op::kConstant, datum}; }
  static Expression Slot(size_t slot) {
    return {Op::kSlot, static_cast<Datum>(slot)};
  }
  // Computed at once if every argument is a constant, unless that fails.
  static Expression Of(Op operation, std::vector<Expression> operands,
                       Datum detail = 0);
  static Expression Call(ServerFunction function,
                         std::vector<Expression> operands = {},
                         uint8_t variant = 0);

  bool is_constant() const { return op == Op::kConstant; }
  bool always_holds() const {
    return is_constant() && value != 0 && value != kNull;
  }
  // Of a kCall.
  ServerFunction function() const {
    return static_cast<ServerFunction>(value & 0xff);
  }
  // Calls visit(part) for itself and for everything in it.
  template <class Visit>
  void ForEachPart(const Visit& visit) const {
    visit(*this);
    for (const Expression& argument : arguments) argument.ForEachPart(visit);
  }
  bool operator==(const Expression&) const = default;

  Datum Evaluate(const Datum* slots, ServerFunctions& server) const {
    if (op == Op::kConstant) return value;
    return op == Op::kSlot ? slots[value] : Compute(slots, server);
  }
  bool Holds(const Datum* slots, ServerFunctions& server) const {
    const Datum truth = Evaluate(slots, server);
    return truth != 0 && truth != kNull;
  }
  Datum Compute(const Datum* slots, ServerFunctions& server) const;

  Op op = Op::kConstant;
  Datum value = 1;  // So an empty condition holds.
  std::vector<Expression> arguments = {};
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_EXPRESSION_H_
