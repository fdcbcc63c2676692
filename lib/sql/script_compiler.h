// From a script's lines to its commands.

#ifndef LWSIM_SQL_SCRIPT_COMPILER_H_
#define LWSIM_SQL_SCRIPT_COMPILER_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/script.h"
#include "sql/planner.h"
#include "sql/script_reader.h"

namespace lwsim::internal {

// What is known of the variables, over all the scripts. Compiling adds to it.
struct ScriptVariables {
  struct Facts {
    ScriptValue initial = kUnsetVariable;
    std::optional<std::string> text = {};  // As -D gave it.
    bool is_text = false;                  // And not a number or a truth.
    bool is_assigned = false;
    bool decides = false;  // A branch, a row or a lock may depend on it.
  };

  size_t Add(std::string_view name);
  // Changes whenever a fact does.
  size_t CountFacts() const;

  VariableNames names;
  std::vector<Facts> facts;
};

struct ScriptText {
  std::string name;
  std::vector<ScriptLine> lines;
  bool is_built_in = false;
  bool is_beside = false;
  // By SQL and first line, since a script is compiled more than once.
  std::map<std::pair<std::string, int>, ParseTree> trees = {};
};

absl::StatusOr<Script> CompileScript(ScriptText& text, bool is_simple_protocol,
                                     ScriptVariables& variables,
                                     planner::Context& context);

// Refuses a script whose use of transaction blocks is sure to fail.
absl::Status CheckBlocks(const Script& script, bool may_stay_open);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCRIPT_COMPILER_H_
