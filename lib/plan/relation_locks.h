// Which relations a statement locks, and when. The executor takes these locks,
// and `lwsim plan` prints them.
//
// Parsing locks the tables that are named. Planning locks each partition that
// it cannot prune, and every index of each, used or not. A generic plan skips
// both, but then locks all its partitions, since it was made with no parameter
// to prune by. Either way, execution locks the indexes that it scans or
// maintains.

#ifndef LWSIM_PLAN_RELATION_LOCKS_H_
#define LWSIM_PLAN_RELATION_LOCKS_H_

#include <optional>
#include <span>
#include <vector>

#include "plan/catalog.h"
#include "plan/statement.h"

namespace lwsim::internal {

// Calls visit(source) for each table that the query or a subquery reads.
template <class Visit>
void ForEachTableSource(const Query& query, const Visit& visit) {
  for (const Source& source : query.sources) {
    if (source.kind == Source::Kind::kTable) visit(source);
    if (source.subquery != nullptr) ForEachTableSource(*source.subquery, visit);
  }
}

// The table whose rows it changes, or else the first whose rows it locks.
inline std::optional<TableId> TableOfRowLocks(const Statement& statement) {
  if (statement.modification) return statement.modification->table;
  std::optional<TableId> table;
  ForEachTableSource(statement.query, [&](const Source& source) {
    if (source.row_lock && !table) table = source.table;
  });
  return table;
}

// Appends `table`, and at every level the partitions that `ranges` leave.
inline void ExpandPartitions(const Catalog& catalog, TableId table,
                             std::span<const ColumnRange> ranges,
                             std::vector<TableId>& tables) {
  const size_t first = tables.size();
  tables.push_back(table);
  for (size_t at = first; at < tables.size(); ++at) {
    const TableDefinition& one = catalog.tables[tables[at]];
    if (one.is_partitioned()) one.partitions->Prune(ranges, tables);
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_RELATION_LOCKS_H_
