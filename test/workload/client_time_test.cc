#include "workload/own_files.h"

namespace lwsim::test {
namespace {

double ShareIn(const Result& result, const std::string& start) {
  double ns = 0;
  for (const auto& [state, time] : result.client_time)
    ns += state.starts_with(start) ? static_cast<double>(time) : 0;
  return ns / 1e9 / result.seconds.value_or(1) / result.config.clients;
}

TEST(ClientTime, AddsUpOnEitherPlatform) {
  for (const char* on : {"native", "smp-4"}) {
    const Result result =
        MustRun({.clients = 6, .scale = 1, .transactions = 20, .on = on});
    EXPECT_NEAR(ShareIn(result, ""), 1, 0.001) << on;
    EXPECT_GT(ShareIn(result, "CPU"), 0);
    EXPECT_GT(ShareIn(result, "Client:ClientRead"), 0);
  }
}

TEST(ClientTime, ACommitWaitsForItsDevice) {
  const Result result = MustRun(
      Own(kStock, kUpdateAnyStock, 1,
          {{"synchronous_commit", "on"}, {"wal_device_latency", "10ms"}}));
  EXPECT_GT(ShareIn(result, "IO:WalSync"), 0.95);
  EXPECT_NEAR(static_cast<double>(result.device_time.at("wal_device")),
              50 * 10e6, 10e6);
  EXPECT_EQ(result.device_time.at("data_device"), 0);
}

TEST(ClientTime, WaitsForRowsSleepsAndCoresEachHaveTheirName) {
  const Result queued = MustRun(Own(kStock, kUpdateOneStock, 16));
  EXPECT_GT(ShareIn(queued, "Lock:"), 0.3);
  EXPECT_EQ(queued.row_wait_time.at("stock"),
            queued.activity.at("row_wait_ns"));
  EXPECT_GT(ShareIn(MustRun(Own(kStock, "SELECT pg_sleep(0.01);", 2)),
                    "Timeout:PgSleep"),
            0.95);
  RunOptions crowded =
      Own(kStock, "SELECT 1;", 16, {{"client_threads", "off"}});
  crowded.cores = 2;
  EXPECT_LT(ShareIn(MustRun(crowded), "CPU"), 2.0 / 16);
  EXPECT_GT(ShareIn(MustRun(crowded), "RunQueue"), 0.7);
}

TEST(ClientTime, AgreesWithTheLocksOwnWaitsAndLeavesOutConnecting) {
  const Result result = MustRun(
      {.clients = 32,
       .scale = 100,
       .transactions = 40,
       .unlogged_tables = true,
       .on = "opteron-32",
       // Or a part of each wait would be in the run queue.
       .settings = {{"wake_seeks_idle", "1"}, {"spread_hand_offs", "0"}}});
  const double waited = static_cast<double>(result.Lock("ProcArray").wait_ns) /
                        1e9 / 32 / result.seconds.value_or(1);
  EXPECT_NEAR((ShareIn(result, "LWLock:ProcArray") +
               ShareIn(result, "Spin:ProcArray")) /
                  waited,
              1, 0.1);
  EXPECT_EQ(result.Lock("ProcArray").exacq, result.transactions);
}

}  // namespace
}  // namespace lwsim::test
