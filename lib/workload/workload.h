// A run, described in checked values. run/options.h makes one from RunOptions.

#ifndef LWSIM_LIB_WORKLOAD_WORKLOAD_H_
#define LWSIM_LIB_WORKLOAD_WORKLOAD_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "config/settings.h"
#include "locks/lock_choices.h"
#include "plan/script.h"

namespace lwsim::internal {

enum class Protocol : uint8_t { kSimple, kExtended, kPrepared };

struct Workload {
  int clients = 0;
  int idle = 0;
  // Exactly one of these is set.
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<uint64_t> transactions_per_client;
  std::shared_ptr<const Program> program;
  Protocol protocol = Protocol::kSimple;
  std::optional<double> rate;
  uint64_t seed = 0;
  Settings settings;
  LockChoices locks;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_WORKLOAD_H_
