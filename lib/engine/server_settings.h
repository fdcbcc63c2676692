#ifndef LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_
#define LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <string_view>

#include "lwsim/lock_design.h"
#include "stats/catalog.h"

namespace lwsim::internal {

// What the engine reads of `--set` and `--lock`. The defaults and the ranges
// are in run/settings.cc. Sizes are in bytes.
struct ServerSettings {
  LockDesign DesignOf(const LockKind& kind) const {
    const auto found = designs.find(kind.name);
    return found != designs.end() ? found->second : LockDesign();
  }

  int64_t shared_buffers = 0;
  int64_t wal_buffers = 0;
  bool synchronous_commit = false;
  bool full_page_writes = false;
  bool commit_record = false;
  bool track_lock_timing = false;
  int64_t first_xid = 0;

  std::chrono::nanoseconds wal_device_latency{};
  int64_t wal_device_bandwidth = 0;
  std::chrono::nanoseconds data_device_latency{};
  int64_t data_device_bandwidth = 0;
  std::chrono::nanoseconds page_copy_cost{};

  std::map<std::string_view, LockDesign> designs;  // By LockKind::name.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_
