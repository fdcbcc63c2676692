// The part of <lwsim/check.h> that knows nothing of locks.

#ifndef LWSIM_INTERNAL_CHECK_SCENARIO_H_
#define LWSIM_INTERNAL_CHECK_SCENARIO_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "lwsim/check_platform.h"

namespace lwsim {

struct CheckOptions {
  // First, every schedule with at most so many preemptions, and so many weak
  // outcomes: stale reads, early stores, spurious failures and moves to another
  // node. Switches at a wait or a pause are not limited.
  int preemptions = 2;
  int weak_outcomes = 1;
  // Where that search gives up; 0 skips it.
  uint64_t max_schedules = 2'000'000;
  // Then so many at random, by PCT, with up to 4 preemptions and 3 weak
  // outcomes.
  uint64_t random_schedules = 50'000;
  uint64_t random_seed = 1;
  // A schedule that is longer is a livelock. At most 30,000.
  int max_steps = 5000;
  // A CheckResult::token: run only that schedule.
  std::string replay = {};
  // Of each thread, and of the scenario; 128 kB to 1 GB.
  size_t stack_bytes = size_t{512} << 10;
  // If false, a data race is no fault, and a thread may be preempted before any
  // plain access. That shows what harm a race does. A token needs the same.
  bool stops_at_races = true;

  // The rest is for CheckLock. It searches again, with up to 4 threads and
  // these bounds; 0 preemptions skip that. It gives up at 5 times
  // max_schedules.
  int deep_preemptions = 3;
  int deep_weak_outcomes = 0;
  // Then with weak_outcomes too, and ever more preemptions, for so many
  // schedules or, if that is longer, until the whole check has taken `time`.
  uint64_t deeper_schedules = 200'000;
  std::chrono::milliseconds time = {};
  // Also require that the last user may free the lock as soon as it has
  // unlocked it, as POSIX does of a mutex.
  bool frees_lock = false;
};

struct CheckResult {
  enum class Verdict {
    kPassed,
    kBrokenExclusion,
    kDataRace,
    kLostWakeUp,
    kDeadlock,
    kLivelock,
    kFailed,    // Check::Fail, or an exception.
    kBadInput,  // The options, the token, or a scenario that is not repeatable.
    kUseAfterEnd,  // Of a freed block, a call that has returned or a semaphore.
  };

  bool ok() const { return verdict == Verdict::kPassed; }
  // A fault, its steps and its token; or what was searched and what was not.
  std::string ToString() const;

  Verdict verdict = Verdict::kPassed;
  std::string summary;
  std::string steps;  // Of the shortest failing schedule found, one to a line.
  std::string token;
  uint64_t schedules = 0;
  // The search within the bounds was finished, not cut off by max_schedules.
  bool is_exhaustive = false;
};

// Calls `scenario` once for each schedule. It creates what is shared, calls
// Check::RunThreads, and calls Check::Fail if it finds anything wrong. A
// failing schedule's stacks are dropped without running destructors.
CheckResult CheckScenario(const std::function<void()>& scenario,
                          const CheckOptions& options = {});

}  // namespace lwsim

#endif  // LWSIM_INTERNAL_CHECK_SCENARIO_H_
