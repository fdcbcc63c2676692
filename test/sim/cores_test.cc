#include <set>

#include "sim/event_queue.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(Cores, AWakeUpCostsTheWakerAndDelaysTheSleeper) {
  const auto usage = OnRoundMachine([] {
    Sim::Semaphore bell;
    RunScript({[&] {
                 bell.Wait();
                 EXPECT_EQ(Sim::Now(), 1ms + 10ns + 50us);
               },
               [&] {
                 At(1ms);
                 bell.Post();
                 EXPECT_EQ(Sim::Now(), 1ms + 10ns + 1us);
               }});
  });
  ASSERT_OK(usage);
  EXPECT_EQ(usage->sleeps, 1);
  EXPECT_NEAR(usage->busy_ns, 1'005'000, 2'100);
  EXPECT_EQ(usage->busy_ns + usage->spinning_ns + usage->idle_ns,
            16 * usage->elapsed_ns);
}

TEST(Cores, AHandOffRunsOnTheWakersCoreWithNoIdleDelay) {
  EXPECT_OK(OnRoundMachine([] {
    Sim::Semaphore bell;
    RunScript({[&] {
                 bell.Wait();
                 EXPECT_EQ(Sim::Now(), 1ms + 10ns + 1us + 2us);
               },
               [&] {
                 At(1ms);
                 bell.HandOff();
                 Sim::Sleep(1ms);
               }});
  }));
}

TEST(Cores, ThreadsOnOneCoreTakeTurnsAndPreemptedTimeIsNotWork) {
  std::array<nanoseconds, 2> ended{};
  const auto usage = OnRoundMachine(
      [&] {
        EXPECT_OK(Sim::RunThreads(2, [&](int thread) {
          Sim::Work(10ms);
          ended[thread] = Sim::Now();
        }));
      },
      1);
  ASSERT_OK(usage);
  EXPECT_EQ(usage->preemptions, 6);
  EXPECT_THAT(ended, ElementsAre(19ms + 6 * 2us, 20ms + 7 * 2us));
  EXPECT_EQ(usage->idle_ns, 0);
}

TEST(Cores, AWokenThreadPreemptsAfterTheMinimumRun) {
  EXPECT_OK(OnRoundMachine(
      [] {
        RunScript({[] {
                     Sim::Sleep(100us);
                     EXPECT_EQ(Sim::Now(), 2us + 1ms + 2us);
                   },
                   [] { Sim::Work(10ms); }});
      },
      1));
}

TEST(Cores, AnIdleCoreTakesAThreadThatHasQueuedLongEnough) {
  const auto usage = OnRoundMachine(
      [] {
        RunScript({[] { Sim::Work(2ms); }, [] {},
                   [] { EXPECT_EQ(Sim::Now(), 500us + 50us); }});
      },
      2);
  ASSERT_OK(usage);
  EXPECT_EQ(usage->migrations, 1);
}

TEST(Cores, AYieldSwitchesOnlyIfSomeoneWaitsAndPausesAreSpinning) {
  std::string order;
  const auto usage = OnRoundMachine(
      [&] {
        EXPECT_OK(Sim::RunThreads(2, [&](int thread) {
          for (int turn = 0; turn < 2; ++turn) {
            order += std::to_string(thread);
            Sim::Pause();
            Sim::Yield();
          }
        }));
      },
      1);
  ASSERT_OK(usage);
  EXPECT_EQ(order, "0101");
  EXPECT_EQ(usage->spinning_ns, 4 * 20);
}

TEST(EventQueue, AgreesWithASet) {
  internal::Random random(1, 0);
  internal::sim::EventQueue queue(1'000'000'000);
  std::set<std::pair<int64_t, int>> model;
  int64_t now = 0;
  for (int id = 0; id < 10'000; ++id) {
    const int64_t time = now + random.Below(random.Below(2) == 0 ? 10 : 10'000);
    queue.Push(time, id);
    model.emplace(time, id);
    if (random.Below(10) == 0) {
      const auto victim =
          model.extract(std::next(model.begin(), random.Below(model.size())));
      queue.Cancel(victim.value().first, victim.value().second);
    } else if (model.size() > random.Below(400)) {
      const auto event = queue.Pop();
      ASSERT_EQ(std::pair(event.time, event.id),
                model.extract(model.begin()).value());
      now = event.time;
    }
  }
}

}  // namespace
}  // namespace lwsim::test
