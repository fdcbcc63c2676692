// A run, described in checked values. run/options.h makes one from RunOptions.

#ifndef LWSIM_LIB_WORKLOAD_WORKLOAD_H_
#define LWSIM_LIB_WORKLOAD_WORKLOAD_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "locks/lock_choices.h"

namespace lwsim::internal {

enum class Script : uint8_t { kTpcbLike, kSimpleUpdate, kSelectOnly };
enum class Protocol : uint8_t { kSimple, kExtended, kPrepared };

struct WeightedScript {
  Script script;
  uint32_t weight;
};

struct Workload {
  int clients = 0;
  int scale = 0;
  // Exactly one of these is set.
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<uint64_t> transactions_per_client;
  std::vector<WeightedScript> scripts;
  Protocol protocol = Protocol::kSimple;
  std::optional<double> rate;
  bool logged = true;
  uint64_t seed = 0;
  Settings settings;
  LockChoices locks;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_WORKLOAD_H_
