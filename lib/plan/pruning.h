// Which partitions a source's bounds leave.

#ifndef LWSIM_PLAN_PRUNING_H_
#define LWSIM_PLAN_PRUNING_H_

#include <vector>

#include "plan/catalog.h"
#include "plan/statement.h"

namespace lwsim::internal {

// Replaces `tables` by the source's table and, at every level, the partitions
// that could have a matching row. For one scan, and not for planning, an IN
// list that drives the index counts only with its present value.
void PrunePartitions(const Catalog& catalog, const Source& source,
                     const Datum* slots, ServerFunctions& server,
                     bool is_for_scan, std::vector<TableId>& tables);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_PRUNING_H_
