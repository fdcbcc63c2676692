#include "sql/script_compiler.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/script_sampler.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

// As the server's protocol allows.
constexpr size_t kMostParameters = 65'535;

// A statement with $1, $2 and so on for its variables.
struct ParameterizedSql {
  std::string sql;
  std::string as_written;
  std::vector<size_t> variables;
};

bool EndsInName(std::string_view text) {
  if (text.ends_with('"') &&
      std::count(text.begin(), text.end(), '"') % 2 == 1) {
    return true;
  }
  const size_t last = text.find_last_not_of("0123456789");
  return last != text.npos && LengthOfName(text.substr(last)) > 0;
}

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
  absl::Status CheckVariable(size_t variable) const;
  absl::Status CheckExpression(const ScriptExpression& expression) const;
  void AddBranch(const ScriptLine& line);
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

ScriptCommand& ScriptCompiler::Append(Kind kind,
                                      const ScriptExpression* expression) {
  ScriptCommand& command = script_.commands.emplace_back();
  command.kind = kind;
  command.place = place_;
  if (expression != nullptr && context_.is_final) {
    command.expression = std::make_shared<ScriptExpression>(*expression);
  }
  return command;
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

absl::StatusOr<ParameterizedSql> ScriptCompiler::Parameterize(
    const ScriptLine& line) const {
  ParameterizedSql made;
  std::map<size_t, size_t> numbers;
  const std::string& start = line.sql[0].text;
  const bool is_set = LowerCase(start.substr(0, LengthOfName(start))) == "set";
  for (const SqlPiece& piece : line.sql) {
    made.sql += piece.text;
    made.as_written += piece.text;
    if (!piece.variable) continue;
    const size_t variable = *piece.variable;
    const std::string written = ":" + variables_.names.names()[variable];
    made.as_written += written;
    const std::string* const constant = ConstantText(variable);
    if (piece.is_quoted && !is_defined_[variable]) {
      made.sql += written;
      continue;
    }
    LWSIM_RETURN_IF_ERROR(CheckVariable(variable));
    LWSIM_RETURN_IF_ERROR(AtPlace(sampler_.CheckIsSet(variable)));
    if (constant != nullptr && (is_simple_ || piece.is_quoted)) {
      made.sql += *constant;
    } else if (is_set) {  // Its grammar has no parameters.
      made.sql += "0";
    } else if (!piece.is_quoted && EndsInName(piece.text)) {
      return Error("a name that " + written +
                   " completes is not modelled; choose between statements with "
                   "\\if, or between scripts by weight.");
    } else {
      const auto [entry, is_new] =
          numbers.try_emplace(variable, numbers.size() + 1);
      if (is_new) made.variables.push_back(variable);
      const std::string mark(1, kPastedParameter);
      absl::StrAppend(&made.sql, piece.is_quoted ? mark : "$", entry->second,
                      piece.is_quoted ? mark : "");
    }
  }
  if (made.variables.size() <= kMostParameters) return made;
  return Error("a statement may have " + WithCommas(kMostParameters) +
               " variables.");
}

// Returns the variable to bind. A double goes as its bits, in one of its own.
size_t ScriptCompiler::AddParameter(size_t variable,
                                    planner::Request& request) {
  Value value{Expression::Slot(request.parameters.size())};
  const std::string* const constant = ConstantText(variable);
  if (constant != nullptr &&
      (variables_.facts[variable].is_text ||
       std::holds_alternative<bool>(variables_.facts[variable].initial))) {
    value.expression = Expression::Constant(TextDatum(*constant));
    value.literal = *constant;
  }
  value.is_fraction = sampler_.MayBeDouble(variable);
  const ScriptExpression bits{ScriptExpression::Op::kBitsOfDouble,
                              {},
                              0,
                              {{ScriptExpression::Op::kVariable, {}, 0}}};
  const std::vector<ScriptValue> samples = sampler_.ValuesOf(variable);
  request.samples.resize(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    Random unused;
    request.samples[i].push_back(DatumOfVariable(
        value.is_fraction
            ? ScriptEvaluator({&samples[i], 1}, unused).Evaluate(bits)
            : samples[i]));
  }
  request.parameters.push_back(value);
  if (!value.is_fraction) return variable;
  ScriptExpression of_variable = bits;
  of_variable.arguments[0].variable = variable;
  // No script can name it.
  const size_t own =
      variables_.Add(variables_.names.names()[variable] + " bits");
  Append(Kind::kSet, &of_variable).target = own;
  return own;
}

absl::StatusOr<Node> ScriptCompiler::Parse(const std::string& sql, int line) {
  auto found = text_.trees.find({sql, line});
  if (found == text_.trees.end()) {
    LWSIM_ASSIGN_OR_RETURN(ParseTree tree,
                           ParseTree::Parse(sql, text_.name, line));
    found = text_.trees.emplace(std::pair(sql, line), std::move(tree)).first;
  }
  const auto& statements = found->second.statements();
  if (statements.size() == 1) return statements[0].node;
  return Error("-D must not change the number of statements.");
}

absl::Status ScriptCompiler::AmendBegin(bool is_repeatable_read) {
  for (auto one = script_.commands.rbegin(); one != script_.commands.rend();
       ++one) {
    if (one->kind == Kind::kSet || one->kind == Kind::kSleep) continue;
    if (one->kind != Kind::kSql) break;
    Statement& statement = one->statement;
    if (statement.kind == Statement::Kind::kNothing) continue;
    if (statement.kind != Statement::Kind::kBegin) break;
    statement.is_repeatable_read = is_repeatable_read;
    return absl::OkStatus();
  }
  if (!is_repeatable_read) return absl::OkStatus();
  return Error(
      "SET TRANSACTION ISOLATION LEVEL must come straight after BEGIN.");
}

absl::Status ScriptCompiler::AddSql(const ScriptLine& line) {
  if (line.is_pipelined && is_simple_) {
    return Error("a pipeline needs -M extended or -M prepared.");
  }
  if (line.is_after_joint && !is_simple_) {
    return Error("statements can be joined by \\; only with -M simple.");
  }
  LWSIM_ASSIGN_OR_RETURN(const ParameterizedSql text, Parameterize(line));
  planner::Request request{Node(), text.sql, text_.name, line.line};
  std::vector<size_t> parameters;
  parameters.reserve(text.variables.size());
  for (const size_t variable : text.variables) {
    parameters.push_back(AddParameter(variable, request));
  }
  std::vector<size_t> outputs;
  bool has_result = false;
  if (line.capture != ScriptLine::Capture::kNone) {
    request.use_of_output = [&](const std::string& column) {
      has_result = true;
      const std::optional<size_t> variable =
          variables_.names.Find(line.prefix + column);
      if (!variable) return planner::OutputUse::kDropped;
      outputs.push_back(*variable);
      return variables_.facts[*variable].decides ? planner::OutputUse::kValue
                                                 : planner::OutputUse::kNull;
    };
  }

  planner::Planned planned;
  if (const auto same = repeated_.find(text.sql); same != repeated_.end()) {
    planned = same->second;
  } else {
    LWSIM_ASSIGN_OR_RETURN(request.node, Parse(text.sql, line.line));
    LWSIM_ASSIGN_OR_RETURN(planned, planner::Plan(request, context_));
    if (text_.is_built_in) repeated_[text.sql] = planned;
  }
  if (line.capture == ScriptLine::Capture::kGset && !has_result) {
    return Error("\\gset needs a statement that returns columns.");
  }
  if (planned.sets_repeatable_read) {
    LWSIM_RETURN_IF_ERROR(AmendBegin(*planned.sets_repeatable_read));
  }
  if (const Node name = request.node["savepoint_name"]) {
    const auto next = static_cast<int>(savepoints_.size());
    planned.statement.savepoint =
        savepoints_.try_emplace(std::string(name.text()), next).first->second;
  }
  for (size_t i = 0; i < text.variables.size(); ++i) {
    if (planned.is_parameter_read[i])
      variables_.facts[text.variables[i]].decides = true;
  }
  for (const size_t variable : outputs) {
    variables_.facts[variable].is_assigned = is_defined_[variable] = true;
    sampler_.Forget(variable);
  }

  ScriptCommand& command = Append(Kind::kSql);
  command.statement = std::move(planned.statement);
  command.statement.text = text.as_written;
  command.statement.place = place_;
  command.is_batched = line.is_batched;
  command.parameters = std::move(parameters);
  command.outputs = std::move(outputs);
  command.is_boolean_output = std::move(planned.is_boolean_output);
  command.needs_one_row = line.capture == ScriptLine::Capture::kGset;
  return absl::OkStatus();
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

}  // namespace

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
