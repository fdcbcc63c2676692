// What a workload asks of a server.

#ifndef LWSIM_LIB_WORKLOAD_SERVER_SHAPE_H_
#define LWSIM_LIB_WORKLOAD_SERVER_SHAPE_H_

#include "engine/server.h"
#include "plan/relation_locks.h"
#include "workload/workload.h"

namespace lwsim::internal {

inline int AutovacuumWorkers(const Settings& settings) {
  return settings.autovacuum ? static_cast<int>(settings.autovacuum_max_workers)
                             : 0;
}

// Roughly, of the tables and indexes that the scripts reach.
inline size_t LoadedPages(const Catalog& catalog) {
  size_t bytes = 0;
  for (const TableDefinition& table : catalog.tables) {
    if (table.loaded != nullptr)
      bytes += table.loaded->size() * (table.row_bytes + 8) * 100 /
               static_cast<size_t>(table.fillfactor);
  }
  for (const IndexDefinition& index : catalog.indexes) {
    if (index.loaded != nullptr)
      bytes += index.loaded->size() * (index.entry_bytes + 8);
  }
  return bytes / kPageSize + catalog.relations;
}

// Each scan of a join keeps a leaf, a heap page and a page of the map pinned.
inline size_t MostPinsPerBackend(const Program& program) {
  size_t most_scans = 1;
  for (const Script& script : program.scripts) {
    for (const ScriptCommand& command : script.commands) {
      size_t scans = 0;
      ForEachTableSource(command.statement.query,
                         [&](const Source& /*source*/) { ++scans; });
      most_scans = std::max(most_scans, scans);
    }
  }
  return kMaxPinsPerBackend + 3 * (most_scans - 1);
}

// The clients have the first numbers, then those beside them, then the workers.
inline ServerShape ShapeFor(const Workload& workload) {
  const Program& program = *workload.program;
  ServerShape shape = {.max_backends = workload.clients +
                                       static_cast<int>(program.beside.size()) +
                                       AutovacuumWorkers(workload.settings),
                       .idle_connections = workload.idle,
                       .oids = std::vector<uint32_t>(program.catalog.relations),
                       .query_ids = program.query_ids,
                       .expected_pages = LoadedPages(program.catalog)};
  const auto note = [&](const auto& relations) {
    for (const auto& one : relations) shape.oids[one.relation] = one.oid;
  };
  note(program.catalog.tables);
  note(program.catalog.indexes);
  note(program.catalog.sequences);
  return shape;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SERVER_SHAPE_H_
