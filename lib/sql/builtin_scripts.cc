#include "sql/builtin_scripts.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kMostStatementRepeats = 10'000;

// Draws a key for each repeat, from its own slice of the table.
std::string DrawKeys(const char* key, const char* rows, int64_t repeats) {
  if (repeats == 1)
    return absl::StrCat("\\set ", key, " random(1, ", rows, ")\n");
  std::string text;
  for (int64_t i = 0; i < repeats; ++i) {
    const std::string first =
        absl::StrCat(rows, " * ", i, " / ", repeats, " + 1");
    absl::StrAppend(&text, "\\set ", key, i + 1, " random(", first,
                    ", greatest(", first, ", ", rows, " * ", i + 1, " / ",
                    repeats, "))\n");
  }
  return text;
}

// "#" stands for the number of the repeat.
std::string Repeated(const char* statement, int64_t repeats) {
  std::string text;
  for (int64_t i = 1; i <= repeats; ++i) {
    absl::StrAppend(
        &text,
        absl::StrReplaceAll(statement,
                            {{"#", repeats == 1 ? "" : absl::StrCat(i)}}),
        ";\n");
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> BuiltInScript(std::string_view name,
                                          int64_t repeats) {
  LWSIM_ASSIGN_OR_RETURN(
      const size_t number,
      FindName("script", name, {"tpcb-like", "simple-update", "select-only"}));
  LWSIM_RETURN_IF_ERROR(
      CheckRange("statement_repeats", repeats, 1, kMostStatementRepeats));
  const bool is_tpcb = number == 0;
  // Every script draws a delta first, so that all draw the same accounts.
  std::string text = "\\set delta random(-5000, 5000)\n" +
                     DrawKeys("aid", "100000 * :scale", repeats);
  const std::string select = Repeated(
      "SELECT abalance FROM pgbench_accounts WHERE aid = :aid#", repeats);
  if (number == 2) {
    return text + (repeats == 1 ? select : "BEGIN;\n" + select + "END;\n");
  }
  if (is_tpcb) {
    text += DrawKeys("tid", "10 * :scale", repeats);
    text += DrawKeys("bid", ":scale", repeats);
  }
  text += "BEGIN;\n";
  text += Repeated(
      "UPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = "
      ":aid#",
      repeats);
  text += select;
  if (is_tpcb) {
    text += Repeated(
        "UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = "
        ":tid#",
        repeats);
    text += Repeated(
        "UPDATE pgbench_branches SET bbalance = bbalance + :delta WHERE bid = "
        ":bid#",
        repeats);
  }
  const std::string insert = absl::StrCat(
      "INSERT INTO pgbench_history (tid, bid, aid, delta, mtime) VALUES (",
      is_tpcb ? ":tid#, :bid#" : "1, 1", ", :aid#, :delta, CURRENT_TIMESTAMP)");
  return text + Repeated(insert.c_str(), repeats) + "END;\n";
}

}  // namespace lwsim::internal
