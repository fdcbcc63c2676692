#include "sql/script_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/script_reader_state.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

// Before 9.6 a line was a statement. Here that needs every line to start as one
// does, and none to have a semicolon.
bool HasStatementOnEachLine(std::string_view text) {
  if (text.find(';') != text.npos) return false;
  std::string previous;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = text.substr(start, end - start);
    start = end + 1;
    const std::string word = LowerCase(TakeScriptWord(line));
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

}  // namespace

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
    if (comment == 0 && !IsScriptBlank(rest_[0])) break;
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
  while (!tail.empty() && IsScriptBlank(tail.back())) tail.pop_back();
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
