// What relation_locks.h's rule comes to for one statement, with its likely
// parameters.

#ifndef LWSIM_PLAN_STATEMENT_LOCKS_H_
#define LWSIM_PLAN_STATEMENT_LOCKS_H_

#include <string>
#include <vector>

#include "plan/catalog.h"
#include "plan/statement.h"

namespace lwsim::internal {

struct RelationLock {
  enum class Stage : uint8_t { kParsing, kPlanning, kExecution };

  RelationId relation;
  std::string name;
  HeavyMode mode;
  Stage stage;  // The first that takes it.
};

// Each relation once for each mode, those of the foreign keys' statements too.
// A generic plan's are those of using it again.
std::vector<RelationLock> LocksOf(const Statement& statement,
                                  const Catalog& catalog, bool is_generic);

// The leaves that one execution of a table's source would read.
std::vector<TableId> LeavesScanned(const Source& source,
                                   const Statement& statement,
                                   const Catalog& catalog);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_STATEMENT_LOCKS_H_
