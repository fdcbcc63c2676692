#include <set>
#include <vector>

#include "sql/script_compiler.h"

namespace lwsim::internal {
namespace {

// The ways in which a command can be reached.
enum BlockStates : uint8_t { kOutsideBlock = 1, kInsideBlock = 2 };

}  // namespace

// Jumps only go forward, so one pass finds every way.
absl::Status CheckBlocks(const Script& script, bool may_stay_open) {
  using Kind = Statement::Kind;
  const std::vector<ScriptCommand>& commands = script.commands;
  const auto fail = [](const ScriptCommand& command, const char* message) {
    return absl::InvalidArgumentError(command.place + ": " + message);
  };
  std::vector<uint8_t> states(commands.size() + 1);
  states[0] = kOutsideBlock;
  std::set<int> savepoints;
  const ScriptCommand* begin = nullptr;
  for (size_t i = 0; i < commands.size(); ++i) {
    const ScriptCommand& command = commands[i];
    uint8_t state = states[i];
    if (command.kind == ScriptCommand::Kind::kJump ||
        command.kind == ScriptCommand::Kind::kJumpUnless) {
      states[command.target] |= state;
      if (command.kind == ScriptCommand::Kind::kJump) continue;
    }
    const Statement& statement = command.statement;
    const bool is_in_batch = command.is_batched || (i + 1 < commands.size() &&
                                                    commands[i + 1].is_batched);
    switch (statement.kind) {
      case Kind::kBegin:
        state = kInsideBlock;
        begin = &command;
        break;
      case Kind::kCommit:
      case Kind::kRollback:
        state = kOutsideBlock;
        break;
      case Kind::kLockTable:
        if (state != kOutsideBlock || is_in_batch) break;
        return fail(command, "LOCK TABLE must be between BEGIN and COMMIT.");
      case Kind::kSavepoint:
        savepoints.insert(statement.savepoint);
        [[fallthrough]];
      case Kind::kRelease:
      case Kind::kRollbackTo:
        if (state == kOutsideBlock) {
          return fail(command, "a savepoint must be between BEGIN and COMMIT.");
        }
        if (savepoints.contains(statement.savepoint)) break;
        return fail(command, "no earlier SAVEPOINT has that name.");
      default:
        break;
    }
    states[i + 1] |= state;
  }
  if (may_stay_open || begin == nullptr || states.back() != kInsideBlock) {
    return absl::OkStatus();
  }
  return fail(
      *begin,
      "this transaction is still open at the script's end; add COMMIT, or "
      "run the file with --beside.");
}

}  // namespace lwsim::internal
