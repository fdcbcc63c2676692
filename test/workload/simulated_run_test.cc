// Mechanisms that depend on timing, which only virtual time makes repeatable.

#include <thread>

#include "cli/command.h"
#include "formats/reader/json_reader.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

Result Simulated(RunOptions options) {
  if (options.scale == 100) options.scale = 5;
  if (options.on == "native") options.on = kRoundMachine;
  absl::StatusOr<Result> result = lwsim::Run(options);
  EXPECT_OK(result);
  return result.ok() ? *result : Result();
}

double ClogLookups(const std::map<std::string, std::string>& settings) {
  const Result result =
      Simulated({.clients = 2, .seconds = 0.15, .settings = settings});
  return PerTransaction(result, result.Lock("XactSLRU").shacq);
}

TEST(SimulatedRun, ClogLookupsComeFromUnflushedCommits) {
  const double usual = ClogLookups({});
  EXPECT_LT(ClogLookups({{"wal_writer_delay", "1ms"}}), usual / 2);
  EXPECT_LT(ClogLookups({{"synchronous_commit", "on"}}), usual / 10);
  EXPECT_LT(ClogLookups({{"commit_record", "off"}}), usual / 10);
  EXPECT_LT(ClogLookups({{"branches_plan", "index"}}), usual * 0.8);
}

TEST(SimulatedRun, BranchesAreScannedUntilTheyHaveGrown) {
  // At a smaller scale, tellers would be scanned too.
  Result few = Simulated({.clients = 1, .scale = 80, .transactions = 300});
  EXPECT_EQ(few.activity["sequential_scans"], 300);
  Result many = Simulated({.clients = 32, .scale = 80, .transactions = 100});
  EXPECT_GT(many.activity["branches_pages"], 4);
  EXPECT_LT(many.activity["sequential_scans"], 3000);
}

TEST(SimulatedRun, ACheckpointBringsPageImagesBack) {
  const auto run = [](const std::map<std::string, std::string>& settings) {
    return Simulated({.scale = 1,
                      .seconds = 6,
                      .scripts = {"simple-update"},
                      .rate = 1000,
                      .settings = settings})
        .activity;
  };
  auto none = run({});
  auto by_time = run({{"checkpoint_timeout", "2s"}});
  auto by_volume = run({{"checkpoint_segments", "1"}});
  EXPECT_EQ(none["checkpoints"], 0);
  EXPECT_EQ(by_time["checkpoints"], 2);
  EXPECT_GE(by_volume["checkpoints"], 1);
  EXPECT_GT(by_time["wal_bytes"], 1.5 * none["wal_bytes"]);
  EXPECT_LT(run({{"full_page_writes", "off"}})["wal_bytes"],
            none["wal_bytes"] / 4);
}

TEST(SimulatedRun, ARateIsKeptAndScriptsAreMixedByWeight) {
  const Result result =
      Simulated({.clients = 4,
                 .seconds = 4,
                 .scripts = {"select-only@3", "simple-update"},
                 .rate = 500});
  EXPECT_NEAR(result.tps.value_or(0), 500, 35);
  EXPECT_NEAR(PerTransaction(result, result.Lock("XidGen").exacq), 0.25, 0.03);
}

TEST(SimulatedRun, AnAgedStartMissesInClogAndCountsOnlyItsWindow) {
  Result result = Simulated({.scale = 60,
                             .transactions = 500,
                             .scripts = {"simple-update"},
                             .unlogged_tables = true,
                             .settings = {{"aged_transactions", "330000"}}});
  EXPECT_EQ(result.Lock("XidGen").exacq, 500);
  EXPECT_EQ(result.checks["xids"], 330'500);
  EXPECT_GT(result.Lock("XactSLRU").exacq, 550);
}

TEST(SimulatedRun, ASeedGivesTheStoredFiguresOnAnyThreadAndItsConfigRepeatsIt) {
  const std::string golden = LWSIM_TEST_DATA "/../golden/";
  std::string name;
  std::string flags;
  std::getline(std::ifstream(golden + "runs.txt") >> name, flags);
  std::string stored;
  std::getline(std::ifstream(golden + name + ".txt"), stored);
  ASSERT_THAT(stored, HasSubstr("\"tps\":"));

  const std::string first = Lwsim("run --format json" + flags).out;
  RunOptions options = internal::ParseResult(first).value().config;
  std::string again;
  std::jthread([&] { again = ToJson(lwsim::Run(options).value()); }).join();
  EXPECT_THAT(again, HasSubstr(stored));
  EXPECT_EQ(again, first);
  ++options.random_seed;
  EXPECT_THAT(ToJson(lwsim::Run(options).value()),
              ::testing::Not(HasSubstr(stored)));
}

TEST(SimulatedRun, SubtransWritesOutOnlyThePagesThatItsCacheCannotHold) {
  const auto writes = [](const char* slots) {
    // 2,048 XIDs to a page.
    return Simulated({.transactions = 4200,
                      .scripts = {"simple-update"},
                      .unlogged_tables = true,
                      .settings = {{"subtransaction_buffers", slots}}})
        .Lock("SubtransBuffer")
        .exacq;
  };
  EXPECT_EQ(writes("2"), 1);
  EXPECT_EQ(writes("3"), 0);
}

TEST(SimulatedRun, ShowsTheCostOfALockThatNeverBlocks) {
  const Result result = Simulated(
      {.clients = 16, .transactions = 50, .scripts = {"select-only"}});
  EXPECT_EQ(result.Lock("SInvalRead").blk, 0);
  EXPECT_THAT(
      result.usage.value_or(MachineUsage()).transfers,
      ::testing::Contains(AllOf(
          ::testing::Field(&LineTransfers::name, "SInvalReadLock"),
          ::testing::Field(&LineTransfers::transfers, ::testing::Gt(800)))));
  EXPECT_EQ(result.source, "simulated");
  EXPECT_THAT(ToText(result), HasSubstr("simulated on"));
}

TEST(SimulatedRun, EachFitIsAnotherMachine) {
  EXPECT_GT(Simulated({.fit = 1}).tps, Simulated({.fit = 2}).tps);
}

template <Platform P>
struct NeverWakes {
  void lock() {
    if (held.exchange(true)) P::ThreadSemaphore().Wait();
  }
  void unlock() { held.store(false); }
  Atomic<P, bool> held{false};
};

TEST(SimulatedRun, ALostWakeUpIsADeadlockThoughTheWalWriterStillTicks) {
  const ExpectLeaks leaks;
  RegisterLockDesign(LockDesign::Of<NeverWakes>("NeverWakes")).IgnoreError();
  const auto result = lwsim::Run({.clients = 8,
                                  .scale = 1,
                                  .transactions = 100,
                                  .on = kRoundMachine,
                                  .locks = {{"ProcArray", "NeverWakes"}}});
  EXPECT_THAT(ErrorOf(result), AllOf(HasSubstr("deadlock"),
                                     HasSubstr("acquiring ProcArrayLock")));
}

}  // namespace
}  // namespace lwsim::test
