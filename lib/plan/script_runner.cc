#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "plan/script.h"
#include "plan/script_expression.h"

namespace lwsim::internal {
namespace {

// So that a wake-up time cannot overflow, even in nanoseconds.
constexpr int64_t kLongestSleep = int64_t{1} << 50;

absl::Status ScriptError(const ScriptCommand& command,
                         const std::string& message) {
  return absl::InvalidArgumentError(command.place + ": " + message);
}

}  // namespace

ScriptRunner::ScriptRunner(const Program& program, uint64_t seed, int client)
    : variables_(program.variables),
      random_(seed, static_cast<uint64_t>(client)),
      names_(&program.variable_names) {
  // -D client_id=N overrides it, as in pgbench.
  ScriptValue& client_id = variables_[program.client_id_variable];
  if (IsUnset(client_id)) client_id = int64_t{client};
}

absl::StatusOr<const ScriptCommand*> ScriptRunner::Advance(const Script& script,
                                                           size_t& next) {
  using Kind = ScriptCommand::Kind;
  while (next < script.commands.size()) {
    const ScriptCommand& command = script.commands[next++];
    if (command.kind == Kind::kSql) {
      for (const size_t variable : command.parameters) {
        if (IsUnset(variables_[variable])) return Undefined(command, variable);
      }
      return &command;
    }
    if (command.kind == Kind::kJump) {
      next = command.target;
      continue;
    }
    ScriptEvaluator evaluator(variables_, random_);
    const ScriptValue value = evaluator.Evaluate(*command.expression);
    if (command.kind == Kind::kSleep) {
      sleep_ = std::chrono::microseconds(
          std::clamp<int64_t>(evaluator.ToInteger(value), 0, kLongestSleep));
    }
    if (evaluator.error() != nullptr) {
      const std::optional<size_t> unset = evaluator.unset_variable();
      return unset ? Undefined(command, *unset)
                   : ScriptError(command, evaluator.error());
    }
    if (command.kind == Kind::kSleep) return &command;
    if (command.kind == Kind::kSet) {
      variables_[command.target] = value;
    } else if (!IsTrue(value)) {
      next = command.target;
    }
  }
  return nullptr;
}

void ScriptRunner::Bind(const ScriptCommand& command, Datum* slots) const {
  for (const size_t variable : command.parameters) {
    *slots++ = DatumOfVariable(variables_[variable]);
  }
}

absl::Status ScriptRunner::Store(const ScriptCommand& command,
                                 std::span<const Datum> row, uint64_t rows) {
  if (command.needs_one_row && rows != 1) {
    return ScriptError(command,
                       absl::StrCat("\\gset expected one row, and got ", rows,
                                    ". \\aset takes any number."));
  }
  if (rows == 0) return absl::OkStatus();
  for (size_t i = 0; i < command.outputs.size(); ++i) {
    ScriptValue& variable = variables_[command.outputs[i]];
    if (row[i] == kNull) {
      variable = std::monostate();
    } else if (command.is_boolean_output[i]) {
      variable = row[i] != 0;
    } else {
      variable = row[i];
    }
  }
  return absl::OkStatus();
}

absl::Status ScriptRunner::Undefined(const ScriptCommand& command,
                                     size_t variable) const {
  return ScriptError(command,
                     "undefined variable " + Quoted((*names_)[variable]));
}

}  // namespace lwsim::internal
