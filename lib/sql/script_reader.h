// Splits a pgbench script into its SQL and its backslash commands.

#ifndef LWSIM_SQL_SCRIPT_READER_H_
#define LWSIM_SQL_SCRIPT_READER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/script_expression.h"

namespace lwsim::internal {

// Of \if, and of an expression's operators, calls and parentheses.
inline constexpr size_t kMostScriptDepth = 250;
inline constexpr size_t kMostScriptCommands = 200'000;

// The variables of all a workload's scripts, numbered as they are met.
class VariableNames {
 public:
  size_t NumberOf(std::string_view name);
  std::optional<size_t> Find(std::string_view name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::string, size_t, std::less<>> numbers_;
  std::vector<std::string> names_;
};

// Text, and then perhaps a variable.
struct SqlPiece {
  std::string text;
  std::optional<size_t> variable = {};
  bool is_quoted = false;  // The variable is within '...'.
};

struct ScriptLine {
  enum class Kind : uint8_t { kSql, kSet, kSleep, kIf, kElif, kElse, kEndif };
  enum class Capture : uint8_t { kNone, kGset, kAset };

  Kind kind = Kind::kSql;
  int line = 0;
  size_t variable = 0;               // Of kSet.
  ScriptExpression expression = {};  // kSleep's is in microseconds.

  std::vector<SqlPiece> sql = {};
  bool is_after_joint = false;  // Only "\;" parts it from the last.
  bool is_pipelined = false;
  bool is_batched = false;  // As ScriptCommand's.
  Capture capture = Capture::kNone;
  std::string prefix = {};
};

// Every \if that it returns has its \endif. Errors name the file and line.
absl::StatusOr<std::vector<ScriptLine>> ReadScript(std::string_view text,
                                                   const std::string& file,
                                                   VariableNames& variables);

// The error names no place.
absl::StatusOr<ScriptExpression> ParseScriptExpression(
    std::string_view text, VariableNames& variables);

// How much of `text`, from its start, is a variable's name.
size_t LengthOfName(std::string_view text);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCRIPT_READER_H_
