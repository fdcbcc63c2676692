// The mechanisms that a machine's optional figures turn on, one at a time, on
// the round machine.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "base/text_file.h"
#include "platform/read_batch.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

// `figures` are members of a JSON object.
void OnRoundWith(const std::string& figures, int cores,
                 const std::function<void()>& main) {
  const std::string path = WriteFile(
      "round-with.json",
      absl::StrReplaceAll(
          internal::ReadTextFile(kRoundMachine).value(),
          {{R"("cores": 16,)", absl::StrCat(figures, R"(, "cores": 16,)")}}));
  EXPECT_OK(Simulate({.machine = path, .cores = cores}, [&] {
    main();
    return absl::OkStatus();
  }));
}

nanoseconds TimeOf(const std::function<void()>& step) {
  const nanoseconds start = Sim::Now();
  step();
  return Sim::Now() - start;
}

struct alignas(64) SharedWord {
  Atomic<Sim, uint64_t> word{0};
};

constexpr const char* kSiblings =
    R"("threads_per_core": 2, "sibling_slowdown": 1.5,
       "paused_sibling_slowdown": 1.25)";

TEST(HardwareThreads, WholeCoresFillFirstAndThenSiblingsSlowEachOther) {
  for (const int threads : {2, 4}) {
    OnRoundWith(kSiblings, 2, [&] {
      EXPECT_OK(Sim::RunThreads(threads, [&](int /*thread*/) {
        EXPECT_EQ(TimeOf([] { Sim::Work(1ms); }), threads == 2 ? 1ms : 1500us);
      }));
    });
  }
}

TEST(HardwareThreads, OneThatPausesSlowsItsSiblingLess) {
  OnRoundWith(kSiblings, 1, [] {
    RunScript({[] {
                 Sim::Work(1us);
                 EXPECT_EQ(TimeOf([] { Sim::Work(10us); }), 12500ns);
               },
               [] {
                 while (Sim::Now() < 20us) Sim::Pause();
               }});
  });
}

TEST(HardwareThreads, SiblingsShareTheirCache) {
  OnRoundWith(R"("threads_per_core": 2)", 1, [] {
    SharedWord line;
    RunScript({[&] { line.word.fetch_add(1); },
               [&] {
                 At(10us);
                 EXPECT_EQ(TimeOf([&] { line.word.fetch_add(1); }), 10ns);
               }});
  });
}

TEST(Clock, FallsWithTheShareOfCpusThatAreBusy) {
  for (const int threads : {2, 4}) {
    OnRoundWith(R"("full_load_slowdown": 1.5)", 4, [&] {
      EXPECT_OK(Sim::RunThreads(threads, [&](int /*thread*/) {
        EXPECT_EQ(TimeOf([] { Sim::Work(8us); }), 8us + threads * 1us);
      }));
    });
  }
}

TEST(IdleStates, ACoreTakesLongerToWakeTheLongerItHasIdled) {
  for (const auto& times : {std::pair(400us, 50us), std::pair(750us, 100us),
                            std::pair(5000us, 150us)}) {
    OnRoundWith(R"("deep_wake_ns": 150000, "deep_idle_ns": 1000000)", 2, [&] {
      Sim::Semaphore bell;
      const nanoseconds posted = times.first + 2us;  // It takes 2 to sleep.
      RunScript({[&] {
                   bell.Wait();
                   EXPECT_NEAR((Sim::Now() - posted) / 1ns, times.second / 1ns,
                               20);
                 },
                 [&] {
                   At(posted);
                   bell.Post();
                 }});
    });
  }
}

TEST(WakeUps, OnlyAThreadThatHasHadLessCpuPreempts) {
  for (const bool has_worked : {false, true}) {
    OnRoundWith(R"("preempt_lag": 0.25)", 1, [&] {
      RunScript({[&] {
                   Sim::Work(has_worked ? 2ms : 0ms);
                   EXPECT_EQ(TimeOf([] { Sim::Sleep(1500us); }),
                             has_worked ? 3004us : 1502us);
                 },
                 [] { Sim::Work(10ms); }});
    });
  }
}

TEST(WakeUps, AnOldKernelQueuesAThreadOnItsLastCpuThoughAnotherIsIdle) {
  for (const int seeks_idle : {0, 1}) {
    const std::string figures =
        absl::StrCat(R"("preempt_lag": 0.25, "wake_seeks_idle": )", seeks_idle);
    OnRoundWith(figures, 2, [&] {
      // The third shares the first's core, and the second soon leaves its own.
      RunScript({[&] {
                   Sim::Work(100us);
                   const nanoseconds slept = TimeOf([] { Sim::Sleep(110us); });
                   EXPECT_EQ(slept > 300us, seeks_idle == 0) << slept.count();
                 },
                 [] { Sim::Work(150us); }, [] { Sim::Work(400us); }});
    });
  }
}

TEST(WakeUps, AHandOffMayLeaveAThreadOnAnIdleCoreOfTheDie) {
  OnRoundWith(R"("spread_hand_offs": 1)", 2, [] {
    Sim::Semaphore bell;
    RunScript({[&] {
                 bell.Wait();
                 EXPECT_EQ(Sim::Now(), 1ms + 10ns + 50us);
               },
               [&] {
                 At(1ms);
                 bell.HandOff();
               }});
  });
}

// Threads 0 to 3 are on four sockets, a transfer of 310 ns apart. The first has
// the line when the others ask for it together. All write, but for `reader`.
std::vector<int64_t> TimesInLinesQueue(int threads, int reader = -1) {
  std::vector<int64_t> times;
  OnRoundWith(R"("write_occupancy_ns": [10, 20, 40, 40])", 16, [&] {
    SharedWord line;
    EXPECT_OK(Sim::RunThreads(threads, [&](int thread) {
      if (thread > 0) At(10us);
      const nanoseconds time = TimeOf([&] {
        thread == reader ? void(line.word.load())
                         : void(line.word.fetch_add(1));
      });
      times.push_back(time.count());
    }));
  });
  return times;
}

