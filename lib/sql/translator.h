// The workings of translate.h.

#ifndef LWSIM_SQL_TRANSLATOR_H_
#define LWSIM_SQL_TRANSLATOR_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/translate.h"

namespace lwsim::internal {

// It keeps the first error and goes on with nulls, so that its steps compose.
class Translator {
 public:
  using Op = Expression::Op;
  using Real = Expression::RealFunction;

  explicit Translator(Resolver& resolver) : resolver_(resolver) {}

  const absl::Status& status() const { return status_; }

  Value Of(Node node);
  // It may still be a fraction, if the type is kNumeric or kUnknown.
  Value As(Node node, Value value, ValueType type);
  Expression Whole(Node node, ValueType type);
  Expression Comparison(Node node, std::string_view name, Value left,
                        Value right);
  void AppendEffects(Node node, std::vector<Expression>& effects);

  // Of ARRAY[...] or '{...}'.
  std::vector<Value> Elements(Node array);

  static Value Rounded(Value value);

 private:
  static Value Fraction(Real function, std::vector<Expression> arguments);
  static Expression RealOf(const Value& value);
  static Value RealConstant(double real);

  Value Fail(const absl::Status& status);
  Value Take(absl::StatusOr<Value> value);
  // For what may still be used where its value decides nothing.
  Value CannotCompute(Node node, std::string_view what);

  // translate.cc
  Value Literal(Node node);
  Value Quotation(Node node, std::string_view text);

  // translate_casts.cc
  Value Cast(Node node);
  Value LiteralAs(Node node, Value value, ValueType type);
  Value TextAs(Node node, const Value& value, ValueType type);

  // translate_operators.cc
  Value Operator(Node node);
  Value Arithmetic(Node node, std::string_view name, Value left, Value right);
  Expression CompareNodes(Node node, std::string_view name, Node left,
                          Node right);
  Expression Among(Node node, std::string_view name, bool is_any);
  Expression Between(Node node, std::string_view kind);

  // translate_choices.cc
  Value Logic(Node node);
  Value Test(Node node);
  Expression CaseCondition(Node node, Node when);
  Value Case(Node node);
  Value Subscript(Node node);
  Value Choice(Node node, Op op, const std::vector<Node>& choices);
  // Gives them one type and form, which are the result's.
  Value Unify(Node node, std::vector<Value>& values);

  // translate_functions.cc. Each is empty if it does not know the name.
  Value Function(Node call);
  std::optional<Value> NumberFunction(Node call, std::string_view name);
  std::optional<Value> TextFunction(Node call, std::string_view name);
  Value Format(Node call);

  // translate_times.cc
  static Value Now();
  Value SpecialValue(Node node);
  Value TimeArithmetic(Node node, std::string_view name, Value left,
                       Value right);
  std::optional<Value> TimeFunction(Node call, std::string_view name);
  Value TruncateTime(Node call);
  Value ExtractField(Node call);
  Value MakeInterval(Node call);

  // translate_effects.cc
  std::optional<Value> ServerCall(Node call, std::string_view name);
  std::optional<Value> AdvisoryCall(Node call, std::string_view name);
  Expression SequenceOf(Node call, std::string_view name);
  Expression BytesOf(Node node);
  void AppendEffectsOfCase(Node node, std::vector<Expression>& effects);
  // False after refusing it.
  bool IsBuiltIn(Node call);

  Resolver& resolver_;
  absl::Status status_;
};

// The parts of a ColumnRef. The last may be "*".
std::vector<std::string> NameOfColumn(Node reference);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_TRANSLATOR_H_
