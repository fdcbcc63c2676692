#include "config/versions.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

Result RunQuickly(RunOptions options) {
  options.scale = 2;
  options.settings.insert({{"statement_cost", "0"},
                           {"round_trip", "1us"},
                           {"shared_buffers", "64MB"}});
  absl::StatusOr<Result> result = lwsim::Run(options);
  EXPECT_OK(result);
  return result.ok() ? *result : Result();
}

struct Shape {
  std::string script;
  std::string protocol;
  int snapshots;
  int polls;
  int xids;
};

TEST(NativeRun, OneClientTakesTheLocksThatTheServerDoes) {
  for (const Shape& shape : {Shape{"tpcb-like", "simple", 10, 10, 1},
                             Shape{"tpcb-like", "prepared", 10, 10, 1},
                             Shape{"simple-update", "simple", 6, 6, 1},
                             Shape{"select-only", "simple", 2, 3, 0}}) {
    const Result result = RunQuickly({.transactions = 100,
                                      .scripts = {shape.script},
                                      .protocol = shape.protocol,
                                      .unlogged_tables = true});
    SCOPED_TRACE(shape.script);
    EXPECT_EQ(result.Lock("ProcArray").shacq, 100 * shape.snapshots);
    EXPECT_EQ(result.Lock("ProcArray").exacq, 100 * shape.xids);
    EXPECT_EQ(result.Lock("SInvalRead").shacq, 100 * shape.polls);
    EXPECT_EQ(result.Lock("XidGen").exacq, 100 * shape.xids);
    EXPECT_EQ(result.Lock("WALInsert").exacq,
              101 * shape.xids);  // And a CLOG page.
  }
}

TEST(NativeRun, RepeatsTakeMoreSnapshotsButNoMoreRelationLocks) {
  const Result result = RunQuickly(
      {.transactions = 10, .settings = {{"statement_repeats", "3"}}});
  EXPECT_EQ(result.Lock("ProcArray").shacq, 300);
  EXPECT_EQ(result.Lock("SInvalRead").shacq, 100);
}

TEST(NativeRun, PassesItsChecksUnderEveryKindOfPressure) {
  for (const std::map<std::string, std::string>& settings :
       std::vector<std::map<std::string, std::string>>{
           {},
           {{"shared_buffers", "1MB"},
            {"wal_buffers", "32kB"},
            {"wal_device_latency", "0"}},
           {{"synchronous_commit", "on"}, {"client_threads", "on"}},
           {{"first_xid", "4294967000"}, {"wal_writer_delay", "1ms"}},
           {{"statement_repeats", "3"}, {"branches_plan", "index"}},
           {{"aged_transactions", "500"}, {"track_lock_timing", "on"}}}) {
    SCOPED_TRACE(::testing::PrintToString(settings));
    Result result =
        RunQuickly({.clients = 6,
                    .transactions = 100,
                    .scripts = {"tpcb-like@8", "simple-update", "select-only"},
                    .settings = settings});
    EXPECT_EQ(result.transactions, 600);
    EXPECT_GE(result.checks["xids"], result.Lock("XidGen").exacq);
    EXPECT_GT(result.checks["wal_records"], 2000);
  }
}

// Long enough for a checkpoint and the background writer to join in.
TEST(NativeRun, EveryVersionPassesItsChecks) {
  for (const internal::ServerVersion& version : internal::ServerVersions()) {
    SCOPED_TRACE(version.name);
    Result result =
        RunQuickly({.clients = 5,
                    .seconds = 1.5,
                    .server = version.name,
                    .settings = {{"shared_buffers", "1MB"},
                                 {"wal_buffers", "256kB"},
                                 {"wal_device_latency", "0"},
                                 {"checkpoint_timeout", "1s"},
                                 {"checkpoint_completion_target", "0"},
                                 {"bgwriter_delay", "10ms"},
                                 {"slru_background_clean", "on"},
                                 {"aged_transactions", "500"}}});
    EXPECT_EQ(result.checks["xids"], 500 + result.transactions.value_or(0));
    EXPECT_GE(result.activity["checkpoints"], 1);
    EXPECT_EQ(result.activity["background_writes"] > 0,
              result.config.settings["bgwriter_lru_maxpages"] != "0");
  }
}

TEST(NativeRun, AnotherDesignKeepsTheCounts) {
  const Result result = RunQuickly(
      {.clients = 2, .transactions = 50, .locks = {{"all", "spinlock"}}});
  EXPECT_EQ(result.Lock("SInvalRead").shacq, 1000);
  for (const LockCounts& lock : result.locks)
    EXPECT_EQ(lock.blk, 0) << lock.lock;
}

TEST(NativeRun, AHookEndsItEarlyWithACheckedResult) {
  const auto result = lwsim::Run({.clients = 2,
                                  .scale = 1,
                                  .seconds = 1000,
                                  .settings = {{"shared_buffers", "64MB"}}},
                                 {.on_progress = [](const Progress& progress) {
                                   return progress.transactions == 0;
                                 }});
  ASSERT_OK(result);
  EXPECT_TRUE(result->interrupted);
  EXPECT_EQ(result->checks.at("xids"), result->transactions);
}

}  // namespace
}  // namespace lwsim::test
