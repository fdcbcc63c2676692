#ifndef LWSIM_TEST_SQL_PLANNER_SUPPORT_H_
#define LWSIM_TEST_SQL_PLANNER_SUPPORT_H_

#include <memory>
#include <string>

#include "report/text/plan_text.h"
#include "sql/script_support.h"

namespace lwsim::internal {

// The statement is on line 2, and has a variable :n.
inline Sources InLibrary(const std::string& sql) {
  return SourcesOf("\\set n random(1000, 8000)\n" + sql, kLibrarySchema);
}

// The nodes, from the top, with " / " between them.
inline std::string OutlineOf(const Statement& statement,
                             const Catalog& catalog) {
  const std::string text = FormatNodes(statement, catalog);
  std::string outline;
  for (size_t start = 0; start < text.size();) {
    start = text.find_first_not_of(" ->", start);
    const size_t end = text.find('\n', start);
    outline += (outline.empty() ? "" : " / ") + text.substr(start, end - start);
    start = end + 1;
  }
  return outline;
}

inline std::string OutlineOf(const std::string& sql) {
  const auto program = Compiled(InLibrary(sql));
  return OutlineOf(LastStatementOf(*program), program->catalog);
}

}  // namespace lwsim::internal

#endif  // LWSIM_TEST_SQL_PLANNER_SUPPORT_H_
