#ifndef LWSIM_LIB_SQL_OBJECT_IDS_H_
#define LWSIM_LIB_SQL_OBJECT_IDS_H_

#include "plan/catalog.h"
#include "sql/schema.h"

namespace lwsim::internal {

// Gives each relation the OID that it would have in a new cluster of 18, where
// types, constraints and defaults take theirs from the same counter. A foreign
// key or an index that was added later is reckoned as if it came with its
// table.
void AssignOids(const Schema& schema, Catalog& catalog);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SQL_OBJECT_IDS_H_
