#include "sql/script_compiler.h"

#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/script_compiler_state.h"

namespace lwsim::internal {

ScriptCommand& ScriptCompiler::Append(Kind kind,
                                      const ScriptExpression* expression) {
  ScriptCommand& command = script_.commands.emplace_back();
  command.kind = kind;
  command.place = place_;
  if (expression != nullptr && context_.is_final) {
    command.expression =
        std::make_shared<ScriptExpression>(Folded(*expression));
  }
  return command;
}

// So that 100000 * :scale is not computed for each transaction.
ScriptExpression ScriptCompiler::Folded(ScriptExpression expression) const {
  using Op = ScriptExpression::Op;
  if (expression.op == Op::kVariable &&
      ConstantText(expression.variable) != nullptr) {
    return {Op::kConstant, variables_.facts[expression.variable].initial};
  }
  bool is_constant =
      expression.op > Op::kVariable && expression.op < Op::kRandom;
  for (ScriptExpression& argument : expression.arguments) {
    argument = Folded(std::move(argument));
    is_constant &= argument.op == Op::kConstant;
  }
  if (!is_constant) return expression;
  Random unused;
  ScriptEvaluator evaluator({}, unused);
  const ScriptValue value = evaluator.Evaluate(expression);
  if (evaluator.error() != nullptr) return expression;
  return {Op::kConstant, value};
}

absl::Status ScriptCompiler::CheckVariable(size_t variable) const {
  // Within \if, another script or an earlier transaction may have set it.
  const bool may_be_set =
      is_defined_[variable] ||
      (!open_.empty() && variables_.facts[variable].is_assigned);
  return may_be_set ? absl::OkStatus() : AtPlace(sampler_.Undefined(variable));
}

absl::Status ScriptCompiler::CheckExpression(
    const ScriptExpression& expression) const {
  for (const ScriptExpression& argument : expression.arguments) {
    LWSIM_RETURN_IF_ERROR(CheckExpression(argument));
  }
  if (expression.op != ScriptExpression::Op::kVariable) return absl::OkStatus();
  ScriptVariables::Facts& facts = variables_.facts[expression.variable];
  facts.decides = true;
  if (facts.is_text && !facts.is_assigned) {
    return Error("the variable " +
                 Quoted(variables_.names.names()[expression.variable]) +
                 " is " + Quoted(*facts.text) + ", which is not a number.");
  }
  return CheckVariable(expression.variable);
}

void ScriptCompiler::AddBranch(const ScriptLine& line) {
  std::vector<ScriptCommand>& commands = script_.commands;
  if (line.kind == ScriptLine::Kind::kIf) open_.emplace_back();
  OpenBranch& branch = open_.back();
  if (line.kind == ScriptLine::Kind::kElif ||
      line.kind == ScriptLine::Kind::kElse) {
    branch.exits.push_back(commands.size());
    Append(Kind::kJump);
  }
  if (branch.test) commands[*branch.test].target = commands.size();
  branch.test.reset();
  if (line.kind == ScriptLine::Kind::kEndif) {
    for (const size_t exit : branch.exits)
      commands[exit].target = commands.size();
    open_.pop_back();
  } else if (line.kind != ScriptLine::Kind::kElse) {
    branch.test = commands.size();
    Append(Kind::kJumpUnless, &line.expression);
  }
}

absl::StatusOr<Script> ScriptCompiler::Compile() {
  script_.name = text_.name;
  script_.commands.reserve(text_.lines.size());
  for (const ScriptLine& line : text_.lines) {
    place_ = PlaceInFile(text_.name, line.line);
    if (line.kind == ScriptLine::Kind::kSql) {
      LWSIM_RETURN_IF_ERROR(AddSql(line));
      continue;
    }
    LWSIM_RETURN_IF_ERROR(CheckExpression(line.expression));
    LWSIM_RETURN_IF_ERROR(AtPlace(sampler_.Follow(line)));
    if (line.kind == ScriptLine::Kind::kSet) {
      Append(Kind::kSet, &line.expression).target = line.variable;
      is_defined_[line.variable] = true;
    } else if (line.kind == ScriptLine::Kind::kSleep) {
      Append(Kind::kSleep, &line.expression);
    } else {
      AddBranch(line);
    }
  }
  LWSIM_RETURN_IF_ERROR(CheckBlocks(script_, text_.is_beside));
  return std::move(script_);
}

size_t ScriptVariables::Add(std::string_view name) {
  const size_t variable = names.NumberOf(name);
  facts.resize(names.names().size());
  return variable;
}

size_t ScriptVariables::CountFacts() const {
  size_t count = 0;
  for (const Facts& one : facts)
    count += size_t{one.is_assigned} + size_t{one.decides};
  return count;
}

absl::StatusOr<Script> CompileScript(ScriptText& text, bool is_simple_protocol,
                                     ScriptVariables& variables,
                                     planner::Context& context) {
  context.switches = {};
  context.last_sequence.reset();
  return ScriptCompiler(text, is_simple_protocol, variables, context).Compile();
}

}  // namespace lwsim::internal
