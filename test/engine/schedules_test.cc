// Scripted schedules for the parts of the engine that wait.

#include "engine/structure_loads.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

// Runs load(variant), which returns its followers, in several schedules.
template <class Load>
void ForManySchedules(int variants, Load load) {
  for (int variant = 0; variant < variants; ++variant) {
    SCOPED_TRACE(variant);
    uint64_t followers = 0;
    for (const int cores : {2, 4, 12, 16}) {
      EXPECT_OK(
          Simulate({.machine = kRoundMachine,
                    .cores = cores,
                    .random_seed = static_cast<uint64_t>(100 * variant + cores),
                    .order_plain_accesses = true},
                   [&] {
                     followers += load(variant);
                     return absl::OkStatus();
                   }));
    }
    EXPECT_EQ(followers > 0, variant % 2 == 1);
  }
}

TEST(ProcArraySchedule, EveryCombinationWorks) {
  ForManySchedules(kProcArrayVariants, [](int variant) {
    return LoadProcArray<Sim>(ProcArrayVariant(variant), 12, 30);
  });
}

TEST(ClogSchedule, EveryCombinationWorks) {
  ForManySchedules(kClogVariants, [](int variant) {
    return LoadClog(ClogVariant<Sim>(variant), 12, 20);
  });
}

template <class P>
struct SlowToRead : SpinLWLock<P> {
  void unlock_shared() {
    P::Work(1ms);
    SpinLWLock<P>::unlock_shared();
  }
};

TEST(ProcArraySchedule, AGroupGrowsWhileItsLeaderWaitsAndOnlyThatIsCounted) {
  EXPECT_OK(OnRoundMachine([] {
    LockStats stats;
    const auto array =
        ProcArray<Sim>::Create({.lock = LockDesign::Of<SlowToRead>("Slow"),
                                .stats = &stats,
                                .group_clear = true})
            .value();
    std::vector<ProcArray<Sim>::Backend> backends;
    while (backends.size() < 7) backends.push_back(array->Connect().value());
    EXPECT_OK(Sim::RunThreads(7, [&](int thread) {
      if (thread == 0) return void(backends[0].TakeSnapshot());
      EXPECT_OK(backends[thread].AssignXid());
      At(thread < 6 ? thread * 100us : 2ms);
      backends[thread].EndTransaction();
      EXPECT_GT(Sim::Now(), 1ms);
    }));
    const LockCounts counts = stats.Total("ProcArray");
    EXPECT_EQ(counts.exacq, backends.size() + 1);
    EXPECT_EQ(counts.blk, 1);
    EXPECT_EQ(counts.followers, 4);
    EXPECT_EQ(counts.uncounted_exacq, 1);
    // Each of the five waited from its arrival until after 1 ms.
    EXPECT_GT(counts.wait_ns, 3'500'000);
  }));
}

// A line takes 1 us from memory, so the time of a first scan counts its lines.
TEST(ProcArraySchedule, ASnapshotReadsTheLinesOfItsLayout) {
  constexpr int kBackends = 320;
  const auto scan_time = [](ProcArrayLayout layout, bool reuse) {
    nanoseconds time{};
    EXPECT_OK(OnRoundMachine([&] {
      const auto array = ProcArray<Sim>::Create({.max_backends = kBackends,
                                                 .layout = layout,
                                                 .snapshot_reuse = reuse})
                             .value();
      std::vector<ProcArray<Sim>::Backend> backends;
      while (backends.size() < kBackends)
        backends.push_back(array->Connect().value());
      backends[0].TakeSnapshot();  // In no core's cache.
      RunScript({[&] {
        const nanoseconds start = Sim::Now();
        backends[0].TakeSnapshot();
        time = Sim::Now() - start;
      }});
    }));
    return time / 1us;
  };
  using enum ProcArrayLayout;
  const auto fixed = scan_time(kPgproc, /*reuse=*/true);
  EXPECT_LT(fixed, 4);
  // One PGPROC in eight has its XID and xmin on different lines.
  EXPECT_NEAR(scan_time(kPgproc, false) - fixed, kBackends * (2 + 2 / 8.), 4);
  EXPECT_NEAR(scan_time(kPgxact, false) - fixed, kBackends * 4 / 16., 4);
  EXPECT_NEAR(scan_time(kDense, false) - fixed, kBackends / 16., 4);
}

