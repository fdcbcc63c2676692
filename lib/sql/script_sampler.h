// A few dry runs of a script's backslash commands. They tell the planner what
// values to expect, and find most errors before the real run.

#ifndef LWSIM_SQL_SCRIPT_SAMPLER_H_
#define LWSIM_SQL_SCRIPT_SAMPLER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sql/script_reader.h"

namespace lwsim::internal {

class ScriptSampler {
 public:
  ScriptSampler(const VariableNames& names,
                const std::vector<ScriptValue>& initial);

  // Takes each line in turn. Fails, with no place, where a client surely could.
  absl::Status Follow(const ScriptLine& line);
  absl::Status CheckIsSet(size_t variable) const;
  absl::Status Undefined(size_t variable) const;
  // It now has a value that only the server knows.
  void Forget(size_t variable);

  // For each dry run. A value that is not known is null.
  std::vector<ScriptValue> ValuesOf(size_t variable) const;
  bool MayBeDouble(size_t variable) const { return may_be_double_[variable]; }

 private:
  // A branch that is not taken is tried all the same, and then undone.
  struct Branch {
    bool was_live;
    bool is_decided = false;
    size_t undo_size = 0;
  };
  struct Run {
    std::vector<ScriptValue> variables;
    Random random;
    bool is_live = true;
    bool has_unknowns = false;
    bool is_sure = true;  // No branch could have depended on those.
    std::vector<Branch> branches = {};
    std::vector<std::pair<size_t, ScriptValue>> undo = {};
  };

  absl::Status Follow(const ScriptLine& line, Run& run);
  static void Set(Run& run, size_t variable, ScriptValue value);

  const VariableNames& names_;
  std::vector<Run> runs_;
  std::vector<bool> may_be_double_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCRIPT_SAMPLER_H_
