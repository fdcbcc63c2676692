// Mistakes in a program that uses the library. Each must be harmless, or named.

#include <memory>
#include <optional>
#include <stdexcept>

#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

template <Platform P>
struct EveryStructure {
  void Create() {
    device = Device<P>::Create().value();
    array = ProcArray<P>::Create().value();
    clog = Clog<P>::Create({.device = device.get()}).value();
    wal = WalBuffer<P>::Create({.pages = 4, .device = device.get()}).value();
    backend.emplace(array->Connect().value());
  }

  std::unique_ptr<Device<P>> device;
  std::unique_ptr<ProcArray<P>> array;
  std::unique_ptr<Clog<P>> clog;
  std::unique_ptr<WalBuffer<P>> wal;
  std::optional<typename ProcArray<P>::Backend> backend;
};

TEST(Outliving, AStructureMayBeDestroyedAfterItsSimulationOrInTheNext) {
  EveryStructure<Sim> all;
  EXPECT_OK(OnRoundMachine([&] { all.Create(); }));
  EXPECT_OK(OnRoundMachine([&] { all.Create(); }));
  const ExpectLeaks leaks;
  EXPECT_THAT(ErrorOf(OnRoundMachine([&] {
                all.Create();
                Sim::Fail("mine");
              })),
              HasSubstr("mine"));
}

TEST(Outliving, AStructureMayBeDestroyedAfterItsCheckedSchedule) {
  EveryStructure<Check> all;
  const CheckResult result = CheckScenario(
      [&] { all.Create(); }, {.max_schedules = 1, .random_schedules = 2});
  EXPECT_TRUE(result.ok()) << result.ToString();
  EXPECT_DEATH(all.clog->Checkpoint(), "a Clog is used after the end");
}

TEST(Outliving, UseOfAStructureAfterItsSimulationIsNamed) {
  EveryStructure<Sim> all;
  ASSERT_OK(OnRoundMachine([&] { all.Create(); }));
  const ExpectLeaks leaks;
  const auto later = [](const std::function<void()>& use) {
    return ErrorOf(OnRoundMachine(use));
  };
  EXPECT_THAT(later([&] { all.backend->TakeSnapshot(); }),
              HasSubstr("a ProcArray is used after the end of the simulation"));
  EXPECT_THAT(later([&] { all.clog->Extend(3); }), HasSubstr("a Clog is used"));
  EXPECT_THAT(later([&] { all.device->Sync(1); }), HasSubstr("a Device is"));
  EXPECT_DEATH(all.wal->Positions(), "a WalBuffer is used after the end");

  int elsewhere = 0;
  EXPECT_THAT(later([&] { Sim::Free(&elsewhere, 1); }),
              HasSubstr("this simulation did not allocate"));
}

// Throws its own number, and lets the other thread do so before it rethrows.
template <Platform P>
int RethrownAfterASleep(int thread) {
  try {
    try {
      throw thread;
    } catch (int) {
      P::Sleep(1ms * (thread + 1));
      throw;
    }
  } catch (int caught) {
    return caught;
  }
}

TEST(Fibers, EachHasItsOwnExceptions) {
  std::array<int, 2> caught = {-1, -1};
  EXPECT_OK(Simulate({}, [&] {
    return Sim::RunThreads(
        2, [&](int me) { caught[me] = RethrownAfterASleep<Sim>(me); });
  }));
  EXPECT_THAT(caught, ElementsAre(0, 1));

  const CheckResult result = CheckScenario(
      [] {
        Check::RunThreads(2, [](int me) {
          if (RethrownAfterASleep<Check>(me) != me) Check::Fail("another's");
        }).IgnoreError();
      },
      {.random_schedules = 50});
  EXPECT_TRUE(result.ok()) << result.ToString();
}

TEST(Fibers, NoneSeesAnothersUnwinding) {
  struct SleepsAsItEnds {
    ~SleepsAsItEnds() { Sim::Sleep(2ms); }
  };
  int uncaught = -1;
  EXPECT_OK(OnRoundMachine([&] {
    RunScript({[] { EXPECT_THROW((SleepsAsItEnds(), throw 1), int); },
               [&] {
                 Sim::Sleep(1ms);
                 uncaught = std::uncaught_exceptions();
               }});
  }));
  EXPECT_EQ(uncaught, 0);
}

// NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline, gnu::no_sanitize_address]] int UseStack(int kilobytes) {
  volatile char frame[1000];
  frame[0] = 1;
  return kilobytes == 0 ? 0 : UseStack(kilobytes - 1) + frame[0];
}

