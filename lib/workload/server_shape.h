// What a workload asks of a server.

#ifndef LWSIM_LIB_WORKLOAD_SERVER_SHAPE_H_
#define LWSIM_LIB_WORKLOAD_SERVER_SHAPE_H_

#include "engine/server.h"
#include "workload/workload.h"

namespace lwsim::internal {

inline int AutovacuumWorkers(const Settings& settings) {
  return settings.autovacuum ? static_cast<int>(settings.autovacuum_max_workers)
                             : 0;
}

// The clients have the first numbers, then those beside them, then the workers.
inline ServerShape ShapeFor(const Workload& workload) {
  const Program& program = *workload.program;
  ServerShape shape = {.max_backends = workload.clients +
                                       static_cast<int>(program.beside.size()) +
                                       AutovacuumWorkers(workload.settings),
                       .idle_connections = workload.idle,
                       .oids = std::vector<uint32_t>(program.catalog.relations),
                       .query_ids = program.query_ids};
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
