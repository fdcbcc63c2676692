#include "sql/script_sampler.h"

#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr uint64_t kDryRuns = 8;

bool HoldsDouble(const ScriptValue& value) {
  return std::holds_alternative<double>(value) && !IsUnset(value);
}

}  // namespace

ScriptSampler::ScriptSampler(const VariableNames& names,
                             const std::vector<ScriptValue>& initial)
    : names_(names) {
  for (uint64_t i = 0; i < kDryRuns; ++i)
    runs_.push_back({initial, Random(0, i)});
  for (const ScriptValue& value : initial)
    may_be_double_.push_back(HoldsDouble(value));
}

void ScriptSampler::Set(Run& run, size_t variable, ScriptValue value) {
  if (!run.is_live) run.undo.emplace_back(variable, run.variables[variable]);
  run.variables[variable] = value;
}

absl::Status ScriptSampler::Follow(const ScriptLine& line) {
  if (line.kind == ScriptLine::Kind::kSet && runs_[0].branches.empty()) {
    may_be_double_[line.variable] = false;
  }
  for (Run& run : runs_) LWSIM_RETURN_IF_ERROR(Follow(line, run));
  return absl::OkStatus();
}

absl::Status ScriptSampler::Follow(const ScriptLine& line, Run& run) {
  using Kind = ScriptLine::Kind;
  if (line.kind == Kind::kIf) {
    run.branches.push_back({run.is_live, false, run.undo.size()});
  } else if (line.kind > Kind::kIf) {
    const Branch& branch = run.branches.back();
    for (; run.undo.size() > branch.undo_size; run.undo.pop_back()) {
      run.variables[run.undo.back().first] = run.undo.back().second;
    }
    run.is_live =
        branch.was_live && (line.kind == Kind::kEndif || !branch.is_decided);
    if (line.kind == Kind::kEndif) run.branches.pop_back();
    if (line.kind != Kind::kElif) return absl::OkStatus();
  }
  ScriptEvaluator evaluator(run.variables, run.random);
  ScriptValue value = evaluator.Evaluate(line.expression);
  if (evaluator.error() != nullptr) {
    if (run.is_live && run.is_sure) {
      const std::optional<size_t> unset = evaluator.unset_variable();
      if (unset) return Undefined(*unset);
      return absl::InvalidArgumentError(std::string(evaluator.error()) + ".");
    }
    value = {};
  }
  if (line.kind == Kind::kSet) {
    Set(run, line.variable, value);
    if (HoldsDouble(value)) may_be_double_[line.variable] = true;
  } else if (line.kind != Kind::kSleep) {
    run.is_live &= IsTrue(value);
    run.branches.back().is_decided |= IsTrue(value);
    run.is_sure &= !run.has_unknowns;
  }
  return absl::OkStatus();
}

absl::Status ScriptSampler::CheckIsSet(size_t variable) const {
  for (const Run& run : runs_) {
    if (run.is_live && run.is_sure && IsUnset(run.variables[variable])) {
      return Undefined(variable);
    }
  }
  return absl::OkStatus();
}

absl::Status ScriptSampler::Undefined(size_t variable) const {
  const std::string& name = names_.names()[variable];
  return absl::InvalidArgumentError(
      "undefined variable " + Quoted(name) +
      "; give it a value with \\set, or with -D " + name + "=VALUE.");
}

void ScriptSampler::Forget(size_t variable) {
  for (Run& run : runs_) {
    Set(run, variable, {});
    run.has_unknowns = true;
  }
}

std::vector<ScriptValue> ScriptSampler::ValuesOf(size_t variable) const {
  std::vector<ScriptValue> values;
  for (const Run& run : runs_) {
    const ScriptValue& value = run.variables[variable];
    values.push_back(IsUnset(value) ? ScriptValue() : value);
  }
  return values;
}

}  // namespace lwsim::internal
