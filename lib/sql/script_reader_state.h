// The workings of ReadScript.

#ifndef LWSIM_SQL_SCRIPT_READER_STATE_H_
#define LWSIM_SQL_SCRIPT_READER_STATE_H_

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "sql/script_reader.h"

namespace lwsim::internal {

inline bool IsScriptBlank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

// Takes it, and the blanks around it.
inline std::string_view TakeScriptWord(std::string_view& text) {
  text = Trimmed(text);
  const auto length = static_cast<size_t>(
      std::find_if(text.begin(), text.end(), IsScriptBlank) - text.begin());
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
  using Kind = ScriptLine::Kind;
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

  // script_reader_commands.cc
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

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCRIPT_READER_STATE_H_
