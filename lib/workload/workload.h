// A run, described in checked values. run/options.h makes one from RunOptions.

#ifndef LWSIM_LIB_WORKLOAD_WORKLOAD_H_
#define LWSIM_LIB_WORKLOAD_WORKLOAD_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/plan.h"
#include "engine/server_settings.h"

namespace lwsim::internal {

// The defaults, ranges and meanings are in run/settings.cc.
struct Settings : ServerSettings {
  std::chrono::nanoseconds checkpoint_timeout{};
  int64_t checkpoint_segments = 0;
  int64_t checkpoint_completion_target = 0;  // In thousandths.
  bool sorted_checkpoints = false;
  std::chrono::nanoseconds bgwriter_delay{};
  int64_t bgwriter_lru_maxpages = 0;
  bool slru_background_clean = false;
  bool select_reuses_snapshot = false;

  Plan branches_plan = Plan::kAuto;
  int64_t statement_repeats = 0;
  std::chrono::nanoseconds statement_cost{};
  std::chrono::nanoseconds round_trip{};
  bool client_threads = false;
  std::chrono::nanoseconds client_cost{};
  int64_t aged_transactions = 0;
  bool order_plain_accesses = false;
};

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
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_WORKLOAD_H_
