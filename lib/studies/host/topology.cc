#include "studies/host/topology.h"

#include <hwloc.h>

#include <memory>

namespace lwsim::internal {

absl::StatusOr<Topology> FindTopology() {
  hwloc_topology_t host = nullptr;
  if (hwloc_topology_init(&host) != 0) throw std::bad_alloc();
  const std::shared_ptr<hwloc_topology> owner(host, hwloc_topology_destroy);
  hwloc_topology_set_flags(host,
                           HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                               HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
  if (hwloc_topology_load(host) != 0) {
    return absl::UnavailableError("hwloc cannot read this machine's topology");
  }
  const auto kb_of = [&](hwloc_obj_type_t level) {
    const hwloc_obj* cache = hwloc_get_obj_by_type(host, level, 0);
    return cache ? static_cast<double>(cache->attr->cache.size) / 1024 : 0;
  };
  Topology topology = {
      .model = "An unnamed CPU",
      .cores = {},
      .threads = hwloc_get_nbobjs_by_type(host, HWLOC_OBJ_PU),
      .nodes = hwloc_get_nbobjs_by_type(host, HWLOC_OBJ_NUMANODE),
      .l2_kb = kb_of(HWLOC_OBJ_L2CACHE),
      .l3_kb = kb_of(HWLOC_OBJ_L3CACHE)};
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(host, HWLOC_OBJ_PU, cpu)) !=
         nullptr) {
    if (cpu->parent->type != HWLOC_OBJ_CORE || cpu->sibling_rank == 0)
      topology.cores.push_back(static_cast<int>(cpu->os_index));
  }
  if (hwloc_obj_t socket = hwloc_get_obj_by_type(host, HWLOC_OBJ_PACKAGE, 0)) {
    if (const char* model = hwloc_obj_get_info_by_name(socket, "CPUModel"))
      topology.model = model;
  }
  return topology;
}

}  // namespace lwsim::internal
