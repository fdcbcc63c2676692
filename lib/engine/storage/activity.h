#ifndef LWSIM_LIB_ENGINE_STORAGE_ACTIVITY_H_
#define LWSIM_LIB_ENGINE_STORAGE_ACTIVITY_H_

#include <cstdint>
#include <map>
#include <string>

namespace lwsim::internal {

// What one backend has done, beside taking locks. docs/results.md explains
// each.
struct Activity {
  void AddTo(std::map<std::string, uint64_t>& totals) const {
    totals["buffer_misses"] += buffer_misses;
    totals["buffer_writes"] += buffer_writes;
    totals["disk_reads"] += disk_reads;
    totals["hints_refused"] += hints_refused;
    totals["hints_set"] += hints_set;
    totals["hot_updates"] += hot_updates;
    totals["moved_updates"] += moved_updates;
    totals["prunes"] += prunes;
    totals["row_wait_ns"] += row_wait_ns;
    totals["row_waits"] += row_waits;
    totals["sequential_scans"] += sequential_scans;
    totals["deletes"] += deletes;
    totals["fast_path_overflows"] += fast_path_overflows;
    totals["index_splits"] += index_splits;
    totals["inserts"] += inserts;
    totals["multixacts"] += multixacts;
    totals["subtransactions"] += subtransactions;
  }

  uint64_t buffer_misses = 0;
  uint64_t buffer_writes = 0;
  uint64_t disk_reads = 0;
  uint64_t hints_refused = 0;
  uint64_t hints_set = 0;
  uint64_t hot_updates = 0;
  uint64_t moved_updates = 0;
  uint64_t prunes = 0;
  uint64_t row_wait_ns = 0;
  uint64_t row_waits = 0;
  uint64_t sequential_scans = 0;
  uint64_t deletes = 0;
  uint64_t fast_path_overflows = 0;
  uint64_t index_splits = 0;
  uint64_t inserts = 0;
  uint64_t multixacts = 0;
  uint64_t subtransactions = 0;

  // These two measure the host's work, and are not reported.
  uint64_t Steps() const { return steps + tuples_seen / 8; }
  uint64_t steps = 0;  // Pages read, relations locked and commands.
  uint64_t tuples_seen = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_ACTIVITY_H_
