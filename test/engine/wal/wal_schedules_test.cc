// The later WAL designs on a simulated machine: scripted, and then at random.

#include "engine/wal/wal_stress.h"
#include "locks/designs.h"

namespace lwsim::test {
namespace {

using SimWal = WalBuffer<Sim>;

// Two have members of their own for waiting without acquiring; one has none.
std::vector<LockDesign> ThreeDesigns() {
  return {LockDesign::Of<SpinLWLock>("SpinLWLock"),
          LockDesign::Of<AtomicLWLock>("AtomicLWLock"),
          LockDesign::Of<BareLock>("BareLock")};
}

// Five commits, a millisecond apart, on a device that takes ten to sync.
void ExpectTwoSyncsForFiveCommits(WalBufferOptions<Sim> options) {
  EXPECT_OK(OnRoundMachine([&] {
    const auto device = Device<Sim>::Create({.latency = 10ms}).value();
    options.device = device.get();
    const auto wal = SimWal::Create(options).value();
    EXPECT_OK(Sim::RunThreads(5, [&](int thread) {
      At(thread * 1ms);
      auto backend = wal->Connect(thread);
      backend.Flush(backend.Insert({}).value());
    }));
    EXPECT_EQ(Sim::Now() / 10ms, 2);
  }));
}

TEST(WalSchedule, GroupCommitBlocksButCountsNoAcquisition) {
  for (const LockDesign& design : ThreeDesigns()) {
    for (const bool parallel : {false, true}) {
      SCOPED_TRACE(design.name());
      LockStats stats;
      ExpectTwoSyncsForFiveCommits({.write_lock = design,
                                    .stats = &stats,
                                    .parallel_insert = parallel,
                                    .group_commit = true});
      // Four sleep through the first sync, and three of them through the next.
      EXPECT_EQ(stats.Total("WALWrite").exacq, 0);
      EXPECT_EQ(stats.Total("WALWrite").blk, 4 + 3);
    }
  }
}

TEST(WalSchedule, ParallelInsertionSharesSyncsWithoutGroupCommitToo) {
  ExpectTwoSyncsForFiveCommits({.parallel_insert = true});
  ExpectTwoSyncsForFiveCommits(
      {.parallel_insert = true, .atomic_positions = true});
}

TEST(WalSchedule, AnInserterThatHasSleptMovesToTheNextLock) {
  const auto blocks = [](const LockDesign& design, int locks) {
    LockStats stats;
    EXPECT_OK(OnRoundMachine([&] {
      const auto wal = SimWal::Create({.insert_lock = design,
                                       .stats = &stats,
                                       .parallel_insert = true,
                                       .insert_locks = locks})
                           .value();
      // Five times, one arrives while the other is copying a long record.
      const std::vector<std::byte> data(500'000);
      EXPECT_OK(Sim::RunThreads(2, [&](int thread) {
        auto backend = wal->Connect(0);
        for (int round = 1; round <= 5; ++round) {
          At(round * 10ms + thread * 5us);
          EXPECT_OK(backend.Insert(
              {.data = std::span(data).first(thread == 0 ? data.size() : 0)}));
        }
      }));
    }));
    EXPECT_EQ(stats.Total("WALInsert").exacq, 10);
    return stats.Total("WALInsert").blk;
  };
  for (const LockDesign& design : ThreeDesigns()) {
    EXPECT_EQ(blocks(design, 1), 5) << design.name();
    EXPECT_EQ(blocks(design, 8), 1) << design.name();
  }
}

TEST(WalSchedule, TheLaterWriterFlushesOnlyForEnoughBytesOrTime) {
  EXPECT_OK(OnRoundMachine([] {
    const auto wal =
        SimWal::Create({.writer_flush_after = 4 * 8192, .writer_delay = 50ms})
            .value();
    auto backend = wal->Connect();
    const auto flushes_after = [&](int pages) {
      for (int i = 0; i < pages; ++i) {
        EXPECT_OK(backend.Insert({.data = internal::Filler(8192)}));
      }
      backend.FlushInBackground();
      const WalPositions now = wal->Positions();
      EXPECT_EQ(now.written, now.inserted - now.inserted % 8192);
      return now.flushed == now.written;
    };
    EXPECT_TRUE(flushes_after(1));  // Its first round.
    EXPECT_FALSE(flushes_after(3));
    EXPECT_TRUE(flushes_after(1));
    EXPECT_FALSE(flushes_after(1));
    Sim::Sleep(50ms);
    EXPECT_TRUE(flushes_after(0));
  }));
}

// With fewer cores than threads, so that holders lose theirs.
void StressOnThreeCores(WalBufferOptions<Sim> options, uint64_t seed) {
  EXPECT_OK(OnRoundMachine(
      [&] {
        const auto device = Device<Sim>::Create({.latency = 50us}).value();
        options.device = device.get();
        StressWal(options, /*threads=*/6, /*records=*/30, seed);
      },
      /*cores=*/3));
}

TEST(WalStress, EveryCombinationHolds) {
  uint64_t seed = 0;
  for (const LockDesign& design : ThreeDesigns()) {
    for (int number = 0; number < kWalCombinations; ++number) {
      SCOPED_TRACE(design.name() + " " + std::to_string(number));
      StressOnThreeCores(WalCombination<Sim>(number, design), ++seed);
    }
  }
}

TEST(WalStress, EveryDesignServes) {
  uint64_t seed = 0;
  for (const auto& [design, description] : internal::RegisteredDesigns()) {
    if (description == "registered by this program") continue;
    SCOPED_TRACE(design.name());
    for (const int number : {1, 2, 11}) {
      StressOnThreeCores(WalCombination<Sim>(number, design), ++seed);
    }
  }
}

}  // namespace
}  // namespace lwsim::test
