#include "sql/script_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

using Kind = ScriptLine::Kind;

bool IsBlank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

// Takes it, and the blanks around it.
std::string_view TakeArgument(std::string_view& text) {
  text = Trimmed(text);
  const auto length = static_cast<size_t>(
      std::find_if(text.begin(), text.end(), IsBlank) - text.begin());
  const std::string_view word = text.substr(0, length);
  text = Trimmed(text.substr(length));
  return word;
}

class ScriptReader {
 public:
  ScriptReader(std::string_view text, const std::string& file,
               VariableNames& variables)
      : rest_(text), file_(file), variables_(variables) {}

  absl::StatusOr<std::vector<ScriptLine>> Read();

 private:
  struct OpenIf {
    int line;
    bool has_else = false;
  };

  absl::Status Error(int line, const std::string& message) const {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(file_), ", line ", line, ": ", message));
  }
  std::string_view Take(size_t length);
  absl::Status SkipBlanksAndComments();
  // Of the comment or the quotation that starts `rest_`, or else 0.
  absl::StatusOr<size_t> LengthOfComment() const;
  absl::StatusOr<size_t> LengthOfQuotation(bool has_escapes) const;

  absl::Status ReadSql();
  void AppendSql(std::string_view text, bool is_quoted, ScriptLine& made);
  std::string TakeCommand();
  absl::Status ReadCommand();
  absl::Status ReadSleep(std::string_view rest, ScriptLine& made);
  absl::Status ReadSetRandom(std::string_view rest, ScriptLine& made);
  absl::Status ReadBranch(const std::string& name, ScriptLine& made);
  absl::Status ReadCapture(const std::string& name, std::string_view rest,
                           int line);
  absl::Status ReadPipeline(const std::string& name, int line);
  absl::Status Parse(std::string_view text, ScriptLine& made);

  std::string_view rest_;
  const std::string& file_;
  VariableNames& variables_;
  int line_ = 1;
  std::vector<ScriptLine> lines_;
  std::vector<OpenIf> open_ifs_;
  bool ends_sql_at_line_ends_ = false;
  bool is_after_joint_ = false;
  std::optional<int> pipeline_line_;
  bool is_pipeline_empty_ = true;
};

std::string_view ScriptReader::Take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<int>(std::count(taken.begin(), taken.end(), '\n'));
  return taken;
}

absl::StatusOr<size_t> ScriptReader::LengthOfComment() const {
  if (rest_.starts_with("--")) return std::min(rest_.find('\n'), rest_.size());
  if (!rest_.starts_with("/*")) return 0;
  size_t depth = 0;
  for (size_t at = 0; at + 1 < rest_.size(); ++at) {
    const std::string_view pair = rest_.substr(at, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth = pair == "/*" ? depth + 1 : depth - 1;
    if (depth == 0) return at + 2;
    ++at;
  }
  return Error(line_, "the comment has no end.");
}

absl::StatusOr<size_t> ScriptReader::LengthOfQuotation(bool has_escapes) const {
  size_t opening = rest_[0] == '\'' || rest_[0] == '"' ? 1 : 0;
  if (rest_[0] == '$') {
    const size_t tag = LengthOfName(rest_.substr(1));
    if (rest_.substr(1 + tag).starts_with('$')) opening = tag + 2;
  }
  if (opening == 0) return 0;
  const std::string_view quote = rest_.substr(0, opening);
  for (size_t at = opening; at < rest_.size(); ++at) {
    if (has_escapes && (rest_[at] == '\\' || rest_.substr(at, 2) == "''")) {
      ++at;
    } else if (rest_.substr(at).starts_with(quote)) {
      return at + opening;
    }
  }
  return Error(line_, "the quotation has no end.");
}

absl::Status ScriptReader::SkipBlanksAndComments() {
  while (!rest_.empty()) {
    LWSIM_ASSIGN_OR_RETURN(const size_t comment, LengthOfComment());
    if (comment == 0 && !IsBlank(rest_[0])) break;
    Take(std::max<size_t>(comment, 1));
  }
  return absl::OkStatus();
}

void ScriptReader::AppendSql(std::string_view text, bool is_quoted,
                             ScriptLine& made) {
  while (!text.empty()) {
    const size_t colon = std::min(text.find(':'), text.size());
    const size_t end =
        std::min(text.find_first_not_of(':', colon), text.size());
    const size_t name = end == colon + 1 ? LengthOfName(text.substr(end)) : 0;
    SqlPiece& piece = made.sql.back();
    piece.text += text.substr(0, name > 0 ? colon : end);
    if (name > 0) {
      piece.variable = variables_.NumberOf(text.substr(end, name));
      piece.is_quoted = is_quoted;
      made.sql.emplace_back();
    }
    text.remove_prefix(end + name);
  }
}

// It ends at a semicolon or at a backslash.
absl::Status ScriptReader::ReadSql() {
  ScriptLine made{Kind::kSql, line_};
  made.sql.emplace_back();
  bool is_after_e = false;
  while (!rest_.empty() && rest_[0] != ';' && rest_[0] != '\\' &&
         !(rest_[0] == '\n' && ends_sql_at_line_ends_)) {
    LWSIM_ASSIGN_OR_RETURN(const size_t comment, LengthOfComment());
    LWSIM_ASSIGN_OR_RETURN(const size_t quotation,
                           LengthOfQuotation(is_after_e && rest_[0] == '\''));
    is_after_e = false;
    if (comment > 0) {  // Its line ends keep the later lines' numbers right.
      const int from = line_;
      Take(comment);
      made.sql.back().text += ' ';
      made.sql.back().text.append(static_cast<size_t>(line_ - from), '\n');
    } else if (quotation > 0) {
      const bool is_name = rest_[0] == '"';
      AppendSql(Take(quotation), !is_name, made);
    } else {
      const size_t colons =
          std::min(rest_.find_first_not_of(':'), rest_.size());
      const std::string_view word = Take(
          std::max<size_t>(colons + LengthOfName(rest_.substr(colons)), 1));
      is_after_e = SameName(word, "e");
      AppendSql(word, /*is_quoted=*/false, made);
    }
  }
  std::string& tail = made.sql.back().text;
  while (!tail.empty() && IsBlank(tail.back())) tail.pop_back();
  if (made.sql.size() > 1 || !tail.empty()) {
    made.is_after_joint = std::exchange(is_after_joint_, false);
    made.is_pipelined = pipeline_line_.has_value();
    made.is_batched =
        made.is_after_joint || (made.is_pipelined && !is_pipeline_empty_);
    is_pipeline_empty_ = false;
    lines_.push_back(std::move(made));
  }
  if (rest_.starts_with(';')) {
    Take(1);
    is_after_joint_ = false;
  }
  return absl::OkStatus();
}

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
  std::string arguments(TakeArgument(rest));
  arguments.append(", ").append(TakeArgument(rest));
  const std::string shape = LowerCase(TakeArgument(rest));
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

// Before 9.6 a line was a statement. Here that needs every line to start as one
// does, and none to have a semicolon.
bool HasStatementOnEachLine(std::string_view text) {
  if (text.find(';') != text.npos) return false;
  std::string previous;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = text.substr(start, end - start);
    start = end + 1;
    const std::string word = LowerCase(TakeArgument(line));
    if (word.empty() || word[0] == '\\' || word.starts_with("--")) continue;
    if (!IsAmong(word,
                 "select insert update delete begin start commit end "
                 "rollback abort savepoint release lock") ||
        (word == "select" && previous == "insert") || line.ends_with('(')) {
      return false;
    }
    const bool is_whole = LowerCase(line).find("values") != line.npos;
    previous = is_whole ? "" : word;
  }
  return true;
}

