#include <new>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/lock_arguments.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "lwsim/check.h"
#include "unmodified/stray_code.h"

namespace lwsim::internal {
namespace {

struct CheckArguments {
  unmodified::LockSource lock;
  std::optional<std::string> preemptions, weak_outcomes, time, seed, replay;
  bool frees_lock = false;
  bool quick = false;
};

void DeclareCheck(Grammar& grammar, CheckArguments& arguments) {
  grammar.Footer(
      "The exit status is 0 for no fault, 1 for a fault, and 2 if the lock\n"
      "could not be checked.\n\n"
      "Examples:\n"
      "  lwsim check my_lock.h --type MyLock --cflags=-DFAST\n"
      "  lwsim check mutex.c --type mutex_t --init mutex_init \\\n"
      "      --acquire mutex_lock --release mutex_unlock\n"
      "  lwsim check --postgres ~/src/postgres");
  DeclareLock(grammar, arguments.lock);
  grammar.Value("--preemptions", "N", arguments.preemptions,
                "Search every schedule with so many [3]");
  grammar.Value("--weak-outcomes", "N", arguments.weak_outcomes,
                "And so many stale reads, spurious failures and the like [1; 0 "
                "with 4 threads]");
  grammar.Value("-T,--time", "SECONDS", arguments.time,
                "Go deeper until so long has passed");
  grammar.Flag("--quick", arguments.quick,
               "Only 2 and 3 threads, with 2 preemptions, and a few at random");
  grammar.Flag("--frees-lock", arguments.frees_lock,
               "Its last user frees it right after unlocking, as POSIX allows");
  grammar.Value("--random-seed", "N", arguments.seed,
                "Of the random schedules [1]");
  grammar.Value("--replay", "TOKEN", arguments.replay,
                "Run only the schedule of a fault");
}

absl::StatusOr<CheckOptions> OptionsOf(const CheckArguments& arguments) {
  CheckOptions options = {.replay = arguments.replay.value_or(""),
                          .frees_lock = arguments.frees_lock};
  if (arguments.replay && Trimmed(*arguments.replay).empty())
    return absl::InvalidArgumentError("--replay needs a token");
  if (arguments.quick) {
    options.deep_preemptions = 0;
    options.random_schedules /= 10;
  }
  LWSIM_RETURN_IF_ERROR(ReadNumber<int>("--preemptions", arguments.preemptions,
                                        options.deep_preemptions));
  LWSIM_RETURN_IF_ERROR(
      CheckRange("--preemptions", options.deep_preemptions, 0, 100));
  if (arguments.preemptions)
    options.preemptions =
        std::min(options.preemptions, options.deep_preemptions);
  LWSIM_RETURN_IF_ERROR(ReadNumber<int>(
      "--weak-outcomes", arguments.weak_outcomes, options.weak_outcomes));
  LWSIM_RETURN_IF_ERROR(
      CheckRange("--weak-outcomes", options.weak_outcomes, 0, 100));
  if (arguments.weak_outcomes)
    options.deep_weak_outcomes = options.weak_outcomes;
  LWSIM_RETURN_IF_ERROR(ReadNumber<uint64_t>("--random-seed", arguments.seed,
                                             options.random_seed));
  if (arguments.time) {
    const absl::StatusOr<int64_t> ns =
        ParseQuantity(*arguments.time, kTimeUnits, 1'000'000'000);
    if (!ns.ok() || *ns < 0) {
      return absl::InvalidArgumentError(
          "--time must be seconds, or such as 10min, not " +
          Quoted(*arguments.time));
    }
    options.time = std::chrono::milliseconds(*ns / 1'000'000);
  }
  return options;
}

// Returns whether it passed.
absl::StatusOr<bool> CheckAndPrint(const CheckArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const CheckOptions options, OptionsOf(arguments));
  LWSIM_ASSIGN_OR_RETURN(
      const ChosenLock lock,
      ChooseLock(arguments.lock, unmodified::Purpose::kCheck));
  DieIfInterrupted();
  const unmodified::StrayCodeWatch watch;
  CheckResult result = CheckLockOps(lock.ops, options);
  // With no token, it is the checker that has failed.
  if (result.verdict == CheckResult::Verdict::kBadInput ||
      (!result.ok() && result.token.empty()))
    return absl::InvalidArgumentError("not checked: " + result.summary);
  const std::string token = std::exchange(result.token, "");
  LWSIM_RETURN_IF_ERROR(Print(absl::StrCat(
      lock.name, lock.compiler.empty() ? "" : ", as compiled by ",
      lock.compiler, "\n", result.ToString(),
      result.ok() ? "" : "To see it again, add --replay " + token + "\n")));
  return result.ok();
}

// A script must be able to take status 1 for a fault, and for nothing else.
absl::Status ExecuteCheck(const CheckArguments& arguments) {
  try {
    const absl::StatusOr<bool> has_passed = CheckAndPrint(arguments);
    if (!has_passed.ok())
      return absl::InvalidArgumentError(has_passed.status().message());
    return *has_passed ? absl::OkStatus()
                       : absl::InternalError("the lock has a fault");
  } catch (const std::bad_alloc&) {
    return absl::InvalidArgumentError("not checked: out of memory");
  }
}

}  // namespace

Action CheckCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareCheck, ExecuteCheck);
}

}  // namespace lwsim::internal
