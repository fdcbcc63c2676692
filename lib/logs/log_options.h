#ifndef LWSIM_LIB_LOGS_LOG_OPTIONS_H_
#define LWSIM_LIB_LOGS_LOG_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "stats/release.h"

namespace lwsim::internal {

enum class Breakdown { kNone, kByLock, kByProcess };

// What the user knows and a log does not say, and what the user wants of it.
struct LogOptions {
  std::optional<Release> server = {};
  // These place the ids of a server before 9.6. 0 is unknown.
  int64_t shared_buffers = 0;  // In pages.
  int64_t max_connections = 0;
  int64_t clog_slots = 0;
  int64_t buffer_partitions = 0;

  // Sum the processes' lines across headings, restarts and files.
  bool merge = false;

  Breakdown breakdown = Breakdown::kNone;
  std::string lock = {};  // The class to break down; empty for all.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LOG_OPTIONS_H_
