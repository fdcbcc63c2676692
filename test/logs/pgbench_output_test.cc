#include "logs/log_samples.h"

namespace lwsim::test {
namespace {

TEST(PgbenchOutput, ReadsTheSummaryOfRelease7) {
  const Result run =
      ReadLog(Sample("sums.txt") + Sample("pgbench-7.txt")).results.at(0);
  EXPECT_EQ(std::tuple(run.transactions, run.config.clients, run.tps,
                       run.locks.size()),
            std::tuple(1000, 25, 63.950377, 2));
}

TEST(PgbenchOutput, NamesTheScriptsOfAMixAsARunDoes) {
  const std::string mix = Sample("pgbench-mix.txt");
  for (const std::string& text :
       {mix, absl::StrReplaceAll(mix, {{"weight: ", "weight = "}}),
        absl::StrReplaceAll(
            mix, {{" - 72 transactions",
                   " - number of transactions actually processed: 72"}}),
        mix + " - statement latencies in milliseconds:\n  0.002  \\set aid "
              "1\n"}) {
    const Reading reading = ReadLog(text + text);
    EXPECT_THAT(RunsIn(reading), ElementsAre("log: 4 800", "log: 4 800"));
    EXPECT_THAT(reading.results.at(1).config.scripts,
                ElementsAre("tpcb-like", "select-only@9"));
    EXPECT_EQ(reading.results[1].timeline->latency.mean_ns, 438'000);
  }
}

TEST(PgbenchOutput, EachSummaryAloneIsAResult) {
  const std::string two = Sample("pgbench-alone.txt");
  for (const std::string& text :
       {two, absl::StrReplaceAll(two, {{"\n", "\n2025-01-01 10:00:00 "}}),
        absl::StrReplaceAll(two,
                            {{"pgbench (17.2)", "$ pgbench -T 60\nPassword:"}}),
        two + "> " + absl::StrReplaceAll(two, {{"\n", "\n> "}})}) {
    const Reading reading = ReadLog(text);
    ASSERT_THAT(RunsIn(reading),
                ElementsAre("log: 32 1288830", "log: 64 1806735"))
        << text;
    EXPECT_EQ(reading.results[0].tps, 21480.5);
    EXPECT_EQ(reading.results[1].tps, 30112.25);
    EXPECT_THAT(reading.results[1].locks, IsEmpty());
  }
  EXPECT_THAT(
      RunsIn(ReadLog("stock\n" + two + "mine\n" + Sample("pgbench-7.txt"))),
      ElementsAre("stock: 32 1288830", "stock: 64 1806735", "mine: 25 1000"));
}

TEST(PgbenchOutput, ReadsWhatGrepLeaves) {
  const Reading reading = ReadLog(
      "tps = 9.0 (including connections establishing)\n"
      "tps = 10.0 (excluding connections establishing)\n"
      "tps = 20.0 (excluding connections establishing)\n"
      "tps = 30.0 (including reconnection times)\n");
  std::vector<double> rates;
  for (const Result& one : reading.results)
    rates.push_back(one.tps.value_or(0));
  EXPECT_THAT(rates, ElementsAre(10, 20, 30));
}

TEST(PgbenchOutput, SaysWhatFailedAndWhatWasAborted) {
  const Result run =
      ReadLog(absl::StrReplaceAll(Sample("pgbench-mix.txt"),
                                  {{"\nnumber of failed transactions: 0",
                                    "\nnumber of failed transactions: 7"}}) +
              "pgbench: error: Run was aborted; the above results are "
              "incomplete.\n")
          .results.at(0);
  EXPECT_TRUE(run.interrupted);
  EXPECT_THAT(run.notes, ElementsAre(HasSubstr("failed are left out: 7"),
                                     HasSubstr("aborted")));
}

TEST(PgbenchProgress, GivesAStepForEachLine) {
  const std::string lines = Sample("pgbench-progress.txt");
  for (const std::string& text :
       {lines,
        absl::StrReplaceAll(lines, {{"progress: ", "progress: 170000000"}}),
        absl::StrReplaceAll(
            lines, {{", 0 failed", ", lag 0.1 ms"}, {"3.0 s", "3.1 s"}})}) {
    const Result run = ReadLog(text).results.at(0);
    EXPECT_EQ(run.seconds, 6);
    EXPECT_NEAR(run.tps.value_or(0), 1635.0, 0.05);
    EXPECT_THAT(run.timeline->tps,
                ElementsAre(2868.7, 2103.2, 908.4, 1127.1, 1668.1, 1134.6));
  }
  EXPECT_THAT(RunsIn(ReadLog(lines + lines)),
              ElementsAre("log, line 2: 0 9810", "log, line 9: 0 9810"));
}

TEST(PgbenchProgress, SpreadsAStallOverItsSteps) {
  const Result run = ReadLog(
                         "progress: 10.0 s, 5.0 tps, lat 1.0 ms stddev 1\n"
                         "progress: 15.0 s, 0.0 tps, lat -nan ms stddev -nan\n"
                         "progress: 25.2 s, 2.0 tps, lat 1.0 ms stddev 1\n")
                         .results.at(0);
  EXPECT_EQ(run.timeline->step_seconds, 5);
  EXPECT_THAT(run.timeline->transactions, ElementsAre(25, 0, 10, 10));
  EXPECT_THAT(run.notes, ElementsAre(HasSubstr("seconds 5 to 25"),
                                     HasSubstr("5 s have no")));
}

TEST(PgbenchProgress, BelongsToTheSummaryAfterItIfItCan) {
  const std::string summary = Sample("pgbench.txt");  // 300 in 30 s.
  const Reading reading = ReadLog(
      "progress: 10.0 s, 12.0 tps\nprogress: 20.0 s, 11.0 tps\n" + summary);
  ASSERT_THAT(RunsIn(reading), ElementsAre("log: 2 300"));
  EXPECT_THAT(reading.results[0].timeline->transactions,
              ElementsAre(120, 110, 70));
  EXPECT_EQ(ReadLog("progress: 90.0 s, 1.0 tps\nprogress: 91.0 s, 1.0 tps\n" +
                    summary)
                .results.size(),
            2);
}

TEST(PgbenchOutput, GoesWithTheLogOfItsNameOrFolder) {
  const std::string log = Sample("pg18.log");
  const std::string few = Sample("pgbench.txt");
  const std::string many = Sample("pgbench-7.txt");
  EXPECT_THAT(
      RunsIn(ReadLogs(
          {{"a.log", log}, {"b.log", log}, {"b.out", many}, {"a.out", few}})),
      ElementsAre("a.log: 2 300", "b.log: 25 1000"));
  EXPECT_THAT(
      RunsIn(ReadLogs(
          {{"b/out", many}, {"a/log", log}, {"b/log", log}, {"a/out", few}})),
      ElementsAre("a/log: 2 300", "b/log: 25 1000"));
  // Progress lines in a file of their own may be of the same run.
  EXPECT_THAT(RunsIn(ReadLogs({{"log", log},
                               {"out", few},
                               {"err", Sample("pgbench-progress.txt")}})),
              ElementsAre("log: 2 300", "err: 0 9810"));
}

}  // namespace
}  // namespace lwsim::test
