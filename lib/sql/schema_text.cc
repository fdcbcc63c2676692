#include "sql/schema_text.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/parse_tree.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

class SchemaSplitter {
 public:
  SchemaSplitter(std::string_view text, const std::string& file)
      : text_(text), file_(file) {}

  absl::StatusOr<std::vector<SchemaStatement>> Split() {
    while (true) {
      const size_t blank = at_;
      LWSIM_RETURN_IF_ERROR(SkipBlanks());
      if (at_ == text_.size()) break;
      if (text_[at_] == '\\') {
        LWSIM_RETURN_IF_ERROR(ReadCommand());
      } else if (text_[at_] == ';' && depth_ <= 0) {
        ++at_;
        LWSIM_RETURN_IF_ERROR(EndStatement());
      } else {
        LWSIM_RETURN_IF_ERROR(ReadToken(text_.substr(blank, at_ - blank)));
      }
    }
    LWSIM_RETURN_IF_ERROR(EndStatement());
    return std::move(statements_);
  }

 private:
  static bool IsInName(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           (c >= '0' && c <= '9') || (c & 0x80) != 0;
  }
  bool Sees(std::string_view what) const {
    return text_.substr(at_).starts_with(what);
  }
  size_t EndOfName(size_t from) const {
    while (from < text_.size() && IsInName(text_[from])) ++from;
    return from;
  }
  size_t EndOfLine() const {
    return std::min(text_.find('\n', at_), text_.size());
  }
  // Offsets are asked for in order.
  int LineOf(size_t offset) {
    for (; counted_ < offset; ++counted_) line_ += text_[counted_] == '\n';
    return line_;
  }
  absl::Status ErrorAt(size_t offset, const std::string& message) {
    return absl::InvalidArgumentError(PlaceInFile(file_, LineOf(offset)) +
                                      ": " + message);
  }

  absl::Status SkipBlanks() {
    size_t start = at_;
    for (int comments = 0; at_ < text_.size() || comments > 0;) {
      if (at_ == text_.size()) return ErrorAt(start, "the comment never ends.");
      if (Sees("/*")) {
        if (comments++ == 0) start = at_;
        at_ += 2;
      } else if (comments > 0 && Sees("*/")) {
        --comments;
        at_ += 2;
      } else if (comments == 0 && Sees("--")) {
        at_ = EndOfLine();
      } else if (comments > 0 || Trimmed(text_.substr(at_, 1)).empty()) {
        ++at_;
      } else {
        break;
      }
    }
    return absl::OkStatus();
  }

  // Past the closing quote, or npos.
  size_t EndOfQuotation(size_t open, bool has_escapes) const {
    for (size_t at = open + 1; at < text_.size(); ++at) {
      if (text_[at] == text_[open] &&
          text_.substr(at + 1, 1) != text_.substr(open, 1))
        return at + 1;
      if (text_[at] == text_[open] || (has_escapes && text_[at] == '\\')) ++at;
    }
    return text_.npos;
  }

  size_t EndOfToken() const {
    if (Sees("'") || Sees("\"")) return EndOfQuotation(at_, false);
    if (Sees("E'") || Sees("e'")) return EndOfQuotation(at_ + 1, true);
    if (Sees("::")) return at_ + 2;
    size_t end = EndOfName(at_ + 1);
    if (Sees("$") && text_.substr(end, 1) == "$") {
      const std::string_view tag = text_.substr(at_, end + 1 - at_);
      end = text_.find(tag, end + 1);
      return end == text_.npos ? end : end + tag.size();
    }
    if (!IsInName(text_[at_])) return at_ + 1;
    while (text_.substr(end, 1) == "$") end = EndOfName(end + 1);
    return end;
  }

  absl::Status ReadToken(std::string_view before) {
    const size_t start = at_;
    if (current_.tokens.empty()) {
      current_.line = LineOf(start);
      before = {};
    }
    if (Sees(":")) {
      const size_t end = EndOfName(at_ + 1);
      const auto found = variables_.find(text_.substr(at_ + 1, end - at_ - 1));
      if (found != variables_.end()) {
        current_.tokens.push_back({before, std::string(found->second)});
        at_ = end;
        return absl::OkStatus();
      }
    }
    at_ = EndOfToken();
    if (at_ == text_.npos) return ErrorAt(start, "the quotation never ends.");
    SchemaToken token = {before, std::string(text_.substr(start, at_ - start))};
    // A semicolon in parentheses, or in a function's BEGIN ATOMIC, ends
    // nothing.
    if (token.Is("atomic") && current_.Has(current_.tokens.size() - 1, "begin"))
      is_in_body_ = true;
    if (token.Is("(") ||
        (is_in_body_ && (token.Is("atomic") || token.Is("case"))))
      ++depth_;
    if (token.Is(")") || (is_in_body_ && token.Is("end"))) --depth_;
    current_.tokens.push_back(std::move(token));
    return absl::OkStatus();
  }

  absl::Status ReadCommand() {
    const size_t start = at_;
    const size_t end = EndOfName(start + 1);
    const std::string_view name = text_.substr(start + 1, end - start - 1);
    at_ = EndOfLine();
    std::string_view rest = Trimmed(text_.substr(end, at_ - end));
    if (name == "g") return EndStatement();
    if (name == "set") {
      const std::string_view variable = TakeWord(rest);
      rest = Trimmed(rest);
      if (rest.size() > 1 && rest.starts_with('\'') && rest.ends_with('\''))
        rest = rest.substr(1, rest.size() - 2);
      if (!variable.empty()) variables_[variable] = rest;
    } else if (!IsAmong(name,
                        "restrict unrestrict connect c echo qecho warn timing "
                        "encoding pset unset conninfo a t x o out l d*")) {
      return ErrorAt(start,
                     "psql's \\" + Printable(name, 40) + " is not modelled; " +
                         (IsAmong(name, "i ir include*")
                              ? "give each file with a --schema of its own."
                              : "run the file, and give what `pg_dump "
                                "--schema-only` then prints."));
    }
    return absl::OkStatus();
  }

  absl::Status EndStatement() {
    if (current_.Has(0, "copy") &&
        std::any_of(current_.tokens.begin(), current_.tokens.end(),
                    [](const SchemaToken& one) { return one.Is("stdin"); })) {
      const size_t from = EndOfLine();
      const size_t to = text_.find("\n\\.", from);
      if (to == text_.npos)
        return ErrorAt(at_, "COPY's data does not end with a line of \\.");
      current_.copy_data = text_.substr(from + 1, to - from);
      at_ = to + 3;
    }
    if (!current_.tokens.empty())
      statements_.push_back(std::exchange(current_, {}));
    depth_ = 0;
    is_in_body_ = false;
    return absl::OkStatus();
  }

  std::string_view text_;
  const std::string& file_;
  size_t at_ = 0;
  size_t counted_ = 0;
  int line_ = 1;
  int depth_ = 0;
  bool is_in_body_ = false;
  std::map<std::string_view, std::string_view> variables_;
  SchemaStatement current_;
  std::vector<SchemaStatement> statements_;
};

}  // namespace

bool SchemaToken::Is(std::string_view word) const {
  return SameName(text, word);
}

absl::StatusOr<std::vector<SchemaStatement>> SplitSchema(
    std::string_view text, const std::string& file) {
  return SchemaSplitter(text, file).Split();
}

}  // namespace lwsim::internal
