// A run, described in checked values. run/options.h makes one from RunOptions.

#ifndef LWSIM_LIB_WORKLOAD_WORKLOAD_H_
#define LWSIM_LIB_WORKLOAD_WORKLOAD_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "locks/lock_choices.h"
#include "plan/script.h"

namespace lwsim::internal {

enum class Protocol : uint8_t { kSimple, kExtended, kPrepared };

// In effect only on a simulated machine.
struct WhatIfs {
  std::array<HoldChange, kLockKindCount> locks;
  std::vector<HoldChange> rows;  // By TableId; empty if no table has one.
  HoldChange advisory;
  bool frees_wal_device = false;
  bool frees_data_device = false;
};

struct Workload {
  int clients = 0;
  int idle = 0;
  // At most one of these is set. With neither, the run is steady.
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<uint64_t> transactions_per_client;
  std::shared_ptr<const Program> program;
  Protocol protocol = Protocol::kSimple;
  std::optional<double> rate;
  uint64_t seed = 0;
  Settings settings;
  LockChoices locks;
  WhatIfs what_ifs;

  bool is_steady() const { return !duration && !transactions_per_client; }
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_WORKLOAD_H_
