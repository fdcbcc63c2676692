// Litmus tests: the outcomes that the memory model must reach, and must not.

#include <set>

#include "check/faulty_locks.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using Verdict = CheckResult::Verdict;

// Each thread's loads, as digits, one thread after another.
std::set<std::string> Outcomes(
    const std::vector<std::function<std::string(Word&, Word&)>>& threads) {
  std::set<std::string> outcomes;
  const CheckResult result = CheckScenario(
      [&] {
        Word x;
        Word y;
        std::vector<std::string> seen(threads.size());
        Check::RunThreads(static_cast<int>(threads.size()), [&](int i) {
          seen[i] = threads[i](x, y);
        }).IgnoreError();
        std::string all;
        for (const std::string& one : seen) all += one;
        outcomes.insert(all);
      },
      {.preemptions = 3, .weak_outcomes = 2, .random_schedules = 0});
  EXPECT_TRUE(result.ok() && result.is_exhaustive) << result.ToString();
  return outcomes;
}

std::string ReadBoth(Word& first, std::memory_order order, Word& second,
                     std::memory_order then) {
  const std::string one = std::to_string(first.load(order));
  return one + std::to_string(second.load(then));
}

TEST(Litmus, StoreBufferingNeedsSeqCstOnAllFourOrAFenceOnEachSide) {
  const auto both_miss = [](std::memory_order store, std::memory_order fence,
                            std::memory_order load) {
    const auto side = [=](Word& mine, Word& other) {
      mine.store(1, store);
      if (fence != kRelaxed) Check::Fence(fence);
      return std::to_string(other.load(load));
    };
    return Outcomes({side, [=](Word& x, Word& y) { return side(y, x); }})
        .contains("00");
  };
  EXPECT_TRUE(both_miss(kRelease, kRelaxed, kAcquire));
  EXPECT_TRUE(both_miss(kRelease, kRelaxed, kSeqCst));
  EXPECT_TRUE(both_miss(kSeqCst, kRelaxed, kAcquire));
  EXPECT_TRUE(both_miss(kRelaxed, std::memory_order_acq_rel, kRelaxed));
  EXPECT_FALSE(both_miss(kSeqCst, kRelaxed, kSeqCst));
  EXPECT_FALSE(both_miss(kRelaxed, kSeqCst, kRelaxed));
}

TEST(Litmus, AMessageNeedsAReleaseAndAnAcquireButSurvivesAModification) {
  const auto is_lost = [](std::memory_order store, std::memory_order load) {
    const auto seen = Outcomes({[=](Word& data, Word& flag) {
                                  data.store(1, kRelaxed);
                                  flag.store(1, store);
                                  return "";
                                },
                                [](Word& /*data*/, Word& flag) {
                                  return flag.fetch_add(2, kRelaxed), "";
                                },
                                [=](Word& data, Word& flag) {
                                  return ReadBoth(flag, load, data, kRelaxed);
                                }});
    return seen.contains("10") || seen.contains("30");
  };
  EXPECT_TRUE(is_lost(kRelaxed, kAcquire));
  EXPECT_TRUE(is_lost(kRelease, kRelaxed));
  EXPECT_FALSE(is_lost(kRelease, kAcquire));
}

TEST(Litmus, ReadsOfOneLocationNeverGoBack) {
  EXPECT_THAT(Outcomes({[](Word& x, Word& /*y*/) {
                          return x.store(1, kRelaxed), x.store(2, kRelaxed), "";
                        },
                        [](Word& x, Word& /*y*/) {
                          return ReadBoth(x, kRelaxed, x, kRelaxed);
                        }}),
              ElementsAre("00", "01", "02", "11", "12", "22"));
}

TEST(Litmus, OnlySeqCstMakesReadersAgreeOnIndependentWrites) {
  const auto disagree = [](std::memory_order load) {
    return Outcomes(
               {[](Word& x, Word& /*y*/) { return x.store(1), ""; },
                [](Word& /*x*/, Word& y) { return y.store(1), ""; },
                [=](Word& x, Word& y) { return ReadBoth(x, load, y, load); },
                [=](Word& x, Word& y) { return ReadBoth(y, load, x, load); }})
        .contains("1010");
  };
  EXPECT_TRUE(disagree(kAcquire));
  EXPECT_FALSE(disagree(kSeqCst));
}

TEST(Checker, SpinsWithABackOffOrWithNoPauseAtAllEnd) {
  for (const int pauses : {0, 1, 50}) {
    const CheckResult result = CheckScenario(
        [pauses] {
          Word flag;
          Check::RunThreads(3, [&](int thread) {
            while (flag.load(kAcquire) != static_cast<uint32_t>(thread)) {
              for (int i = 0; i < pauses; ++i) Check::Pause();
            }
            flag.store(thread + 1, kRelease);
          }).IgnoreError();
        },
        {.preemptions = 1, .random_schedules = 200});
    EXPECT_TRUE(result.ok()) << result.ToString();
  }
}

TEST(Checker, ADeadlockAFailureAndAnExceptionAreValues) {
  const auto check = [](const std::function<void(int)>& body) {
    return CheckScenario([&] { Check::RunThreads(2, body).IgnoreError(); })
        .ToString();
  };
  EXPECT_THAT(
      check([](int) { Check::ThreadSemaphore().Wait(); }),
      HasSubstr("Deadlock: thread 0 sleeps for ever at checker_test.cc:"));
  EXPECT_THAT(check([](int) { Check::Fail("mine"); }),
              HasSubstr("Failed: mine"));
  EXPECT_THAT(check([](int) { throw std::runtime_error("mine"); }),
              HasSubstr("exception: mine"));
  EXPECT_THAT(check([](int) {}),
              AllOf(HasSubstr("Passed"), HasSubstr("Not modelled")));
}

TEST(Checker, SaysWhenItsInputIsBadOrItsSearchIsCutOff) {
  for (const CheckOptions& options :
       {CheckOptions{.preemptions = -1}, CheckOptions{.replay = "x"},
        CheckOptions{.replay = "999:"}, CheckOptions{.replay = "0:900b"}}) {
    EXPECT_EQ(CheckLock<SpinLock>(options).verdict, Verdict::kBadInput);
  }
  EXPECT_FALSE(CheckLock<SpinLock>({.max_schedules = 10, .random_schedules = 0})
                   .is_exhaustive);
  int runs = 0;
  EXPECT_EQ(CheckScenario([&] {
              if (++runs == 1) Check::Fail("once");
            }).verdict,
            Verdict::kBadInput);
}

}  // namespace
}  // namespace lwsim::test
