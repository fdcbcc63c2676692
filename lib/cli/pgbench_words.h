// Lets a pgbench command line run as it stands. Its words are split as pgbench
// splits them, and only the command's own options go on to the parser.

#ifndef LWSIM_LIB_CLI_PGBENCH_WORDS_H_
#define LWSIM_LIB_CLI_PGBENCH_WORDS_H_

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace lwsim::internal {

// An option of the command itself. It wins over pgbench's of the same name.
struct OwnOption {
  char letter;  // Or 0.
  std::string name;
  bool takes_value;
};

struct PgbenchWords {
  // A sentence that names what was ignored, or "" if nothing was.
  std::string Note() const;

  std::vector<std::string> own;  // In their long forms, with values apart.
  std::map<std::string_view, std::set<std::string>> ignored;  // By reason.
  std::string answer;  // To print in place of a run, as for -V.
};

// Fails, with the reason, for an option that is unknown or cannot be honoured.
absl::Status SortPgbenchWords(std::span<const std::string> words,
                              const std::vector<OwnOption>& own_options,
                              PgbenchWords& sorted);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_PGBENCH_WORDS_H_