TEST(ClogSchedule, ABackendWithAnotherPageStaysOutOfTheGroup) {
  EXPECT_OK(OnRoundMachine([] {
    LockStats stats;
    const auto clog = Clog<Sim>::Create({.stats = &stats,
                                         .log_new_page = [] { Sim::Work(1ms); },
                                         .group_update = true})
                          .value();
    clog->Extend(kXidsPerPage);
    EXPECT_OK(Sim::RunThreads(6, [&](int thread) {
      if (thread == 0) return clog->Extend(2 * kXidsPerPage);
      At(thread * 100us);
      clog->Connect().SetStatus((thread == 3 ? 2 : 1) * kXidsPerPage + thread,
                                XidStatus::kCommitted);
    }));
    const LockCounts counts = stats.Total("XactSLRU");
    EXPECT_EQ(counts.exacq, 4);  // Two new pages, the leader and the outsider.
    EXPECT_EQ(counts.blk, 2);
    EXPECT_EQ(counts.followers, 3);
  }));
}

TEST(ClogSchedule, AMissWaitsForABusyVictimUnlessThoseAreSkipped) {
  for (const bool skips : {false, true}) {
    EXPECT_OK(OnRoundMachine([&] {
      const auto device = Device<Sim>::Create({.latency = 10ms}).value();
      const auto clog =
          Clog<Sim>::Create(
              {.slots = 3, .device = device.get(), .skip_busy_victims = skips})
              .value();
      clog->Extend(kXidsPerPage);  // The oldest, and dirty.
      clog->Connect().Lookup(7 * kXidsPerPage);
      clog->Extend(2 * kXidsPerPage);
      const nanoseconds start = Sim::Now();
      RunScript({[&] { clog->Connect().Lookup(8 * kXidsPerPage); },
                 [&] {
                   At(start + 1ms);
                   clog->Connect().Lookup(9 * kXidsPerPage);
                   EXPECT_EQ(Sim::Now() - start < 2ms, skips);
                 }});
    }));
  }
}

TEST(ClogSchedule, ADeferredSyncFallsToTheNextCheckpointAlone) {
  for (const bool defers : {false, true}) {
    EXPECT_OK(OnRoundMachine([&] {
      const auto device = Device<Sim>::Create({.latency = 10ms}).value();
      const auto clog =
          Clog<Sim>::Create(
              {.slots = 2, .device = device.get(), .defer_sync = defers})
              .value();
      RunScript({[&] {
        const auto syncs = [&](const std::function<void()>& step) {
          const nanoseconds start = Sim::Now();
          step();
          return (Sim::Now() - start) / 10ms;
        };
        clog->SetStatus(kXidsPerPage, XidStatus::kCommitted);
        clog->Connect().Lookup(2 * kXidsPerPage);
        EXPECT_EQ(syncs([&] { clog->Connect().Lookup(3 * kXidsPerPage); }),
                  !defers);
        EXPECT_EQ(syncs([&] { clog->Checkpoint(); }), defers);
        EXPECT_EQ(syncs([&] { clog->Checkpoint(); }), 0);
      }});
    }));
  }
}

TEST(ClogSchedule, TwoMissesOnOnePageMakeOneReadAndLeaveTheControlLockFree) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    const auto device = Device<Sim>::Create({.page_copy_cost = 1ms}).value();
    const auto clog =
        Clog<Sim>::Create({.stats = &stats, .device = device.get()}).value();
    clog->Extend(kFirstNormalXid);
    const auto look_up = [&](nanoseconds when, Xid xid, nanoseconds done_by) {
      return [=, &clog] {
        At(when);
        clog->Connect().Lookup(xid);
        EXPECT_LT(Sim::Now(), done_by);
      };
    };
    RunScript({look_up(0us, 100'000, 1100us), look_up(300us, 100'001, 1200us),
               look_up(600us, 5, 700us)});
  }));
  EXPECT_EQ(stats.Total("XactSLRU").blk, 0);
  EXPECT_EQ(stats.Total("XactBuffer").exacq, 1);
  EXPECT_EQ(stats.Total("XactBuffer").blk, 1);
}

TEST(WalSchedule, CommitsThatArriveDuringASyncShareTheNext) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    const auto device = Device<Sim>::Create({.latency = 10ms}).value();
    const auto wal =
        WalBuffer<Sim>::Create({.stats = &stats, .device = device.get()})
            .value();
    EXPECT_OK(Sim::RunThreads(5, [&](int thread) {
      At(thread * 1ms);
      auto backend = wal->Connect();
      backend.Flush(backend.Insert({}).value());
    }));
    EXPECT_NEAR(Sim::Now() / 100us, 203, 3);
  }));
  // In 2011 each waiter takes the lock, if only to find its work done.
  EXPECT_EQ(stats.Total("WALWrite").exacq, 5);
  EXPECT_EQ(stats.Total("WALWrite").blk, 4);
}

}  // namespace
}  // namespace lwsim::test
