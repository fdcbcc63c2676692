#include "kit/platform_use.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "absl/strings/str_cat.h"
#include "check/execution.h"
#include "locks/lock_array.h"
#include "lwsim/check.h"
#include "lwsim/simulate.h"

namespace lwsim::internal {
namespace {

constexpr const char* kAdvice =
    "Use lwsim::Atomic<P, T> in place of std::atomic<T>, P::Semaphore in place "
    "of the standard's ways to block, and P::Pause() in a spin loop";

bool NeverReturns(const std::function<void()>& call,
                  std::chrono::seconds patience) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(static_cast<unsigned>(patience.count()));
    call();
    _exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child &&
         WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
}

// Whatever else is wrong with the lock is for the trials to report.
void Contend(const LockDesign& design) {
  Simulate({.machine = "xeon-64", .time_limit = std::chrono::milliseconds(3)},
           [&] {
             const LockArray<Sim> lock(kProcArrayLock, design, nullptr);
             return Sim::RunThreads(8, [&](int thread) {
               for (int round = 0; round < 4; ++round) {
                 const LockMode mode =
                     (thread + round) % 2 == 0 ? kExclusive : kShared;
                 if (round < 3 || !lock[0].TryLock(mode)) lock[0].Lock(mode);
                 Sim::Work(std::chrono::microseconds(5));
                 lock[0].Unlock(mode);
               }
             });
           })
      .IgnoreError();
  CheckLockOps(*DesignAccess::Find<Check>(design),
               {.max_schedules = 0, .random_schedules = 40});
}

}  // namespace

std::string DescribeBypass(const LockOps& lock) {
  const char* blind = nullptr;
  CheckScenario(
      [&] {
        const check::Execution& execution = *check::Execution::Current();
        void* at = Check::Allocate(lock.size);
        lock.construct(at);
        for (const LockMode mode : {kShared, kExclusive}) {
          const uint64_t before = execution.accesses();
          lock.lock[mode](at);
          lock.unlock[mode](at);
          if (execution.accesses() != before) continue;
          blind = mode == kShared ? "the shared mode" : "the lock";
        }
        lock.destroy(at);
      },
      {.max_schedules = 1, .random_schedules = 0});
  if (blind == nullptr) return "";
  return absl::StrCat(blind,
                      " makes no access through P, so the checker and the "
                      "simulator cannot see what it does. ",
                      kAdvice);
}

absl::Status CheckPlatformUse(const LockDesign& design,
                              std::chrono::seconds patience) {
  const LockOps& ops = *DesignAccess::Find<Check>(design);
  // First alone, which names the usual mistake without any wait.
  if (!NeverReturns([&] { DescribeBypass(ops); }, patience)) {
    if (const std::string bypass = DescribeBypass(ops); !bypass.empty()) {
      return absl::FailedPreconditionError(bypass);
    }
    if (!NeverReturns([&] { Contend(design); }, patience)) {
      return absl::OkStatus();
    }
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "the lock waits in a way that makes no access through P's atomics or "
      "semaphores, so no other simulated thread could run for ",
      patience.count(), " s. ", kAdvice));
}

}  // namespace lwsim::internal
