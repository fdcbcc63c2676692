#include "logs/log_samples.h"

namespace lwsim::test {
namespace {

constexpr int64_t kEpoch = 1'700'000'000;

// Each client finishes 100 transactions a second, of which one in `share` is
// logged.
std::string ThreadLog(const std::vector<int>& clients, int64_t start,
                      int seconds, uint64_t share = 1, uint64_t seed = 1) {
  internal::Random random(seed, 0);
  std::string text;
  for (int i = 1; i <= 100 * seconds; ++i) {
    for (const int client : clients) {
      if (random.Below(share) != 0) continue;
      absl::StrAppend(&text, client, " ", i, " 9000 0 ",
                      kEpoch + start + i / 100, " ", i % 100 * 10'000, "\n");
    }
  }
  return text;
}

TEST(PgbenchLog, ReadsEveryLayoutAndTheFilesOfSeveralThreads) {
  for (const char* more : {"", " 12", " 12 0"}) {
    const auto file = [&](const char* text) {
      return absl::StrReplaceAll(text, {{"\n", absl::StrCat(more, "\r\n")}});
    };
    const Reading reading =
        ReadLogs({{"log.7.1", file("1 1 3000 0 1700000002 500000\n"
                                   "1 2 skipped 0 1700000003 0\n"
                                   "1 3 deadlock 1 1700000004 0\n"
                                   "1 4 8000 0 1700000008 0\n")},
                  {"log.7", file("0 0 1000 0 1700000000 1000\n")}});
    ASSERT_THAT(RunsIn(reading), ElementsAre("log.7: 2 3"));
    const Result& log = reading.results[0];
    EXPECT_EQ(log.seconds, 8);
    EXPECT_EQ(log.tps, 3.0 / 8);
    EXPECT_THAT(log.timeline->transactions,
                ElementsAre(1, 0, 1, 0, 0, 0, 0, 1));
    EXPECT_EQ(log.timeline->latency.mean_ns, 4'000'000);
    EXPECT_EQ(log.timeline->latency_samples[1].finished, 2.5);
    EXPECT_THAT(log.notes,
                ElementsAre(HasSubstr("deadlock"), HasSubstr("skipped")));
  }
}

TEST(PgbenchLog, KeepsTheSlowestAndAnEvenSampleOfALongRun) {
  std::vector<NamedBytes> files = {{"log.7", ""}, {"log.7.1", ""}};
  for (int i = 0; i < 10'000; ++i) {
    absl::StrAppend(&files[i % 2].second, i % 2, " ", i / 2, " ",
                    i % 100 == 0 ? 9000 + i : 100, " 0 ", kEpoch + i, " 0\n");
  }
  const Timeline timeline = *ReadLogs(files).results.at(0).timeline;
  EXPECT_EQ(timeline.step_seconds, 4);
  ASSERT_EQ(timeline.latency_samples.size(), 2000);
  int slow = 0;
  for (const LatencySample& one : timeline.latency_samples) {
    slow += one.latency_ns > 100'000 ? 1 : 0;
  }
  EXPECT_EQ(slow, 100);
  EXPECT_NEAR(timeline.latency_samples[1000].finished, 5000, 400);
}

TEST(PgbenchLog, SaysWhatItCannotTakeAtFaceValue) {
  const std::string first = "0 1 900 0 1700000000 5000 7\n";
  for (const auto& [rest, note] : std::vector<NamedBytes>{
           {"0 2 900 0 1700000000 6", "line 2"},
           {"0 2 -9 0 1700000000 6 7\n", "line 2"},
           {"0 20 900 0 1700000001 0 7\n", "10% of"},
           {"3 1 900 0 1700000000 5000 7\n", "only 2 of the clients 0 to 3"},
           {first, "more than one run"}}) {
    EXPECT_THAT(ReadLog(first + rest).results.at(0).notes,
                ElementsAre(HasSubstr(note)));
  }
  EXPECT_THAT(RunsIn(ReadLog("0 1 900\n")),
              ElementsAre(HasSubstr("8.3 or later")));
}

TEST(PgbenchLog, JoinsOnlyTheFilesOfOneRun) {
  const std::string first = ThreadLog({0, 1}, 0, 2);
  const std::string second = ThreadLog({2, 3}, 0, 2);
  EXPECT_THAT(
      RunsIn(ReadLogs({{"pg9.6.77.1.gz", second},
                       {"pg9.6.78", first},
                       {"pg9.6.77", first},
                       {"pg9.6.78.1", ThreadLog({2}, 3600, 1)}})),
      ElementsAre("pg9.6.77: 4 800", "pg9.6.78: 2 400", "pg9.6.78.1: 1 100"));
}

TEST(PgbenchLog, PartsTheRunsOfOneFile) {
  const std::string early = ThreadLog({0, 1}, 0, 2) + ThreadLog({2}, 0, 2);
  const std::string late = ThreadLog({3, 2, 1, 0}, 60, 1);
  EXPECT_THAT(RunsIn(ReadLog(early + late)),
              ElementsAre("log: 3 600", "log, line 601: 4 400"));
  EXPECT_THAT(RunsIn(ReadLog(late + early)),
              ElementsAre("log: 4 400", "log, line 401: 3 600"));
}

TEST(PgbenchLog, EstimatesTheRateOfASample) {
  const Result recorded = ReadLog(Sample("sampled.4200")).results.at(0);
  EXPECT_NEAR(recorded.tps.value_or(0), 1869, 60);
  EXPECT_THAT(recorded.notes, ElementsAre(HasSubstr("estimated")));
  for (const uint64_t share : {2, 10, 100}) {
    const Reading reading =
        ReadLog(ThreadLog({0, 1, 2, 3, 4, 5, 6, 7}, 0, 20, share, share));
    EXPECT_NEAR(reading.results.at(0).tps.value_or(0), 800, 40) << share;
  }
}

TEST(PgbenchIntervals, SumsTheThreadsWhateverTheColumns) {
  for (const char* rest :
       {" 0 0 0 0 0 0 0 0 0\n", "\n", " 1 1 1 1\n", " 1 1 1 1 0\n"}) {
    const auto file = [&](const char* name) {
      return NamedBytes(
          name,
          absl::StrReplaceAll(Sample(name), {{" 0 0 0 0 0 0 0 0 0\n", rest}}));
    };
    const NamedBytes first = file("intervals.4100");
    const NamedBytes second = file("intervals.4100.1");
    for (const Reading& reading :
         {ReadLogs({second, first}),
          ReadLogs({{first.first, first.second + second.second}})}) {
      ASSERT_THAT(RunsIn(reading), ElementsAre("intervals.4100: 0 11501"));
      const Timeline& timeline = *reading.results[0].timeline;
      EXPECT_EQ(timeline.latency.mean_ns / 1000, 2434);
      EXPECT_EQ(timeline.latency.count, 0);
      EXPECT_EQ(timeline.step_seconds, 1);
      EXPECT_THAT(timeline.transactions,
                  ElementsAre(24, 1635, 1307, 1544, 1630, 1690, 1391, 2280));
    }
  }
}

TEST(PgbenchIntervals, KeepsRunsApartAndNotesFailures) {
  const std::string run =
      "1700000000 10 9 9 1 1 0 0 0 0 2 5 5 3 0\n"
      "1700000010 30 9 99999999999999999999999 1 1 0 0 0 0 0 0 0 0 1\n";
  const std::string later =
      absl::StrReplaceAll(run, {{"17000000", "17000001"}});
  const Reading reading = ReadLogs({{"log.7", run + later}, {"log.8", run}});
  EXPECT_THAT(RunsIn(reading),
              ElementsAre("log.7: 0 40", "log.7, line 3: 0 40", "log.8: 0 40"));
  EXPECT_EQ(reading.results.at(0).tps, 2);
  EXPECT_THAT(reading.results[0].notes, Contains(HasSubstr("left out: 6.")));
}

}  // namespace
}  // namespace lwsim::test
