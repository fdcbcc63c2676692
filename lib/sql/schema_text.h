// A schema's file, cut into statements as psql would cut it.

#ifndef LWSIM_SQL_SCHEMA_TEXT_H_
#define LWSIM_SQL_SCHEMA_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

struct SchemaToken {
  bool Is(std::string_view word) const;  // In any letter case.

  std::string_view before;  // White space and comments.
  std::string text;
};

struct SchemaStatement {
  bool Has(size_t at, std::string_view word) const {
    return at < tokens.size() && tokens[at].Is(word);
  }

  std::vector<SchemaToken> tokens;
  int line = 1;
  std::string_view copy_data;  // The lines after COPY ... FROM stdin.
};

// The results view `text`. psql's variables are filled in, and those of its
// commands that could change the schema are refused.
absl::StatusOr<std::vector<SchemaStatement>> SplitSchema(
    std::string_view text, const std::string& file);

// The parser has PostgreSQL 15's grammar, so what later versions write in a
// table's definition is put in older words.
struct OlderSpelling {
  std::string sql;
  // Where `sql` names the table of a foreign key that was NOT ENFORCED.
  std::vector<size_t> unenforced;
  bool is_temporal = false;  // It had WITHOUT OVERLAPS or PERIOD.
};
OlderSpelling InOlderWords(const SchemaStatement& statement);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_SCHEMA_TEXT_H_
