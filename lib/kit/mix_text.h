// The parts of a LockMix, as users type them. A message lacks the option's
// name.

#ifndef LWSIM_LIB_KIT_MIX_TEXT_H_
#define LWSIM_LIB_KIT_MIX_TEXT_H_

#include <chrono>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "lwsim/internal/lock_load.h"

namespace lwsim::internal {

// With nothing inside a lock or between holds, a case measures the lock's own
// instructions, and rewards a lock that lets one thread keep it. This is
// nearer to a hot lock in a server.
inline constexpr LockMix kTypicalMix = {.writes = {1, 12},
                                        .hold = std::chrono::nanoseconds(200),
                                        .think = std::chrono::microseconds(1)};

absl::Status ReadPause(const std::string& text,
                       std::optional<std::chrono::nanoseconds>& time);
absl::Status ReadShare(const std::string& text, std::optional<Share>& share);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_MIX_TEXT_H_
