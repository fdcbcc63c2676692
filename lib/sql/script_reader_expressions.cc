// The grammar of pgbench's expressions, by precedence climbing.

#include <algorithm>
#include <charconv>
#include <numbers>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "sql/script_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

using ScriptOp = ScriptExpression::Op;

// From the loosest.
enum Precedence : int {
  kOfOr,
  kOfAnd,
  kOfNot,
  kOfIs,
  kOfComparison,
  kOfBits,
  kOfSum,
  kOfProduct,
  kOfSign
};

struct InfixOperator {
  std::string_view token;
  ScriptOp op;
  int precedence;
};

constexpr InfixOperator kInfixOperators[] = {
    {"or", ScriptOp::kOr, kOfOr},
    {"and", ScriptOp::kAnd, kOfAnd},
    {"is", ScriptOp::kIs, kOfIs},
    {"isnull", ScriptOp::kIs, kOfIs},
    {"notnull", ScriptOp::kIs, kOfIs},
    {"=", ScriptOp::kEqual, kOfComparison},
    {"<>", ScriptOp::kNotEqual, kOfComparison},
    {"!=", ScriptOp::kNotEqual, kOfComparison},
    {"<", ScriptOp::kLess, kOfComparison},
    {"<=", ScriptOp::kLessOrEqual, kOfComparison},
    {">", ScriptOp::kGreater, kOfComparison},
    {">=", ScriptOp::kGreaterOrEqual, kOfComparison},
    {"|", ScriptOp::kBitOr, kOfBits},
    {"#", ScriptOp::kBitXor, kOfBits},
    {"&", ScriptOp::kBitAnd, kOfBits},
    {"<<", ScriptOp::kShiftLeft, kOfBits},
    {">>", ScriptOp::kShiftRight, kOfBits},
    {"+", ScriptOp::kAdd, kOfSum},
    {"-", ScriptOp::kSubtract, kOfSum},
    {"*", ScriptOp::kMultiply, kOfProduct},
    {"/", ScriptOp::kDivide, kOfProduct},
    {"%", ScriptOp::kModulo, kOfProduct},
};

struct ScriptFunction {
  std::string_view name;
  ScriptOp op;
  size_t arguments;  // 0 for any number.
  bool has_default_seed = false;
};

constexpr ScriptFunction kScriptFunctions[] = {
    {"abs", ScriptOp::kAbs, 1},
    {"debug", ScriptOp::kDebug, 1},
    {"double", ScriptOp::kDouble, 1},
    {"exp", ScriptOp::kExp, 1},
    {"greatest", ScriptOp::kGreatest, 0},
    {"hash", ScriptOp::kHashMurmur2, 2, true},
    {"hash_fnv1a", ScriptOp::kHashFnv1a, 2, true},
    {"hash_murmur2", ScriptOp::kHashMurmur2, 2, true},
    {"int", ScriptOp::kInt, 1},
    {"least", ScriptOp::kLeast, 0},
    {"ln", ScriptOp::kLn, 1},
    {"mod", ScriptOp::kModulo, 2},
    {"permute", ScriptOp::kPermute, 3, true},
    {"pow", ScriptOp::kPow, 2},
    {"power", ScriptOp::kPow, 2},
    {"random", ScriptOp::kRandom, 2},
    {"random_exponential", ScriptOp::kRandomExponential, 3},
    {"random_gaussian", ScriptOp::kRandomGaussian, 3},
    {"random_zipfian", ScriptOp::kRandomZipfian, 3},
    {"sqrt", ScriptOp::kSqrt, 1},
};

struct ParsedTerm {
  ScriptExpression expression;
  size_t depth = 0;
};

ParsedTerm ConstantTerm(ScriptValue value) {
  return {{ScriptOp::kConstant, value}};
}

