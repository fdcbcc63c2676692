// Makes a run's result speak as the server that it models.

#ifndef LWSIM_LIB_STATS_DIALECT_H_
#define LWSIM_LIB_STATS_DIALECT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "lwsim/result.h"
#include "stats/release.h"

namespace lwsim::internal {

struct LockNumbering {
  std::string_view server;  // As FindRelease takes it.
  int64_t shared_buffers;   // In pages.
};

// Gives `locks` that server's labels, and `lines_by_client` its ids or its
// tranches. Addresses are made up, and the same in every run.
void NameLocksAs(const LockNumbering& numbering, Result& result);

// That of July 2011 if `server` is not a release.
Release ReleaseOrDefault(std::string_view server);

// The server's line, without its "PID n " and with a newline.
std::string FormatLockLine(const LockLine& line,
                           LineFormat format = LineFormat::kIds);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_DIALECT_H_
