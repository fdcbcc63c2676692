// pgbench's backslash commands.

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/script_reader_state.h"
#include "sql/words.h"

namespace lwsim::internal {

// To the end of its line, or of the next after a backslash.
std::string ScriptReader::TakeCommand() {
  std::string command;
  for (bool is_continued = true; is_continued && !rest_.empty();) {
    std::string_view line = Take(rest_.find('\n'));
    Take(1);
    for (const std::string_view mark : {" -- ", "\t-- "}) {
      line = line.substr(0, line.find(mark));
    }
    line = Trimmed(line);
    is_continued = line.ends_with('\\');
    if (is_continued || line.ends_with(';')) line.remove_suffix(1);
    command.append(line).push_back(' ');
  }
  return command;
}

absl::Status ScriptReader::Parse(std::string_view text, ScriptLine& made) {
  absl::StatusOr<ScriptExpression> parsed =
      ParseScriptExpression(text, variables_);
  if (!parsed.ok())
    return Error(made.line, std::string(parsed.status().message()));
  made.expression = *std::move(parsed);
  return absl::OkStatus();
}

absl::Status ScriptReader::ReadSleep(std::string_view rest, ScriptLine& made) {
  const size_t length = rest.starts_with(':')
                            ? 1 + LengthOfName(rest.substr(1))
                            : rest.find_first_not_of("0123456789");
  const std::string count(rest.substr(0, length));
  const std::string unit = LowerCase(Trimmed(rest.substr(count.size())));
  if (count.empty() || !(unit.empty() || IsAmong(unit, "us ms s"))) {
    return Error(
        made.line,
        "\\sleep takes a whole number or a variable, and then us, ms or s.");
  }
  made.kind = Kind::kSleep;
  return Parse(count + (unit == "us"   ? ""
                        : unit == "ms" ? " * 1000"
                                       : " * 1000000"),
               made);
}

// Before 9.6: \setrandom name least most [distribution [parameter]]
absl::Status ScriptReader::ReadSetRandom(std::string_view rest,
                                         ScriptLine& made) {
  std::string arguments(TakeScriptWord(rest));
  arguments.append(", ").append(TakeScriptWord(rest));
  const std::string shape = LowerCase(TakeScriptWord(rest));
  if (!rest.empty()) arguments.append(", ").append(rest);
  const bool is_uniform = shape.empty() || shape == "uniform";
  return Parse(
      (is_uniform ? "random" : "random_" + shape) + "(" + arguments + ")",
      made);
}

absl::Status ScriptReader::ReadBranch(const std::string& name,
                                      ScriptLine& made) {
  made.kind = name == "if"     ? Kind::kIf
              : name == "elif" ? Kind::kElif
              : name == "else" ? Kind::kElse
                               : Kind::kEndif;
  if (made.kind == Kind::kIf) {
    open_ifs_.push_back({made.line});
    if (open_ifs_.size() <= kMostScriptDepth) return absl::OkStatus();
    return Error(made.line, absl::StrCat("\\if may be nested ",
                                         kMostScriptDepth, " deep."));
  }
  if (open_ifs_.empty()) return Error(made.line, "\\" + name + " has no \\if.");
  if (made.kind == Kind::kEndif) {
    open_ifs_.pop_back();
  } else if (std::exchange(open_ifs_.back().has_else,
                           made.kind == Kind::kElse)) {
    return Error(made.line, "\\" + name + " comes after \\else.");
  }
  return absl::OkStatus();
}

absl::Status ScriptReader::ReadCapture(const std::string& name,
                                       std::string_view rest, int line) {
  if (lines_.empty() || lines_.back().kind != Kind::kSql ||
      lines_.back().capture != ScriptLine::Capture::kNone) {
    return Error(line, "\\" + name + " must follow an SQL command.");
  }
  if (pipeline_line_)
    return Error(line, "\\" + name + " cannot be in a pipeline.");
  if (LengthOfName(rest) < rest.size()) {
    return Error(line, Quoted(rest) + " cannot begin a variable's name.");
  }
  // \aset takes the results of all that "\;" joins, and \gset the last.
  for (auto one = lines_.rbegin(); one != lines_.rend(); ++one) {
    one->capture = name == "gset" ? ScriptLine::Capture::kGset
                                  : ScriptLine::Capture::kAset;
    one->prefix = rest;
    if (name == "gset" || !one->is_after_joint) break;
  }
  return absl::OkStatus();
}

absl::Status ScriptReader::ReadPipeline(const std::string& name, int line) {
  const bool starts = name == "startpipeline";
  if (starts == pipeline_line_.has_value()) {
    return Error(line, starts ? "a pipeline is already open."
                              : "\\" + name + " has no \\startpipeline.");
  }
  if (starts) pipeline_line_ = line;
  if (name == "endpipeline") pipeline_line_.reset();
  is_pipeline_empty_ = true;
  return absl::OkStatus();
}

absl::Status ScriptReader::ReadCommand() {
  ScriptLine made{Kind::kSet, line_};
  Take(1);
  const std::string command = TakeCommand();
  std::string_view rest = command;
  const std::string name = LowerCase(rest.substr(0, LengthOfName(rest)));
  rest = Trimmed(rest.substr(name.size()));
  is_after_joint_ = false;
  if (!rest.empty() &&
      (name.ends_with("pipeline") || IsAmong(name, "else endif"))) {
    return Error(made.line, "\\" + name + " takes no argument.");
  }
  if (IsAmong(name, "gset aset")) return ReadCapture(name, rest, made.line);
  if (IsAmong(name, "startpipeline syncpipeline endpipeline")) {
    return ReadPipeline(name, made.line);
  }
  if (IsAmong(name, "set setrandom")) {
    const size_t length = LengthOfName(rest);
    if (length == 0)
      return Error(made.line, "\\" + name + " needs a variable's name.");
    made.variable = variables_.NumberOf(rest.substr(0, length));
    rest.remove_prefix(length);
    LWSIM_RETURN_IF_ERROR(name == "set" ? Parse(rest, made)
                                        : ReadSetRandom(rest, made));
  } else if (name == "sleep") {
    LWSIM_RETURN_IF_ERROR(ReadSleep(rest, made));
  } else if (IsAmong(name, "if elif else endif")) {
    LWSIM_RETURN_IF_ERROR(ReadBranch(name, made));
    if (IsAmong(name, "if elif")) LWSIM_RETURN_IF_ERROR(Parse(rest, made));
  } else if (IsAmong(name, "shell setshell")) {
    return Error(made.line,
                 "\\" + name +
                     " is not modelled; use \\set or -D for a value, "
                     "and \\sleep for a delay.");
  } else {
    return Error(
        made.line,
        "pgbench has no command " + Quoted(name) +
            DidYouMean(name, {"set", "sleep", "if", "elif", "else", "endif",
                              "gset", "aset", "startpipeline", "endpipeline"}));
  }
  lines_.push_back(std::move(made));
  return absl::OkStatus();
}

}  // namespace lwsim::internal