absl::StatusOr<std::vector<ScriptLine>> ScriptReader::Read() {
  if (const size_t odd = rest_.find_first_of(std::string_view("\0\1", 2));
      odd != rest_.npos) {
    Take(odd);
    return Error(line_, "this is not text.");
  }
  ends_sql_at_line_ends_ = HasStatementOnEachLine(rest_);
  while (true) {
    LWSIM_RETURN_IF_ERROR(SkipBlanksAndComments());
    if (rest_.empty()) break;
    if (lines_.size() == kMostScriptCommands) {
      return Error(line_, "a script may have " +
                              WithCommas(kMostScriptCommands) + " commands.");
    }
    if (rest_.starts_with("\\;")) {
      Take(2);
      is_after_joint_ = !lines_.empty() && lines_.back().kind == Kind::kSql;
    } else {
      LWSIM_RETURN_IF_ERROR(rest_[0] == '\\' ? ReadCommand() : ReadSql());
    }
  }
  if (!open_ifs_.empty())
    return Error(open_ifs_.back().line, "\\if has no \\endif.");
  if (pipeline_line_) {
    return Error(*pipeline_line_, "\\startpipeline has no \\endpipeline.");
  }
  if (lines_.empty()) {
    return absl::InvalidArgumentError(Quoted(file_) + " has no commands.");
  }
  return std::move(lines_);
}

}  // namespace

size_t VariableNames::NumberOf(std::string_view name) {
  if (const std::optional<size_t> known = Find(name)) return *known;
  names_.emplace_back(name);
  return numbers_[names_.back()] = names_.size() - 1;
}

std::optional<size_t> VariableNames::Find(std::string_view name) const {
  const auto found = numbers_.find(name);
  if (found == numbers_.end()) return std::nullopt;
  return found->second;
}

size_t LengthOfName(std::string_view text) {
  size_t length = 0;
  for (; length < text.size(); ++length) {
    const auto letter = static_cast<unsigned char>(text[length]);
    const bool is_letter = (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_letter && letter != '_' && letter < 0x80 &&
        !(is_digit && length > 0))
      break;
  }
  return length;
}

absl::StatusOr<std::vector<ScriptLine>> ReadScript(std::string_view text,
                                                   const std::string& file,
                                                   VariableNames& variables) {
  return ScriptReader(text, file, variables).Read();
}

}  // namespace lwsim::internal
