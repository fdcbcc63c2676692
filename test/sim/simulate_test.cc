#include <stdexcept>

#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(Simulate, ADeadlockSaysWhoHoldsAndWaitsForWhat) {
  const ExpectLeaks leaks;
  LockStats stats;
  const auto outcome = OnRoundMachine([&] {
    std::array<Counted<Sim, SpinLWLock>, 2> locks = {
        {{stats, "Left"}, {stats, "Right"}}};
    EXPECT_OK(Sim::RunThreads(2, [&](int me) {
      const std::lock_guard first(locks[me]);
      Sim::Work(1ms);
      const std::lock_guard second(locks[1 - me]);
    }));
  });
  EXPECT_THAT(
      ErrorOf(outcome),
      AllOf(
          HasSubstr("ABORTED: deadlock"),
          HasSubstr(
              "thread 0: waiting on a semaphore, acquiring Right; holds Left"),
          HasSubstr("thread 1: waiting on a semaphore, acquiring Left; holds "
                    "Right")));
}

TEST(Simulate, SpinningOnWhatNobodyWillChangeIsALivelock) {
  const ExpectLeaks leaks;
  const auto outcome = OnRoundMachine([] {
    Atomic<Sim, bool> flag{false};
    Sim::Label(&flag, 1, "the flag");
    EXPECT_OK(Sim::RunThreads(2, [&](int /*thread*/) {
      while (!flag.load()) Sim::Pause();
    }));
  });
  EXPECT_THAT(ErrorOf(outcome),
              AllOf(HasSubstr("livelock"),
                    HasSubstr("threads 0, 1: spinning, at the flag")));
}

template <Platform P>
struct TooPolite {
  void lock() {
    while (wanted.fetch_add(1) >= 0) {
      wanted.fetch_sub(1);
      P::Pause();
    }
  }
  void unlock() {}
  Atomic<P, int> wanted{0};
};

TEST(Simulate, BusyRetriesInsideOneAcquisitionAreALivelock) {
  const ExpectLeaks leaks;
  LockStats stats;
  const auto outcome = OnRoundMachine([&] {
    Counted<Sim, TooPolite> lock(stats, "Polite");
    RunScript({[&] { lock.lock(); }});
  });
  EXPECT_THAT(ErrorOf(outcome),
              AllOf(HasSubstr("livelock"), HasSubstr("acquiring Polite")));
}

TEST(Simulate, SpinningWhileAnotherWorksOrSleepsIsNoLivelock) {
  for (const auto& pass_time : {Sim::Work, Sim::Sleep}) {
    EXPECT_OK(OnRoundMachine([&] {
      Atomic<Sim, bool> flag{false};
      RunScript({[&] {
                   while (!flag.load()) Sim::Pause();
                 },
                 [&] {
                   pass_time(100ms);
                   flag.store(true);
                 }});
    }));
  }
}

TEST(Simulate, EndsAtTheTimeLimitOrAnExceptionAndTheNextOneWorks) {
  const ExpectLeaks leaks;
  EXPECT_THAT(
      ErrorOf(Simulate(
          {.time_limit = 1s},
          [] { return Sim::RunThreads(1, [](int) { Sim::Sleep(1h); }); })),
      HasSubstr("time limit"));
  EXPECT_THAT(ErrorOf(OnRoundMachine([] {
                RunScript({[] { throw std::runtime_error("mine"); }});
              })),
              HasSubstr("an exception: mine"));
  EXPECT_EQ(Simulate({}, [] { return absl::UnknownError("main's"); }).status(),
            absl::UnknownError("main's"));
  EXPECT_THAT(ErrorOf(Simulate(
                  {}, [] { return Simulate({}, absl::OkStatus).status(); })),
              HasSubstr("cannot start another"));
  EXPECT_OK(Simulate({}, absl::OkStatus));
}

TEST(Simulate, ThreadsMayStartThreadsAndHaveTheirOwnLocals) {
  int sum = 0;
  EXPECT_OK(OnRoundMachine([&] {
    for (int round = 0; round < 2; ++round) {
      EXPECT_OK(Sim::RunThreads(3, [&](int /*thread*/) {
        Sim::Local<int>() += 100;
        EXPECT_OK(Sim::RunThreads(
            2, [&](int /*thread*/) { sum += ++Sim::Local<int>(); }));
        sum += Sim::Local<int>();
      }));
    }
  }));
  EXPECT_EQ(sum, 2 * 3 * (2 + 100));
}

TEST(Simulate, NotifyAllWakesEveryWaiter) {
  int woken = 0;
  EXPECT_OK(OnRoundMachine([&] {
    Atomic<Sim, int> word{0};
    EXPECT_OK(Sim::RunThreads(40, [&](int thread) {
      if (thread == 0) {
        Sim::Sleep(5ms);
        word = 1;
        return word.notify_all();
      }
      word.wait(0);
      ++woken;
    }));
  }));
  EXPECT_EQ(woken, 39);
}

template <class Word>
std::vector<int> Exercise() {
  Word word{120};
  int8_t expected = 0;
  return {word.fetch_add(10),
          ++word,
          word -= 5,
          word.fetch_or(1),
          word &= 15,
          word ^= 3,
          word.compare_exchange_strong(expected, 1),
          expected,
          word.compare_exchange_strong(expected, 2),
          word.exchange(7),
          word--,
          word};
}

TEST(SimAtomic, ComputesAsTheStandardOneDoes) {
  EXPECT_EQ((Exercise<Atomic<Sim, int8_t>>()), Exercise<std::atomic<int8_t>>());
}

}  // namespace
}  // namespace lwsim::test