// After an error it has no more tokens, so that every loop ends.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, VariableNames& variables)
      : rest_(text), variables_(variables) {
    Advance();
  }

  absl::StatusOr<ScriptExpression> ParseAll() {
    ParsedTerm whole = Parse(kOfOr);
    if (!token_.empty()) Unexpected();
    if (!error_.empty()) return absl::InvalidArgumentError(error_);
    return std::move(whole.expression);
  }

 private:
  ParsedTerm Fail(const std::string& message) {
    if (error_.empty()) error_ = message;
    rest_ = token_ = {};
    return {};
  }
  ParsedTerm Unexpected() {
    if (token_.empty()) return Fail("the expression ends too soon.");
    if (token_ == "'") {
      return Fail("pgbench's expressions have no texts; give one with -D.");
    }
    return Fail("syntax error at " + Quoted(Printable(token_, 40)) + ".");
  }
  ParsedTerm TooDeep() {
    return Fail(absl::StrCat("an expression may be nested ", kMostScriptDepth,
                             " deep."));
  }

  void Advance() {
    rest_ = Trimmed(rest_);
    size_t length = LengthOfName(rest_);
    double number = 0;
    if (rest_.starts_with(':')) {
      length = 1 + LengthOfName(rest_.substr(1));
    } else if (IsAmong(rest_.substr(0, 2), "<> != <= >= << >>")) {
      length = 2;
    } else if (length == 0 && !rest_.empty() && rest_[0] != '-') {
      const char* const end = rest_.data() + rest_.size();
      length = static_cast<size_t>(
          std::from_chars(rest_.data(), end, number).ptr - rest_.data());
    }
    token_ = rest_.substr(0, std::max<size_t>(length, 1));
    rest_.remove_prefix(token_.size());
  }
  bool Accept(std::string_view token) {
    if (!SameName(token_, token)) return false;
    Advance();
    return true;
  }
  void Expect(std::string_view token) {
    if (!Accept(token)) Unexpected();
  }

  ParsedTerm Make(ScriptOp op, std::vector<ParsedTerm> arguments) {
    ParsedTerm made{{op}};
    for (ParsedTerm& argument : arguments) {
      made.depth = std::max(made.depth, argument.depth + 1);
      made.expression.arguments.push_back(std::move(argument.expression));
    }
    if (made.depth > kMostScriptDepth) return TooDeep();
    return made;
  }
  template <class... Terms>
  ParsedTerm Apply(ScriptOp op, Terms... terms) {
    std::vector<ParsedTerm> arguments;
    (arguments.push_back(std::move(terms)), ...);
    return Make(op, std::move(arguments));
  }

  ParsedTerm Parse(int least) {
    if (++depth_ > kMostScriptDepth) TooDeep();
    ParsedTerm left = ParseOperand();
    while (true) {
      const auto* const infix =
          std::find_if(std::begin(kInfixOperators), std::end(kInfixOperators),
                       [&](const InfixOperator& one) {
                         return SameName(token_, one.token);
                       });
      if (infix == std::end(kInfixOperators) || infix->precedence < least)
        break;
      Advance();
      left =
          infix->op == ScriptOp::kIs
              ? ParseTest(infix->token, std::move(left))
              : Apply(infix->op, std::move(left), Parse(infix->precedence + 1));
    }
    --depth_;
    return left;
  }

  ParsedTerm ParseTest(std::string_view word, ParsedTerm tested) {
    const bool is_negated =
        word == "notnull" || (word == "is" && Accept("not"));
    ScriptValue sought;
    if (word == "is" && !Accept("null")) {
      const bool truth = Accept("true");
      if (!truth) Expect("false");
      sought = truth;
    }
    ParsedTerm test =
        Apply(ScriptOp::kIs, std::move(tested), ConstantTerm(sought));
    if (is_negated) return Apply(ScriptOp::kNot, std::move(test));
    return test;
  }

  ParsedTerm ParseOperand() {
    if (Accept("not")) return Apply(ScriptOp::kNot, Parse(kOfNot));
    if (Accept("+")) return Parse(kOfSign);
    if (Accept("~")) {
      return Apply(ScriptOp::kBitXor, Parse(kOfBits + 1),
                   ConstantTerm(int64_t{-1}));
    }
    if (Accept("-")) {
      if (IsAtNumber()) return ParseNumber("-");
      return Apply(ScriptOp::kSubtract, ConstantTerm(int64_t{0}),
                   Parse(kOfSign));
    }
    if (Accept("(")) {
      ParsedTerm inside = Parse(kOfOr);
      Expect(")");
      return inside;
    }
    if (Accept("null")) return {};
    if (Accept("true")) return ConstantTerm(true);
    if (Accept("false")) return ConstantTerm(false);
    if (Accept("case")) return ParseCase();
    if (IsAtNumber()) return ParseNumber("");
    if (LengthOfName(token_) > 0) return ParseCall();
    if (token_.size() < 2 || token_[0] != ':') return Unexpected();
    ParsedTerm variable = Variable(token_.substr(1));
    Advance();
    return variable;
  }

  ParsedTerm Variable(std::string_view name) {
    return {{ScriptOp::kVariable, {}, variables_.NumberOf(name)}};
  }

  bool IsAtNumber() const {
    return token_ != "." && token_.find_first_of(".0123456789") == 0;
  }

  ParsedTerm ParseNumber(const std::string& sign) {
    const std::string text = sign + std::string(token_);
    Advance();
    const auto read = [&](auto number) {
      const char* const end = text.data() + text.size();
      if (std::from_chars(text.data(), end, number).ec == std::errc()) {
        return ConstantTerm(number);
      }
      return Fail(Printable(text, 40) + " is out of range.");
    };
    return text.find_first_of(".eE") == text.npos ? read(int64_t{0})
                                                  : read(0.0);
  }

  ParsedTerm ParseCase() {
    std::vector<std::pair<ParsedTerm, ParsedTerm>> branches;
    do {
      Expect("when");
      ParsedTerm condition = Parse(kOfOr);
      Expect("then");
      branches.emplace_back(std::move(condition), Parse(kOfOr));
    } while (SameName(token_, "when"));
    ParsedTerm rest = Accept("else") ? Parse(kOfOr) : ParsedTerm();
    Expect("end");
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      rest = Apply(ScriptOp::kCase, std::move(branch->first),
                   std::move(branch->second), std::move(rest));
    }
    return rest;
  }

  ParsedTerm ParseCall() {
    const std::string name = LowerCase(token_);
    Advance();
    if (!Accept("(")) {
      return Fail("syntax error at " + Quoted(Printable(name, 40)) +
                  "; a variable's name follows a colon.");
    }
    std::vector<ParsedTerm> arguments;
    if (!Accept(")")) {
      do {
        arguments.push_back(Parse(kOfOr));
      } while (Accept(","));
      Expect(")");
    }
    if (name == "pi" && arguments.empty())
      return ConstantTerm(std::numbers::pi);
    std::vector<std::string> names;
    for (const ScriptFunction& function : kScriptFunctions) {
      if (function.name == name) return Call(function, std::move(arguments));
      names.emplace_back(function.name);
    }
    return Fail("pgbench has no function " + Quoted(name) +
                DidYouMean(name, names));
  }

  ParsedTerm Call(const ScriptFunction& function,
                  std::vector<ParsedTerm> arguments) {
    if (function.has_default_seed &&
        arguments.size() + 1 == function.arguments) {
      arguments.push_back(Variable("default_seed"));
    }
    if (arguments.empty() ||
        (function.arguments != 0 && arguments.size() != function.arguments)) {
      return Fail(std::string(function.name) +
                  "() has the wrong number of arguments.");
    }
    if (function.arguments != 0) return Make(function.op, std::move(arguments));
    ParsedTerm so_far = std::move(arguments[0]);
    for (size_t i = 1; i < arguments.size(); ++i) {
      so_far = Apply(function.op, std::move(so_far), std::move(arguments[i]));
    }
    return so_far;
  }

  std::string_view rest_;
  std::string_view token_;
  VariableNames& variables_;
  size_t depth_ = 0;
  std::string error_;
};

}  // namespace

absl::StatusOr<ScriptExpression> ParseScriptExpression(
    std::string_view text, VariableNames& variables) {
  return ExpressionParser(text, variables).ParseAll();
}

}  // namespace lwsim::internal
