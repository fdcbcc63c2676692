// The syntax of PostgreSQL 16 to 18 that a table's definition may have.

#include <algorithm>

#include "sql/schema_text.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

class Respeller {
 public:
  explicit Respeller(const SchemaStatement& statement)
      : statement_(statement), tokens_(statement.tokens) {}

  OlderSpelling Respell() {
    bool is_of_table = false;
    for (size_t at = 1; at < 4; ++at)
      is_of_table = is_of_table || Has(at, "table") || Has(at, "domain");
    for (size_t at = 0; at < tokens_.size(); ++at) {
      std::string& text = tokens_[at].text;
      if (!text.empty() && text[0] >= '0' && text[0] <= '9')
        std::erase(text, '_');
      if (is_of_table && at > 2) RespellAt(at);
    }
    for (size_t at = 0; at < tokens_.size(); ++at) {
      result_.sql += tokens_[at].before;
      if (std::count(unenforced_.begin(), unenforced_.end(), at) != 0)
        result_.unenforced.push_back(result_.sql.size());
      result_.sql += tokens_[at].text;
    }
    return std::move(result_);
  }

 private:
  // Of the tokens as they were written.
  bool Has(size_t at, std::string_view words) const {
    while (!words.empty()) {
      if (!statement_.Has(at++, TakeWord(words))) return false;
    }
    return true;
  }
  bool HasAny(size_t at, std::string_view words) const {
    return at < tokens_.size() &&
           IsAmong(LowerCase(statement_.tokens[at].text), words);
  }
  void Drop(size_t at, size_t count) {
    for (size_t one = at; one < at + count; ++one) tokens_[one].text.clear();
  }
  size_t Closing(size_t open) const {
    size_t at = open;
    for (int depth = 0; at + 1 < tokens_.size(); ++at) {
      depth += (Has(at, "(") ? 1 : 0) - (Has(at, ")") ? 1 : 0);
      if (depth == 0) break;
    }
    return at;
  }

  void RespellAt(size_t at) {
    if (Has(at, "not null")) {
      // NOT NULL as a table's constraint, which names its column.
      const size_t start = Has(at - 2, "constraint") ? at - 2 : at;
      if (HasAny(start - 1, "( , add") && at + 2 < tokens_.size()) {
        Drop(at, 2);
        tokens_[at + 2].text = "CHECK (" + tokens_[at + 2].text + " NOTNULL)";
      } else if (Has(at + 2, "no inherit")) {
        Drop(at + 2, 2);
      }
    } else if (Has(at, "generated always as (")) {
      const size_t close = Closing(at + 3);
      if (Has(close + 1, "virtual")) Drop(close + 1, 1);
      if (!Has(close + 1, "stored")) tokens_[close].text += " STORED";
    } else if (Has(at, "not enforced") && !HasAny(at - 1, "( and or")) {
      Drop(at, 2);
      while (at > 0 && !HasAny(at, "references check")) --at;
      if (Has(at, "references")) unenforced_.push_back(at + 1);
    } else if (Has(at, "enforced") && Has(at - 1, ")")) {
      Drop(at, 1);
    } else if (Has(at, "without overlaps")) {
      Drop(at, 2);
      result_.is_temporal = true;
    } else if (Has(at, "foreign key (")) {
      const size_t close = Closing(at + 2);
      if (Has(close - 3, ", period")) DropPeriods(at);
    } else if (Has(at, "is json") || Has(at, "is not json")) {
      at += Has(at + 1, "not") ? size_t{2} : size_t{1};
      tokens_[at].text = "NULL";
      while (HasAny(++at, "value scalar array object with without unique keys"))
        Drop(at, 1);
    } else if (Has(at, "sequence name")) {
      for (; at < tokens_.size() && !Has(at, ")"); ++at) {
        if (HasAny(at, "logged unlogged")) Drop(at, 1);
      }
    } else if (Has(at, "storage") && !Has(at - 1, "set") &&
               HasAny(at + 1, "plain external extended main")) {
      Drop(at, 2);
    }
  }

  void DropPeriods(size_t at) {
    result_.is_temporal = true;
    for (int left = 2; left > 0 && at < tokens_.size(); ++at) {
      if (Has(at, ", period") && Has(at + 3, ")")) {
        Drop(at + 1, 1);
        --left;
      }
    }
  }

  const SchemaStatement& statement_;
  std::vector<SchemaToken> tokens_;
  std::vector<size_t> unenforced_;  // Tokens.
  OlderSpelling result_;
};

}  // namespace

OlderSpelling InOlderWords(const SchemaStatement& statement) {
  return Respeller(statement).Respell();
}

}  // namespace lwsim::internal