TEST(Occupancy, QueuedWritesFollowOneAnotherSoonerThanOneTakes) {
  EXPECT_THAT(TimesInLinesQueue(4), ElementsAre(1010, 320, 360, 400));
}

TEST(Occupancy, AReadOfAChangedLineKeepsItForItsWholeTransfer) {
  EXPECT_THAT(TimesInLinesQueue(3, /*reader=*/2),
              ElementsAre(1010, 320, 310 + 300 + 1));
}

// The attempts that each increment takes, when 16 threads do nothing else.
double AttemptsWithSnatchChance(double chance) {
  int attempts = 0;
  OnRoundWith(
      absl::Substitute(R"("write_occupancy_ns": [40, 40, 40, 40],
                                  "snatch_chance": [$0, $0, $0, $0])",
                       chance),
      16, [&] {
        SharedWord line;
        EXPECT_OK(Sim::RunThreads(16, [&](int /*thread*/) {
          for (int turn = 0; turn < 200; ++turn) {
            uint64_t seen = line.word.load();
            do {
              ++attempts;
            } while (!line.word.compare_exchange_strong(seen, seen + 1));
            Sim::Work(100ns);
          }
        }));
      });
  return attempts / (16.0 * 200);
}

TEST(Snatching, SendsAFailedCompareAndSwapToTheBackOfTheQueue) {
  const double never = AttemptsWithSnatchChance(0);
  const double often = AttemptsWithSnatchChance(0.7);
  EXPECT_LE(never, 2);
  EXPECT_GT(often, 1.3 * never);
  EXPECT_GT(AttemptsWithSnatchChance(1), 1.5 * often);
}

TEST(Snatching, DoesNotMakeReadersCollapseOnALargeDie) {
  const auto tps = [](int clients) {
    const absl::StatusOr<Result> result = lwsim::Run(
        {.clients = clients,
         .scale = 1,
         .scripts = {"select-only"},
         .protocol = "prepared",
         .on = "x86-server",
         .server = "pg14",
         .settings = {{"cores_per_die", "64"}, {"brief_settling", "on"}},
         .cores = 64,
         .steady = true});
    EXPECT_OK(result);
    return result.ok() ? result->tps.value_or(0) : 0;
  };
  EXPECT_GT(tps(64), tps(24));
}

// Threads 0 and 4 share a socket, and 1 is on another.
TEST(Invalidation, ReachesTheFarthestSharerIfTheMachineKnowsThem) {
  for (const int knows : {0, 1}) {
    OnRoundWith(absl::StrCat(R"("nearest_sharer": )", knows), 16, [&] {
      SharedWord line;
      EXPECT_OK(Sim::RunThreads(5, [&](int thread) {
        if (thread == 0) line.word.store(1);
        At((1 + thread) * 10us);
        if (thread == 1 || thread == 4) line.word.load();
        At(100us);
        if (thread != 0) return;
        EXPECT_EQ(TimeOf([&] { line.word.fetch_add(1); }),
                  knows != 0 ? 330ns : 230ns);
      }));
    });
  }
}

TEST(MemoryNodes, AMissCostsTheMeanOverTheSockets) {
  OnRoundWith(R"("remote_memory_ns": 2000)", 16, [] {
    SharedWord line;
    RunScript({[&] { EXPECT_EQ(TimeOf([&] { line.word.load(); }), 1751ns); }});
  });
}

TEST(OverlappingMisses, AScansTransfersOverlapIfNobodyChangesItsFields) {
  using internal::Fields;
  for (const Fields fields : {Fields::kChanging, Fields::kStable}) {
    OnRoundWith(R"("misses_in_flight": 4)", 16, [&] {
      struct alignas(64) Entry {
        Plain<Sim, int> xid;
      };
      std::array<Entry, 16> entries;
      const auto scan = [&] {
        internal::ReadBatch<Sim> batch(fields);
        for (const Entry& entry : entries) EXPECT_EQ(batch.Get(entry.xid), 0);
      };
      RunScript({[&] {
                   scan();
                   EXPECT_EQ(TimeOf(scan), 4ns);
                 },
                 [&] {
                   At(100us);
                   EXPECT_EQ(
                       TimeOf(scan),
                       (fields == Fields::kStable ? 4 : 16) * 300ns + 4ns);
                 }});
    });
  }
}

TEST(OverlappingMisses, APlainStoreDoesNotWaitOutItsMiss) {
  OnRoundWith(R"("misses_in_flight": 4)", 16, [] {
    Plain<Sim, int> word;
    RunScript({[&] { EXPECT_EQ(TimeOf([&] { word.set(1); }), 251ns); }});
  });
}

// Each backend has 16 lines, and the core's cache has room for one backend's.
TEST(Refill, ABackendPaysForWhatOthersHaveDisplaced) {
  for (const int backends : {1, 2, 4}) {
    OnRoundWith(R"("backend_kb": 1, "core_cache_kb": 1, "die_cache_kb": 1e6)",
                1, [&] {
                  EXPECT_OK(Sim::RunThreads(backends, [&](int /*thread*/) {
                    Sim::Context().is_backend = true;
                    nanoseconds last{};
                    for (int turn = 0; turn < 3; ++turn) {
                      last = TimeOf([] { Sim::Work(10us); });
                      Sim::Yield();
                    }
                    EXPECT_NEAR((last - 10us) / 1ns,
                                1600.0 * (backends - 1) / backends, 2);
                  }));
                });
  }
}

}  // namespace
}  // namespace lwsim::test
