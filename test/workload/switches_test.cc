// What each version and each switch changes in a whole run.

#include "config/setting_parser.h"
#include "lwsim/internal/random.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::ServerVersions;
using internal::SettingTexts;

Result RunWith(const SettingTexts& settings,
               RunOptions options = {.transactions = 200}) {
  options.scale = options.scale == 100 ? 2 : options.scale;
  options.on = kRoundMachine;
  options.settings = settings;
  options.settings.emplace("shared_buffers", "64MB");
  absl::StatusOr<Result> result = lwsim::Run(options);
  EXPECT_OK(result);
  return result.ok() ? *result : Result();
}

TEST(Versions, EachCountsOneClientAsItsServerDid) {
  struct Counts {
    std::string server;
    // Per transaction.
    int snapshots, polls, fast_path, multixact, clears, statuses;
  };
  for (const Counts& expected :
       {Counts{"pg7.2", 10, 10, 0, 0, 1, 1},
        Counts{"pg2011", 10, 10, 10, 0, 1, 1},
        Counts{"pg2012", 9, 0, 12, 0, 1, 1},
        Counts{"pg9.4", 10, 0, 12, 1, 1, 1},
        Counts{"pg9.6", 10, 0, 12, 1, 0, 1}, Counts{"pg14", 10, 0, 12, 1, 0, 0},
        Counts{"pg18", 10, 0, 12, 1, 0, 0}}) {
    SCOPED_TRACE(expected.server);
    const Result result =
        RunWith({}, {.transactions = 200, .server = expected.server});
    const auto each = [&](uint64_t count) {
      return std::lround(PerTransaction(result, count));
    };
    const LockCounts array = result.Lock("ProcArray");
    const LockCounts clog = result.Lock("XactSLRU");
    EXPECT_EQ(each(array.shacq), expected.snapshots);
    EXPECT_EQ(each(result.Lock("SInvalRead").shacq), expected.polls);
    EXPECT_EQ(each(result.Lock("LockFastPath").exacq), expected.fast_path);
    EXPECT_EQ(each(result.Lock("MultiXactGen").shacq), expected.multixact);
    EXPECT_EQ(each(array.exacq), expected.clears);
    EXPECT_EQ(each(clog.exacq), expected.statuses);
    EXPECT_EQ(each(array.exacq + array.uncounted_exacq), 1);
    EXPECT_EQ(each(clog.exacq + clog.uncounted_exacq), 1);
  }
}

// Few buffers and a small ring, so that every protocol is under pressure.
TEST(Switches, RandomCombinationsPassTheSelfChecks) {
  std::map<std::string, std::vector<std::string>> choices = {
      {"buffer_sweep", {"spinlock"}},
      {"buffer_free_list", {"off"}},
      {"slru_background_clean", {"on"}},
      {"synchronous_commit", {"on", "off"}},
      {"one_disk", {"on"}},
      {"track_commit_timestamp", {"on", "off"}},
      {"kernel_cache", {"0", "4MB"}}};
  for (const auto& version : ServerVersions()) {
    for (const auto& [name, value] : version.switches)
      choices[name].push_back(value);
  }
  internal::Random random(1, 1);
  for (uint64_t seed = 0; seed < 3 * ServerVersions().size(); ++seed) {
    SettingTexts settings = {
        {"shared_buffers", "1MB"},    {"wal_buffers", "64kB"},
        {"checkpoint_segments", "1"}, {"bgwriter_delay", "10ms"},
        {"first_xid", "32700"},       {"order_plain_accesses", "on"}};
    for (const auto& [name, values] : choices) {
      if (seed >= ServerVersions().size() && random.Below(2) == 0)
        settings[name] = values[random.Below(values.size())];
    }
    const std::string& server =
        ServerVersions()[seed % ServerVersions().size()].name;
    SCOPED_TRACE(server + ::testing::PrintToString(settings));
    Result result = RunWith(settings, {.clients = 10,
                                       .transactions = 25,
                                       .random_seed = seed,
                                       .server = server});
    EXPECT_EQ(result.checks["xids"], 250);
    EXPECT_GT(result.activity["buffer_writes"], 0);
  }
}

