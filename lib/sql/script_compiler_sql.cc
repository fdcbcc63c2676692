// A script's SQL: its variables become parameters, and its results variables.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/script_compiler_state.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

// As the server's protocol allows.
constexpr size_t kMostParameters = 65'535;

bool EndsInName(std::string_view text) {
  if (text.ends_with('"') &&
      std::count(text.begin(), text.end(), '"') % 2 == 1) {
    return true;
  }
  const size_t last = text.find_last_not_of("0123456789");
  return last != text.npos && LengthOfName(text.substr(last)) > 0;
}

}  // namespace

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

}  // namespace lwsim::internal
