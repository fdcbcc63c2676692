// The checker's own speed. A step is one schedule.

#include <functional>
#include <mutex>

#include "families.h"
#include "kit/benchmark/harness.h"
#include "lwsim/check.h"

namespace lwsim::internal {
namespace {

template <Platform P>
class TicketLock {
 public:
  void lock() {
    const uint32_t mine = next_.fetch_add(1, std::memory_order_relaxed);
    while (serving_.load(std::memory_order_acquire) != mine) P::Pause();
  }
  void unlock() { serving_.fetch_add(1, std::memory_order_release); }

 private:
  Atomic<P, uint32_t> next_{0};
  Atomic<P, uint32_t> serving_{0};
};

void ThreeThreadsOnceEach() {
  TicketLock<Check> lock;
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
                 [] { return CheckLock<TicketLock>(); });
}

}  // namespace lwsim::internal
