#include <nlohmann/json.hpp>

#include "test_support.h"

namespace lwsim::test {
namespace {

Result Sample() {
  Result result;
  result.source = "native";
  result.cores = 2;
  result.seconds = 2;
  result.transactions = 1000;
  result.tps = 500;
  result.locks = {
      {"XactSLRU", "CLogControlLock", 30'000, 1000, 250},
      {"ProcArray", "ProcArrayLock", 10'000, 1000, 750, 1, 2, 3'000'000},
      {"WALWrite", "WALWriteLock"}};
  result.lines_by_client = {{{4, 10, 1, 0}}, {{4, 20, 2, 1}, {11, 0, 2, 0}}};
  return result;
}

TEST(Text, RanksByBlockingAndBySharedAcquisitions) {
  EXPECT_EQ(
      ToText(Sample()),
      R"(pg2011 on native (2 cores): tpcb-like, permanent, scale 100, 1 client
tps = 500.0 (1,000 transactions in 2.000 s)

By blocking        blk   share  blk/txn  exacq/txn  wait us/txn
ProcArrayLock      750   75.0%    0.750       1.00          3.0
CLogControlLock    250   25.0%    0.250       1.00          0.0
total            1,000  100.0%    1.000       2.00          3.0

By shared acquisitions   shacq   share  shacq/txn
CLogControlLock         30,000   75.0%      30.00
ProcArrayLock           10,000   25.0%      10.00
total                   40,000  100.0%      40.00

)");
}

TEST(Text, GivesTheCourseOfTheRunAndTheTrueTotals) {
  Result result = Sample();
  result.seconds = 3.5;
  result.timeline = {
      1, {600, 0, 390, 10}, {1000, 2'000'000, 1'500'000}, {}, {{1, 2, 3}, {3}}};
  result.locks[1].uncounted_exacq = 1500;
  result.locks[1].followers = 500;
  EXPECT_THAT(ToText(result),
              AllOf(HasSubstr("latency in ms: mean 2.00, p50 1.50"),
                    HasSubstr("slowest 0, fastest 600; 1 of 3 had no commit"),
                    HasSubstr("checkpoints: 1 to 3 s, from 3 s (unfinished)"),
                    ::testing::ContainsRegex(
                        "Lock +10.000 +10.000 +1.000 +3.000 +0.500")));
}

TEST(Text, OfAnEmptyResultDividesByNothing) {
  EXPECT_THAT(ToText(Result()), ::testing::Not(HasSubstr("nan")));
}

TEST(LwlockStats, HasTheServersLines) {
  EXPECT_EQ(ToLwlockStats(Sample()),
            "PID 1 lwlock 4: shacq 10 exacq 1 blk 0\n"
            "PID 2 lwlock 4: shacq 20 exacq 2 blk 1\n"
            "PID 2 lwlock 11: shacq 0 exacq 2 blk 0\n");
}

TEST(Json, IsOneLineOfFormatOneWhateverTheNamesHold) {
  Result result = Sample();
  result.tps.reset();
  result.config.on = "a \"file\"\n\xFF";
  const std::string text = ToJson(result);
  EXPECT_EQ(text.find('\n'), text.size() - 1);
  const auto json = nlohmann::json::parse(text);
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["source"], "native");
  EXPECT_EQ(json["transactions"], 1000);
  EXPECT_TRUE(json["tps"].is_null());
  EXPECT_EQ(json["config"]["scale"], 100);
  EXPECT_EQ(json["locks"][1], nlohmann::json::parse(R"({
      "lock": "ProcArray", "label": "ProcArrayLock", "shacq": 10000, "exacq": 1000,
      "blk": 750, "spindelay": 1, "dequeue_self": 2, "wait_ns": 3000000,
      "uncounted_shacq": 0, "uncounted_exacq": 0, "followers": 0,
      "true_shacq": 10000, "true_exacq": 1000})"));
}

}  // namespace
}  // namespace lwsim::test
