// The checker's own speed. A step is one schedule.

#include <functional>
#include <mutex>

#include "families.h"
#include "kit/benchmark/harness.h"
#include "lwsim/check.h"
#include "lwsim/locks/spin_ticket_lock.h"

namespace lwsim::internal {
namespace {

void ThreeThreadsOnceEach() {
  SpinTicketLock<Check> lock;
  Plain<Check, int> count;
  Check::RunThreads(3, [&](int /*thread*/) {
    const std::lock_guard guard(lock);
    count.set(count.get() + 1);
  }).IgnoreError();
}

void RegisterSearch(const std::string& name,
                    const std::function<CheckResult()>& check) {
  RegisterHosted(
      name, {1}, [check](int /*threads*/) -> absl::StatusOr<Outcome> {
        const std::chrono::nanoseconds start = Native::Now();
        const CheckResult result = check();
        if (!result.ok()) return absl::InternalError(result.ToString());
        return Outcome{
            {{result.schedules},
             std::chrono::duration<double>(Native::Now() - start).count()}};
      });
}

}  // namespace

void RegisterCheckerCases() {
  RegisterSearch("Checker/RandomSchedules", [] {
    return CheckScenario(ThreeThreadsOnceEach,
                         {.max_schedules = 0, .random_schedules = 1'000'000});
  });
  RegisterSearch("Checker/DefaultCheckLock",
                 [] { return CheckLock<SpinTicketLock>(); });
}

}  // namespace lwsim::internal
