// A pgbench script, ready to run.

#ifndef LWSIM_PLAN_SCRIPT_H_
#define LWSIM_PLAN_SCRIPT_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/internal/random.h"
#include "plan/catalog.h"
#include "plan/statement.h"

namespace lwsim::internal {

// A variable of pgbench's. The first is null.
using ScriptValue = std::variant<std::monostate, bool, int64_t, double>;

// In pgbench's own language. It is defined in script_expression.h.
struct ScriptExpression;

struct ScriptCommand {
  enum class Kind : uint8_t { kSql, kSet, kSleep, kJump, kJumpUnless };

  Kind kind = Kind::kSql;
  std::string place;
  // kSleep's is in microseconds.
  std::shared_ptr<const ScriptExpression> expression;
  size_t target = 0;  // kSet's variable, or the command to jump to.

  Statement statement;
  // It came with the last, after "\;" or in a pipeline, and so with no round
  // trip. Outside a block they make one transaction.
  bool is_batched = false;
  std::vector<size_t> parameters;  // The variable for each.
  // \gset and \aset: the variable for each output.
  std::vector<size_t> outputs;
  std::vector<bool> is_boolean_output;
  bool needs_one_row = false;  // \gset.
};

struct Script {
  std::string name;
  uint32_t weight = 1;
  std::vector<ScriptCommand> commands;
};

// A workload's schema and scripts.
struct Program {
  Catalog catalog;
  std::vector<Script> scripts;
  std::vector<Script> beside;  // Each runs once, on a connection of its own.
  // A client's variables as it connects, but for its client_id.
  std::vector<ScriptValue> variables;
  std::vector<std::string> variable_names;
  size_t client_id_variable = 0;
  size_t statements = 0;  // Every Statement::number is below it.
  size_t query_ids = 0;
  std::vector<std::string> notes;  // What was assumed.
};

// What pgbench keeps for one client.
class ScriptRunner {
 public:
  ScriptRunner(const Program& program, uint64_t seed, int client);

  // Carries out \set and \if from command `next` on. Returns the next kSql or
  // kSleep, and leaves `next` after it; null at the script's end. An error is
  // kInvalidArgument, names the place, and ends the run, as it ends pgbench's
  // client.
  absl::StatusOr<const ScriptCommand*> Advance(const Script& script,
                                               size_t& next);

  // Of the kSleep that Advance has just returned.
  std::chrono::microseconds sleep() const { return sleep_; }

  // Fills in a kSql's parameters.
  void Bind(const ScriptCommand& command, Datum* slots) const;
  // Gives \gset or \aset the last of `rows` rows.
  absl::Status Store(const ScriptCommand& command, std::span<const Datum> row,
                     uint64_t rows);

 private:
  absl::Status Undefined(const ScriptCommand& command, size_t variable) const;

  std::vector<ScriptValue> variables_;
  Random
      random_;  // Random(seed, client). Only the random_ functions draw on it.
  const std::vector<std::string>* names_;  // The program's.
  std::chrono::microseconds sleep_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_SCRIPT_H_
