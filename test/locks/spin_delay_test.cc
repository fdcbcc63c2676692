#include "test_support.h"

namespace lwsim::test {
namespace {

// Returns how many turns it took, and how long the sleep was.
std::pair<int, nanoseconds> WaitUntilASleep(SpinDelay<Sim>& delay) {
  for (int spins = 1;; ++spins) {
    const nanoseconds before = Sim::Now();
    delay.Wait();
    if (Sim::Now() - before >= 1ms) return {spins, Sim::Now() - before};
  }
}

void OnOneThread(const std::function<void()>& body) {
  EXPECT_OK(OnRoundMachine([&] { RunScript({body}); }));
}

TEST(SpinDelay, SleepsGrowFromAMillisecondToASecondAndStartAgain) {
  OnOneThread([] {
    SpinDelay<Sim> delay;
    int64_t last = 0;
    int wraps = 0;
    for (int sleep = 0; sleep < 200; ++sleep) {
      const auto [spins, slept] = WaitUntilASleep(delay);
      const int64_t ms = slept / 1ms;
      EXPECT_EQ(spins, 100);
      EXPECT_LE(ms, std::clamp<int64_t>(2 * last, 1, 1000));
      if (ms < last) {
        EXPECT_EQ(ms, 1);
        EXPECT_GT(last, 500);
        ++wraps;
      }
      last = ms;
    }
    EXPECT_GE(wraps, 5);
  });
}

TEST(SpinDelay, TheBudgetRisesFastAndFallsSlowlyWithinItsBounds) {
  OnOneThread([] {
    const auto succeed = [](int times, bool after_sleep) {
      for (int i = 0; i < times; ++i) {
        SpinDelay<Sim> delay;
        if (after_sleep) WaitUntilASleep(delay);
        delay.Finish();
      }
      return SpinDelay<Sim>::SpinsPerDelay();
    };
    EXPECT_EQ(succeed(1, true), 99);
    EXPECT_EQ(succeed(200, true), 10);
    EXPECT_EQ(succeed(1, false), 110);
    EXPECT_EQ(succeed(20, false), 1000);
  });
}

TEST(SpinLockSchedule, EachSleepIsASpinDelayAndNoBlock) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    Counted<Sim, SpinLock> lock(stats, "Spin");
    const auto hold = [&] {
      const std::lock_guard guard(lock);
      Sim::Work(500us);
    };
    RunScript({hold, hold});
  }));
  EXPECT_EQ(stats.Total("Spin").spindelay, 1);
  EXPECT_EQ(stats.Total("Spin").blk, 0);
}

TEST(SpinLockSchedule, IsStuckAfterAThousandSleeps) {
  const ExpectLeaks leaks;
  LockStats stats;
  const auto outcome = OnRoundMachine([&] {
    Counted<Sim, SpinLock> lock(stats, "Forgotten");
    RunScript({[&] { lock.lock(); }, [&] { lock.lock(); }});
  });
  EXPECT_THAT(ErrorOf(outcome),
              AllOf(HasSubstr("stuck spinlock"), HasSubstr("Forgotten")));
  EXPECT_EQ(stats.Total("Forgotten").spindelay, 1000);
}

}  // namespace
}  // namespace lwsim::test
