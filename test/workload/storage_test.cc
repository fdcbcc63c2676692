// What WAL and checkpoints ask of the disks.

#include "workload/own_files.h"

namespace lwsim::test {
namespace {

Result Committing(int clients, int transactions,
                  std::map<std::string, std::string> settings) {
  settings.emplace("synchronous_commit", "on");
  return MustRun({.clients = clients,
                  .scale = 10,
                  .transactions = transactions,
                  .scripts = {"simple-update"},
                  .on = kRoundMachine,
                  .server = "pg18",
                  .settings = std::move(settings)});
}

uint64_t TimeIn(const Result& result, const std::string& state) {
  const auto found = result.client_time.find(state);
  return found == result.client_time.end() ? 0 : found->second;
}

TEST(Fsync, WhenItIsOffNobodyWaitsForTheDisk) {
  EXPECT_GT(TimeIn(Committing(1, 50, {}), "IO:WalSync"), 50 * 400'000);
  EXPECT_EQ(TimeIn(Committing(1, 50, {{"fsync", "off"}}), "IO:WalSync"), 0);
}

TEST(CommitDelay, NeedsItsSiblings) {
  const auto delay = [](int clients) {
    return TimeIn(Committing(clients, 30, {{"commit_delay", "500"}}),
                  "Timeout:CommitDelay");
  };
  EXPECT_EQ(delay(5), 0);
  EXPECT_GT(delay(12), 10 * 500'000);
}

TEST(WalSegments, OnlyAClusterWithNoneToSpareZeroesNewOnes) {
  const auto zeroing = [](std::map<std::string, std::string> settings) {
    return TimeIn(Committing(1, 2500, std::move(settings)), "IO:WalInitSync");
  };
  EXPECT_EQ(zeroing({}), 0);
  EXPECT_EQ(zeroing({{"wal_spare_segments", "5"}}), 0);
  // Two segments of 16 MB, at 250 MB/s.
  EXPECT_NEAR(zeroing({{"wal_spare_segments", "0"}}), 2 * 64.4e6, 1e6);
  EXPECT_EQ(zeroing({{"wal_spare_segments", "0"}, {"wal_init_zero", "off"}}),
            0);
}

TEST(WalRecords, CostMoreCpuWithACrcThatGoesByteByByte) {
  const auto cpu = [](const char* crc32c) {
    return TimeIn(
        Committing(1, 50, {{"code_slowdown", "1"}, {"wal_crc32c", crc32c}}),
        "CPU");
  };
  // Each transaction logs an image.
  EXPECT_GT(cpu("off"), cpu("on") + 50 * 8000);
}

// The longest that a commit waits, on the disk that a checkpoint writes to.
double WorstMilliseconds(std::map<std::string, std::string> settings) {
  settings.insert({{"one_disk", "on"},
                   {"synchronous_commit", "on"},
                   {"data_device_seek", "1ms"},
                   {"checkpoint_timeout", "4s"}});
  const Result result = MustRun({.clients = 2,
                                 .scale = 2,
                                 .seconds = 9,
                                 .scripts = {"simple-update"},
                                 .rate = 200,
                                 .on = kRoundMachine,
                                 .settings = std::move(settings)});
  return static_cast<double>(
             result.timeline.value_or(Timeline()).latency.max_ns) /
         1e6;
}

TEST(Checkpoint, StallsCommitsLessIfItWritesEarlyOrTheDiskInterleaves) {
  const double whole = WorstMilliseconds({});
  EXPECT_GT(whole, 400);
  EXPECT_LT(WorstMilliseconds({{"checkpoint_flush_after", "256kB"}}),
            whole / 4);
  EXPECT_LT(WorstMilliseconds({{"device_queue_depth", "32"}}), whole / 4);
}

}  // namespace
}  // namespace lwsim::test
