// Checkpoints and the background writer.

#include <algorithm>
#include <numeric>

#include "test_support.h"

namespace lwsim::test {
namespace {

Result Steady(std::map<std::string, std::string> settings,
              bool unlogged = false) {
  settings.insert({{"shared_buffers", "64MB"}, {"checkpoint_timeout", "4s"}});
  absl::StatusOr<Result> result = lwsim::Run({.clients = 2,
                                              .scale = 2,
                                              .seconds = 11,
                                              .scripts = {"simple-update"},
                                              .rate = 300,
                                              .unlogged_tables = unlogged,
                                              .on = kRoundMachine,
                                              .settings = settings});
  EXPECT_OK(result);
  return result.ok() ? *result : Result();
}

Timeline TimelineOf(const Result& result) {
  return result.timeline.value_or(Timeline());
}

TEST(Checkpoint, SpreadsItsWritesOverItsTargetAndSkipsUnloggedPages) {
  for (const double target : {0.0, 0.5}) {
    const auto checkpoints =
        TimelineOf(
            Steady({{"checkpoint_completion_target", std::to_string(target)}}))
            .checkpoints;
    ASSERT_EQ(checkpoints.size(), 2);
    const CheckpointTimes& first = checkpoints.front();
    EXPECT_NEAR(first.began, 4, 0.15);
    EXPECT_NEAR(first.sync_began.value_or(0) - first.began, 4 * target, 0.15);
    EXPECT_GT(first.ended, first.sync_began);
    EXPECT_GT(first.buffers_written, 1000);
  }
  EXPECT_EQ(TimelineOf(Steady({}, /*unlogged=*/true))
                .checkpoints.at(0)
                .buffers_written,
            0);
}

TEST(Checkpoint, ItsSyncStopsCommitsOnlyOnTheirDisk) {
  for (const bool one_disk : {false, true}) {
    const Result result = Steady({{"one_disk", one_disk ? "on" : "off"},
                                  {"data_device_seek", "4ms"},
                                  {"checkpoint_completion_target", "0"},
                                  {"synchronous_commit", "on"}});
    const Timeline timeline = TimelineOf(result);
    const std::vector<uint64_t>& counts = timeline.transactions;
    ASSERT_GE(counts.size(), 11);
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), uint64_t{0}),
              result.transactions);
    EXPECT_EQ(counts[5] == 0, one_disk);
    EXPECT_EQ(timeline.latency.max_ns > 2e9, one_disk);
    EXPECT_EQ(timeline.latency.count, result.transactions);
    EXPECT_LE(timeline.latency_samples.size(), 2000);
    EXPECT_THAT(timeline.latency_samples,
                ::testing::Contains(::testing::Field(&LatencySample::latency_ns,
                                                     timeline.latency.max_ns)));
  }
}

TEST(BackgroundWriter, SparesBackendsTheirDirtyEvictions) {
  Result without =
      Steady({{"shared_buffers", "4MB"}, {"bgwriter_lru_maxpages", "0"}});
  Result with =
      Steady({{"shared_buffers", "4MB"}, {"bgwriter_lru_maxpages", "1000"}});
  EXPECT_EQ(without.activity["background_writes"], 0);
  EXPECT_GT(without.activity["buffer_writes"], 3000);
  EXPECT_GE(without.Lock("CheckpointerComm").exacq,
            without.activity["buffer_writes"]);
  EXPECT_LT(with.activity["buffer_writes"],
            without.activity["buffer_writes"] / 2);
}

}  // namespace
}  // namespace lwsim::test