TEST(Fibers, AStackOverflowIsNamedAndTheSizeCanBeSet) {
  const auto simulate = [](const SimulationOptions& options) {
    return Simulate(options, [] {
      return Sim::RunThreads(3, [](int me) { UseStack(me == 1 ? 400 : 0); });
    });
  };
  EXPECT_DEATH(simulate({}).IgnoreError(),
               "stack overflow: thread 1 of lwsim::Sim .* 256 kB.*stack_bytes");
  EXPECT_OK(simulate({.stack_bytes = 1 << 20}));
  EXPECT_THAT(ErrorOf(simulate({.stack_bytes = 1})), HasSubstr("stack_bytes"));
  EXPECT_DEATH(OnRoundMachine([] { UseStack(9000); }).IgnoreError(),
               "the main thread of lwsim::Sim .* 8192 kB");

  const auto check = [](size_t stack_bytes) {
    return CheckScenario(
        [] { Check::RunThreads(1, [](int) { UseStack(800); }).IgnoreError(); },
        {.random_schedules = 0, .stack_bytes = stack_bytes});
  };
  EXPECT_DEATH(check(CheckOptions().stack_bytes),
               "thread 0 of lwsim::Check .* 512 kB.*stack_bytes");
  EXPECT_TRUE(check(2 << 20).ok());
  EXPECT_EQ(check(0).verdict, CheckResult::Verdict::kBadInput);
}

TEST(HugeDurations, ASimulatedWaitEndsWithItsPostOrTheTimeLimit) {
  EXPECT_OK(OnRoundMachine([] {
    Sim::Semaphore semaphore;
    RunScript({[&] { EXPECT_TRUE(semaphore.WaitFor(nanoseconds::max())); },
               [&] { Sim::Sleep(1h), semaphore.Post(); }});
  }));
  const ExpectLeaks leaks;
  for (const std::function<void()>& endless :
       std::vector<std::function<void()>>{
           [] { Sim::Sleep(nanoseconds::max()); },
           [] { Sim::Semaphore().WaitFor(nanoseconds::max()); },
           [] { Device<Sim>::Create().value()->Sync(~uint64_t{0}); }}) {
    EXPECT_THAT(ErrorOf(OnRoundMachine(endless)), HasSubstr("time limit"));
    EXPECT_THAT(ErrorOf(OnRoundMachine([&] { RunScript({endless}); })),
                HasSubstr("time limit"));
  }
}

TEST(HugeDurations, ACheckedWaitWaitsAndItsClockNeverGoesBack) {
  const CheckResult result = CheckScenario(
      [] {
        Check::Semaphore semaphore;
        Check::RunThreads(2, [&](int me) {
          if (me == 1) return semaphore.Post();
          if (!semaphore.WaitFor(nanoseconds::max())) Check::Fail("timed out");
          for (const nanoseconds time :
               {nanoseconds::max(), nanoseconds::max(), nanoseconds::min()}) {
            const nanoseconds before = Check::Now();
            Check::Work(time);
            if (Check::Now() < before) Check::Fail("the clock went back");
          }
        }).IgnoreError();
      },
      {.random_schedules = 0});
  EXPECT_TRUE(result.ok()) << result.ToString();
}

TEST(Livelock, IsFoundInASpinThatNeverPauses) {
  const ExpectLeaks leaks;
  const auto spin = [](int threads) {
    return ErrorOf(Simulate({}, [threads] {
      Atomic<Sim, int> flag{0};
      Sim::Label(&flag, sizeof(flag), "the flag");
      const auto await_flag = [&](int /*thread*/) {
        while (flag.load() == 0) {
        }
      };
      if (threads == 0) await_flag(0);
      return Sim::RunThreads(threads, await_flag);
    }));
  };
  EXPECT_THAT(spin(0), HasSubstr("livelock: the set-up spins"));
  EXPECT_THAT(spin(1), AllOf(HasSubstr("livelock"),
                             HasSubstr("thread 0: spinning, at the flag")));
  EXPECT_THAT(spin(2), AllOf(HasSubstr("livelock"),
                             HasSubstr("threads 0, 1: spinning, at the flag")));
}

TEST(Livelock, IsFoundInASpinOnTheClockOrBesideAnEndlessSleep) {
  const ExpectLeaks leaks;
  EXPECT_THAT(ErrorOf(OnRoundMachine([] {
                RunScript({[] {
                  while (Sim::Now() < 1ms) {
                  }
                }});
              })),
              AllOf(HasSubstr("livelock"), HasSubstr("reading the clock")));
  EXPECT_THAT(ErrorOf(OnRoundMachine([] {
                RunScript({[] { Sim::Sleep(nanoseconds::max()); },
                           [] {
                             for (;;) Sim::Pause();
                           }});
              })),
              HasSubstr("livelock"));
}

TEST(Checker, SaysWhereUnnamedDataIsUsedAndHowToNameIt) {
  const CheckResult result = CheckScenario([] {
    Plain<Check, int> data;
    Check::RunThreads(2, [&](int) { data.set(data.get() + 1); }).IgnoreError();
  });
  EXPECT_THAT(result.summary,
              AllOf(HasSubstr("#1 is the data used at misuse_test.cc:"),
                    HasSubstr("Check::Label")));
}

}  // namespace
}  // namespace lwsim::test
