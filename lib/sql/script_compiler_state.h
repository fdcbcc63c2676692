// The workings of CompileScript.

#ifndef LWSIM_SQL_SCRIPT_COMPILER_STATE_H_
#define LWSIM_SQL_SCRIPT_COMPILER_STATE_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sql/script_compiler.h"
#include "sql/script_sampler.h"

namespace lwsim::internal {

// A statement with $1, $2 and so on for its variables.
struct ParameterizedSql {
  std::string sql;
  std::string as_written;
  std::vector<size_t> variables;
};

class ScriptCompiler {
 public:
  ScriptCompiler(ScriptText& text, bool is_simple, ScriptVariables& variables,
                 planner::Context& context)
      : text_(text),
        is_simple_(is_simple),
        variables_(variables),
        context_(context),
        sampler_(variables.names, InitialValues(variables)),
        is_defined_(variables.facts.size()) {
    for (size_t i = 0; i < is_defined_.size(); ++i) {
      is_defined_[i] = !IsUnset(InitialValue(variables, i));
    }
  }

  absl::StatusOr<Script> Compile();

 private:
  using Kind = ScriptCommand::Kind;
  struct OpenBranch {
    std::optional<size_t> test;  // The jump past the present branch.
    std::vector<size_t> exits = {};
  };

  static ScriptValue InitialValue(const ScriptVariables& variables, size_t i) {
    const ScriptValue& value = variables.facts[i].initial;
    const bool is_client = variables.names.names()[i] == "client_id";
    return is_client && IsUnset(value) ? ScriptValue(int64_t{0}) : value;
  }
  static std::vector<ScriptValue> InitialValues(
      const ScriptVariables& variables) {
    std::vector<ScriptValue> values;
    for (size_t i = 0; i < variables.facts.size(); ++i) {
      values.push_back(InitialValue(variables, i));
    }
    return values;
  }

  absl::Status Error(std::string_view message) const {
    return absl::InvalidArgumentError(place_ + ": " + std::string(message));
  }
  absl::Status AtPlace(const absl::Status& status) const {
    return status.ok() ? status : Error(std::string(status.message()));
  }
  // A -D that no script changes.
  const std::string* ConstantText(size_t variable) const {
    const ScriptVariables::Facts& facts = variables_.facts[variable];
    return facts.text && !facts.is_assigned ? &*facts.text : nullptr;
  }

  ScriptCommand& Append(Kind kind,
                        const ScriptExpression* expression = nullptr);
  ScriptExpression Folded(ScriptExpression expression) const;
  absl::Status CheckVariable(size_t variable) const;
  absl::Status CheckExpression(const ScriptExpression& expression) const;
  void AddBranch(const ScriptLine& line);

  // script_compiler_sql.cc
  absl::StatusOr<ParameterizedSql> Parameterize(const ScriptLine& line) const;
  size_t AddParameter(size_t variable, planner::Request& request);
  absl::StatusOr<Node> Parse(const std::string& sql, int line);
  absl::Status AddSql(const ScriptLine& line);
  absl::Status AmendBegin(bool is_repeatable_read);

  ScriptText& text_;
  const bool is_simple_;
  ScriptVariables& variables_;
  planner::Context& context_;
  ScriptSampler sampler_;
  std::vector<bool> is_defined_;  // By now, on some path.
  Script script_;
  std::string place_;
  std::vector<OpenBranch> open_;
  std::map<std::string, int> savepoints_;
  // A built-in script's repeats share one plan.
  std::map<std::string, planner::Planned> repeated_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCRIPT_COMPILER_STATE_H_
