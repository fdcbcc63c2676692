#ifndef LWSIM_LIB_WORKLOAD_TABLES_H_
#define LWSIM_LIB_WORKLOAD_TABLES_H_

#include <cstddef>
#include <numeric>

#include "engine/access/history.h"
#include "engine/access/table.h"

namespace lwsim::internal {

// pgbench's tables at one scale, with the row sizes of a real server.
struct Schema {
  Schema(int scale, bool logged)
      // A full page takes its 61 rows and as many redirects.
      : accounts{"pgbench_accounts",
                 1,
                 {128, 103, 128, false},
                 100'000 * static_cast<Key>(scale),
                 logged},
        tellers{"pgbench_tellers",
                3,
                {40, 18, kMaxLinesPerPage, true},
                10 * static_cast<Key>(scale),
                logged},
        branches{"pgbench_branches",
                 5,
                 {32, 14, kMaxLinesPerPage, true},
                 static_cast<Key>(scale),
                 logged} {}

  // Of heaps and indexes, as loaded.
  size_t Pages() const {
    size_t pages = 0;
    for (const TableShape& table : {accounts, tellers, branches}) {
      const std::vector<Block> levels = IndexLevels(table.rows);
      pages += std::accumulate(levels.begin(), levels.end(),
                               size_t{table.LoadedBlocks()});
    }
    return pages;
  }

  static constexpr RelationId kHistoryId = 7;

  TableShape accounts;
  TableShape tellers;
  TableShape branches;
};

template <Platform P>
struct Tables : InPlatformMemory<P> {
  explicit Tables(const Schema& schema)
      : accounts(schema.accounts),
        tellers(schema.tellers),
        branches(schema.branches),
        history(Schema::kHistoryId, schema.accounts.logged) {}

  // In pgbench's order, so that a small cache keeps the indexes.
  void Preload(KernelCache<P>& kernel) const {
    for (const Table<P>* table : {&accounts, &tellers, &branches}) {
      kernel.Preload(table->heap().shape().id,
                     table->heap().relation().blocks());
    }
    for (const Table<P>* table : {&accounts, &tellers, &branches}) {
      kernel.Preload(table->index().id(), table->index().blocks());
    }
  }

  Table<P> accounts;
  Table<P> tellers;
  Table<P> branches;
  History<P> history;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_TABLES_H_
