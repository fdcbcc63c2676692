#include "workload/own_files.h"

namespace lwsim::test {
namespace {

// Of the transactions that end after `from` seconds of a cold run.
double TpsOfTail(RunOptions options, double from, double to) {
  options.steady = false;
  options.seconds = to;
  uint64_t late = 0;
  EXPECT_OK(Run(
      options, {.on_transaction = [&](const CompletedTransaction& done) {
        late +=
            std::chrono::duration<double>(done.finished).count() > from ? 1 : 0;
      }}));
  return static_cast<double>(late) / (to - from);
}

Settling ExpectLikeTheTail(const RunOptions& options, double from, double to) {
  const Result steady = MustRun(options);
  EXPECT_NEAR(steady.tps.value_or(0) / TpsOfTail(options, from, to), 1, 0.05);
  const Settling settling = steady.settling.value_or(Settling());
  EXPECT_TRUE(settling.is_settled);
  return settling;
}

TEST(Steady, ReadOnlyIsLikeTheTailOfAColdRunAndNotItsStart) {
  RunOptions options = {.clients = 32,
                        .scale = 5,
                        .scripts = {"select-only"},
                        .on = "opteron-32",
                        .steady = true};
  EXPECT_LT(ExpectLikeTheTail(options, 0.6, 0.9).margin, 0.02);
  options.steady = false;
  options.seconds = 0.1;
  EXPECT_THAT(MustRun(options).notes,
              ::testing::Contains(HasSubstr("had not settled")));
}

// The page images after each checkpoint are more than the disk keeps up with.
TEST(Steady, WritesAreMeasuredOverWholeCheckpointCycles) {
  const Settling settling =
      ExpectLikeTheTail({.clients = 8,
                         .scale = 2,
                         .scripts = {"simple-update"},
                         .on = "xeon-64",
                         .server = "pg18",
                         .settings = {{"checkpoint_segments", "2"},
                                      {"wal_buffers", "1MB"},
                                      {"wal_device_bandwidth", "40MB"}},
                         .steady = true},
                        2, 14);
  EXPECT_GE(settling.checkpoint_cycles, 1);
}

TEST(Steady, AUsersScriptIsFastForwardedAsItStands) {
  const Settling settling =
      ExpectLikeTheTail(Steadily(Own(kStock, kUpdateAnyStock, 48)), 0.2, 0.4);
  EXPECT_GT(settling.unmeasured_transactions, 100'000);
}

// The table is small enough to age in earnest, so the two can be compared.
TEST(Steady, APresumedPastLogsWhatARealOneDoes) {
  const auto records = [](const char* past) {
    const Result result = MustRun(
        {.clients = 4,
         .scale = 2,
         .scripts = {"simple-update"},
         .on = "xeon-64",
         .server = "pg18",
         .settings = {{"presumed_past", past}, {"brief_settling", past}},
         .steady = true});
    return PerTransaction(result, result.Lock("WALInsert").exacq);
  };
  EXPECT_NEAR(records("on") / records("off"), 1, 0.1);
}

TEST(Steady, BesideALongTransactionItNeverSettlesAndSaysSo) {
  const Result result = MustRun(Steadily(WithBeside(
      Own(kStock,
          "\\set id random(1, 2)\nUPDATE stock SET n = n + 1 WHERE id = :id;",
          2),
      "BEGIN;\nSELECT txid_current();")));
  EXPECT_FALSE(result.settling.value_or(Settling()).is_settled);
  EXPECT_LT(result.settling.value_or(Settling()).trend, 0.9);
  EXPECT_THAT(result.notes,
              ::testing::Contains(HasSubstr("does not settle: its rate fell")));
}

TEST(SteadyOption, TakesNoLengthAndRepeatsFromItsConfig) {
  RunOptions options = {.clients = 4,
                        .scale = 1,
                        .scripts = {"select-only"},
                        .on = "smp-4",
                        .steady = true};
  const Result result = MustRun(options);
  EXPECT_EQ(ToJson(MustRun(result.config)), ToJson(result));
  EXPECT_EQ(result.Lock("ProcArray").shacq,
            2 * result.transactions.value_or(0));
  options.seconds = 1;
  EXPECT_THAT(ErrorOf(lwsim::Run(options)), HasSubstr("neither -T nor -t"));
}

TEST(ColdRun, IsSettledIfItIsLevelAndLong) {
  RunOptions options = {.clients = 4,
                        .scale = 1,
                        .transactions = 5000,
                        .scripts = {"select-only"},
                        .on = "xeon-64"};
  EXPECT_TRUE(MustRun(options).settling.value_or(Settling()).is_settled);
  options.scale = 100;
  EXPECT_THAT(MustRun(options).notes,
              ::testing::Contains(HasSubstr("for the first time")));
}

TEST(OneClientTps, SolvesForTheCostOrSaysWhyItCannot) {
  RunOptions options = {.scale = 1,
                        .transactions = 1000,
                        .scripts = {"select-only"},
                        .on = "xeon-64",
                        .one_client_tps = 3000};
  const Result one = MustRun(options);
  EXPECT_NEAR(one.tps.value_or(0), 3000, 30);
  options.clients = 4;
  EXPECT_EQ(MustRun(options).config.settings.at("statement_cost"),
            one.config.settings.at("statement_cost"));
  options.one_client_tps = 5e6;
  EXPECT_THAT(ErrorOf(lwsim::Run(options)),
              HasSubstr("one client cannot make"));
}

}  // namespace
}  // namespace lwsim::test
