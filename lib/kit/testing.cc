#include "lwsim/testing.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/sanitizers.h"
#include "kit/lock_trials.h"
#include "kit/platform_use.h"
#include "locks/designs.h"
#include "lwsim/check.h"

namespace lwsim::internal {
namespace {

using LockTrial = std::function<absl::StatusOr<std::string>(const LockDesign&)>;

class LockTest : public ::testing::Test {
 public:
  explicit LockTest(std::function<void()> body) : body_(std::move(body)) {}

 private:
  void TestBody() override { body_(); }

  const std::function<void()> body_;
};

// LWSIM_REPLAY reruns a failure without editing the test, as under a debugger.
absl::StatusOr<std::string> TestWithChecker(CheckOptions options,
                                            const LockDesign& design) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
  const char* token = std::getenv("LWSIM_REPLAY");
  if (token != nullptr) options.replay = token;
#ifdef LWSIM_ADDRESS_SANITIZER
  // Each schedule is far slower here. The result says that the search was cut.
  options.max_schedules /= 100;
  options.random_schedules /= 20;
  options.deep_preemptions = 0;
#endif
  const CheckResult result =
      CheckLockOps(*DesignAccess::Find<Check>(design), options);
  if (result.ok()) return result.ToString();
  return absl::InternalError(result.ToString() +
                             "Or set LWSIM_REPLAY=" + result.token);
}

void RunOnFibers([[maybe_unused]] const LockTrial& trial,
                 [[maybe_unused]] const LockDesign& design,
                 [[maybe_unused]] std::optional<absl::Status>& platform_use,
                 [[maybe_unused]] const char* file, [[maybe_unused]] int line) {
#ifdef LWSIM_THREAD_SANITIZER
  GTEST_SKIP() << "ThreadSanitizer cannot follow fibers";
#else
  if (!platform_use) platform_use = CheckPlatformUse(design);
  const absl::StatusOr<std::string> seen =
      platform_use->ok() ? trial(design) : *platform_use;
  if (absl::IsUnimplemented(seen.status()))
    GTEST_SKIP() << seen.status().message();
  if (!seen.ok()) {
    ADD_FAILURE_AT(file, line) << seen.status().message();
    return;
  }
  std::cout << absl::StripAsciiWhitespace(*seen) << "\n";
#endif
}

[[noreturn]] void StressAndExit(const LockDesign& design) {
  std::signal(SIGALRM, [](int /*signal*/) {
    constexpr std::string_view kMessage =
        "the threads were still stuck after 20 seconds\n";
    _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 2 : 1);
  });
  alarm(20);
  const absl::StatusOr<std::string> seen = TestOnRealThreads(design);
  std::cerr << (seen.ok() ? *seen : std::string(seen.status().message()))
            << "\n";
  _exit(seen.ok() ? 0 : 1);
}

// In a child process, since a stuck thread cannot be stopped.
void RunOnRealThreads(const LockDesign& design) {
  EXPECT_EXIT(StressAndExit(design), ::testing::ExitedWithCode(0),
              "^[0-9,]+ acquisitions");
}

}  // namespace

bool RegisterLockTests(const LockDesign& design, const char* file, int line,
                       const CheckOptions& options) {
  // A filter gives ':' a meaning.
  const std::string suite = design.name().substr(design.name().rfind(':') + 1);
  const auto add = [&](const char* name, const std::function<void()>& body) {
    ::testing::RegisterTest(suite.c_str(), name, nullptr, nullptr, file, line,
                            [body] { return new LockTest(body); });
  };
  // The first case to run finds it out for all.
  const auto platform_use = std::make_shared<std::optional<absl::Status>>();
  for (const auto& [name, trial] :
       {std::pair<const char*, LockTrial>(
            "PassesTheChecker", std::bind_front(TestWithChecker, options)),
        {"TriesSucceedOnlyWhenTheyMay", TestTryForms},
        {"ReadersOverlap", TestReadersOverlap},
        {"PassesTheEnginesSelfChecks", TestInEngine},
        {"Starvation", TestStarvation}}) {
    add(name, [=, run = trial] {
      RunOnFibers(run, design, *platform_use, file, line);
    });
  }
  add("SurvivesRealThreads", [design] { RunOnRealThreads(design); });
  return true;
}

}  // namespace lwsim::internal
