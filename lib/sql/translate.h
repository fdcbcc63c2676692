// SQL's expressions, turned into the integers that the model computes with.

#ifndef LWSIM_SQL_TRANSLATE_H_
#define LWSIM_SQL_TRANSLATE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "plan/expression.h"
#include "sql/column_type.h"
#include "sql/parse_tree.h"

namespace lwsim::internal {

enum class ValueType : uint8_t {
  kUnknown,  // A parameter, a quoted literal or NULL: its use decides.
  kBool,
  kInteger,
  kNumeric,  // And the floats. It is rounded when stored.
  kText,
  kDate,
  kTimestamp,
  kInterval,  // And a time of day.
  kOther,     // uuid, json, an enum and so on, which compare as text does.
};

// By the last part of the parser's name for it: "int4", "varchar".
ValueType TypeNamed(std::string_view name);
ValueType TypeOf(const ColumnType& type);

// In a quoted literal, a parameter's number (1 for $1) between two of these
// stands for its text.
inline constexpr char kPastedParameter = '\x01';

struct Value {
  Expression expression;
  ValueType type = ValueType::kUnknown;
  // It gives the bits of a double. Nothing that Translate returns does.
  bool is_fraction = false;
  // What a literal, or a parameter that never changes, says.
  std::optional<std::string> literal = {};
  // Of an interval: so many of its 30 days stand for months.
  Datum months = 0;
};

// What the names in an expression mean.
class Resolver {
 public:
  virtual ~Resolver() = default;

  // `name` is a column's, after its table's if that was given.
  virtual absl::StatusOr<Value> Column(const Node& node,
                                       std::span<const std::string> name) = 0;
  // Its index in the catalog. `name` is as nextval's argument has it.
  virtual absl::StatusOr<size_t> Sequence(const Node& node,
                                          const std::string& name) = 0;
  // The same for the sequence of a serial or identity column.
  virtual absl::StatusOr<size_t> SequenceOfColumn(const Node& node,
                                                  const std::string& table,
                                                  const std::string& column);
  // The one that lastval() means.
  virtual absl::StatusOr<size_t> LastSequence(const Node& node);
  // Whether the schema defines a function of this name.
  virtual bool IsUserFunction(const std::string& /*name*/) { return false; }
  // $1 is 0. These three refuse unless they are overridden.
  virtual absl::StatusOr<Value> Parameter(const Node& node, size_t number);
  // `is_needed` is false if only its effects are.
  virtual absl::StatusOr<Value> Subquery(const Node& link, bool is_needed);
  virtual absl::StatusOr<Value> Aggregate(const Node& call, bool is_needed);
  // A column that is named where its value decides nothing.
  virtual absl::Status Mention(const Node& /*node*/,
                               std::span<const std::string> /*name*/) {
    return absl::OkStatus();
  }
};

// Converted to `wanted`, as an assignment would, unless that is kUnknown.
// Refuses whatever cannot be computed. Constants are folded.
absl::StatusOr<Value> Translate(const Node& node, Resolver& resolver,
                                ValueType wanted = ValueType::kUnknown);

// For a value that decides nothing, and so may use any harmless built-in
// function: only its calls that have effects, or else a constant.
absl::StatusOr<Expression> TranslateEffects(const Node& node,
                                            Resolver& resolver);

// `left` and `right` are as a Resolver gives them. `name` is "=", "<" and so
// on.
absl::StatusOr<Expression> Compare(const Node& node, std::string_view name,
                                   Value left, Value right, Resolver& resolver);

// As an assignment converts it.
absl::StatusOr<Value> Convert(const Node& node, Value value, ValueType wanted,
                              Resolver& resolver);

bool IsAggregate(const Node& call);

// Empty if `text` is no value of that type.
std::optional<Datum> DatumOfLiteral(std::string_view text, ValueType type);

// Whether it calls the server for anything but the time or a random number.
bool HasEffects(const Expression& expression);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_TRANSLATE_H_
