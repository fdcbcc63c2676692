#ifndef LWSIM_LIB_STUDIES_VALIDATION_RUN_CACHE_H_
#define LWSIM_LIB_STUDIES_VALIDATION_RUN_CACHE_H_

#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "config/command_line.h"
#include "lwsim/result.h"
#include "run/run_resolved.h"

namespace lwsim::internal {

// Makes each run once, for whichever case asks first. Thread-safe.
class RunCache {
 public:
  const absl::StatusOr<Result>& ResultOf(const RunOptions& options,
                                         const RunHooks& hooks) {
    Slot& slot = SlotOf(CommandLineFor(options));
    std::call_once(slot.once, [&] { slot.result = RunWhole(options, hooks); });
    return slot.result;
  }

 private:
  struct Slot {
    std::once_flag once;
    absl::StatusOr<Result> result;
  };

  Slot& SlotOf(const std::string& command) {
    const std::lock_guard guard(mutex_);
    return slots_[command];
  }

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_RUN_CACHE_H_
