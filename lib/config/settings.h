#ifndef LWSIM_CONFIG_SETTINGS_H_
#define LWSIM_CONFIG_SETTINGS_H_

#include <chrono>
#include <cstdint>

#include "lwsim/proc_array.h"

namespace lwsim::internal {

using Duration = std::chrono::nanoseconds;

// Each is in the order of its setting's words.
enum class WalInsertion : uint8_t { kSingle, kParallel };
enum class WalWriterWakeup : uint8_t { kNever, kPage, kFlushAfter };
enum class BufferSweep : uint8_t { kLwlock, kSpinlock, kAtomic };
enum class FastPath : uint8_t { kOff, kRelations, kAll };
enum class RelationExtension : uint8_t { kSingle, kBulk, kWaiters };
enum class PlanCacheMode : uint8_t {
  kAuto,
  kForceGenericPlan,
  kForceCustomPlan
};
enum class StatementTracking : uint8_t { kNone, kTop, kAll };
enum class PastChoice : uint8_t { kAuto, kOff, kOn };
enum class ScanChoice : uint8_t { kAuto, kSequential, kIndex };

// What comes of `--server`, `--config` and `--set`: a member for each row of
// the table. ParseSettings fills one in; until then all are zero.
struct Settings {  // NOLINT(clang-analyzer-optin.performance.Padding)
#define LWSIM_SETTING(type, name, ...) type name{};
#include "config/setting_table.inc"
#undef LWSIM_SETTING
};

}  // namespace lwsim::internal

#endif  // LWSIM_CONFIG_SETTINGS_H_