TEST(Switches, EachHintRuleSavesLookups) {
  const auto lookups = [](const std::string& rule, bool unlogged) {
    SettingTexts settings = {{"branches_plan", "index"}};
    if (!rule.empty()) settings[rule] = "on";
    return RunWith(settings, {.transactions = 200, .unlogged_tables = unlogged})
        .Lock("XactSLRU")
        .shacq;
  };
  const uint64_t logged = lookups("", false);
  const uint64_t unlogged = lookups("", true);
  EXPECT_LT(lookups("unlogged_hints", true), unlogged / 10);
  EXPECT_EQ(lookups("unlogged_hints", false), logged);
  EXPECT_LT(lookups("page_lsn_hints", false), logged * 0.75);
  EXPECT_EQ(lookups("page_lsn_hints", true), unlogged);
  EXPECT_LT(lookups("chain_walk_by_hints", false), logged * 0.9);
}

TEST(Switches, AWokenWalWriterLetsHintsBeSetSooner) {
  Result woken = RunWith({{"wal_writer_wakeup", "page"}});
  EXPECT_LT(woken.activity["hints_refused"],
            RunWith({}).activity["hints_refused"] / 4);
}

TEST(Switches, AskingTheSnapshotSparesTheProcArray) {
  const auto tests = [](const char* value) {
    const Result result =
        RunWith({{"visibility_by_snapshot", value}},
                {.clients = 8, .scale = 40, .transactions = 50});
    return PerTransaction(result, result.Lock("ProcArray").shacq) - 10;
  };
  EXPECT_LT(tests("on"), tests("off") / 2);
}

TEST(Switches, TheFastPathTakesLocksOffTheSharedTable) {
  const auto shared = [](const char* value) {
    const Result result =
        RunWith({{"fast_path", value}, {"lock_partitions", "1"}},
                {.transactions = 10, .scripts = {"select-only"}});
    return result.Lock("LockManager").exacq;
  };
  // A virtual XID, a table and its index, and one visit to release them.
  EXPECT_EQ(shared("off"), 40);
  EXPECT_EQ(shared("relations"), 20);
  EXPECT_EQ(shared("all"), 0);
}

TEST(Switches, OnlyTheOldSweepTakesBufFreelistLockForEachMiss) {
  const auto per_miss = [](SettingTexts settings) {
    settings["shared_buffers"] = "1MB";
    Result result =
        RunWith(settings, {.transactions = 1000, .scripts = {"select-only"}});
    EXPECT_GT(result.activity["buffer_misses"], 1000);
    return static_cast<double>(result.Lock("BufFreelist").exacq) /
           result.activity["buffer_misses"];
  };
  EXPECT_EQ(per_miss({}), 1);
  EXPECT_EQ(per_miss({{"buffer_free_list", "off"}}), 1);
  EXPECT_THAT(per_miss({{"buffer_unlocked_look", "on"}}),
              AllOf(::testing::Gt(0), ::testing::Lt(0.9)));
  EXPECT_EQ(per_miss({{"buffer_sweep", "spinlock"}}), 0);
  EXPECT_EQ(per_miss({{"buffer_sweep", "atomic"}}), 0);
}

TEST(Switches, WithoutHotEachTransactionReadsMoreDeadRows) {
  const auto reads = [](const char* hot, int transactions) {
    Result result = RunWith({{"hot", hot}, {"branches_plan", "index"}},
                            {.transactions = transactions});
    EXPECT_EQ(result.activity["prunes"] > 0, hot == std::string("on"));
    return PerTransaction(result, result.Lock("BufferContent").shacq);
  };
  EXPECT_GT(reads("off", 400), 1.6 * reads("off", 200));
  EXPECT_LT(reads("on", 400), 1.2 * reads("on", 200));
}

TEST(Switches, PaddingStopsPartitionsFromSharingLines) {
  const auto transfers = [](const char* bytes) {
    const Result result = RunWith(
        {{"lock_padding", bytes}, {"buffer_partitions", "512"}},
        {.clients = 8, .transactions = 200, .scripts = {"select-only"}});
    for (const LineTransfers& one :
         result.usage.value_or(MachineUsage()).transfers) {
      if (one.name == "BufMappingLock") return one.transfers;
    }
    return uint64_t{0};
  };
  EXPECT_LT(transfers("128"), transfers("32"));
}

TEST(RowWaits, AreNamedOnlyWhereTheyLimitARun) {
  const auto is_noted =
      ::testing::Contains(HasSubstr("Row waits, not LWLocks"));
  EXPECT_THAT(
      RunWith({},
              {.clients = 8, .scale = 1, .transactions = 30, .server = "pg18"})
          .notes,
      is_noted);
  EXPECT_THAT(
      RunWith({}, {.clients = 2, .scale = 20, .transactions = 30}).notes,
      ::testing::Not(is_noted));
}

}  // namespace
}  // namespace lwsim::test
