#include "workload/own_files.h"

namespace lwsim::test {
namespace {

RunOptions If(RunOptions options, const std::string& what_if) {
  options.what_if.push_back(what_if);
  return options;
}

RunOptions HaasUnlogged() {
  return {.clients = 32,
          .transactions = 60,
          .unlogged_tables = true,
          .on = "opteron-32",
          .settings = {{"branches_plan", "index"}}};
}

TEST(WhatIf, AFactorOfOneChangesNothing) {
  const Result plain = MustRun(HaasUnlogged());
  for (const std::string subject :
       {"ProcArray", "WALInfo", "pgbench_branches"}) {
    Result same = MustRun(If(HaasUnlogged(), "hold:" + subject + "=1"));
    same.config.what_if.clear();
    EXPECT_EQ(ToJson(same), ToJson(plain)) << subject;
  }
}

TEST(WhatIf, AFactorScalesTheHold) {
  const auto hold = [](const char* what_if) {
    RunOptions options = If(HaasUnlogged(), what_if);
    options.clients = 1;
    return static_cast<double>(MustRun(options)
                                   .Lock("XidGen")
                                   .times.value_or(LockTimes())
                                   .exclusive_hold.p50_ns);
  };
  EXPECT_NEAR(hold("hold:XidGen=0.25") / hold("none"), 0.25, 0.02);
  EXPECT_NEAR(hold("hold:XidGenLock=10") / hold("none"), 10, 0.7);
}

TEST(WhatIf, NobodyWaitsForAFreeLockOrItsLineButItsWorkIsDone) {
  const Result free = MustRun(If(HaasUnlogged(), "free:LWLock:ProcArray"));
  EXPECT_THAT(free.config.what_if, ElementsAre("free:ProcArray"));
  EXPECT_EQ(free.Lock("ProcArray").wait_ns, 0);
  for (const LineTransfers& lines :
       free.usage.value_or(MachineUsage()).transfers)
    EXPECT_NE(lines.name, "ProcArrayLock");
  RunOptions alone = HaasUnlogged();
  alone.clients = 1;
  alone.settings["backend_kb"] = "0";  // Which core it wakes on is chance.
  EXPECT_NEAR(TpsOf(If(alone, "free:ProcArray")) / TpsOf(alone), 1, 0.005);
}

TEST(WhatIf, EveryLockCanBeFreeOrSlowAndTheDataStaysCorrect) {
  for (const char* server : {"pg2011", "pg18"}) {
    for (const std::string form : {"free:$0", "hold:$0=3", "hold:$0=0"}) {
      RunOptions options = {.clients = 12,
                            .scale = 1,
                            .transactions = 30,
                            .on = "xeon-64",
                            .server = server,
                            .settings = {{"synchronous_commit", "on"},
                                         {"shared_buffers", "1MB"},
                                         {"wal_buffers", "64kB"}}};
      for (const char* lock :
           {"ProcArray", "XactSLRU", "WALInsert", "WALWrite", "WALInfo",
            "BufferContent", "BufferMapping", "BufferHeader", "LockManager",
            "pgbench_branches"}) {
        EXPECT_OK(lwsim::Run(If(options, absl::Substitute(form, lock))))
            << server << " " << lock;
        if (form.starts_with("free"))
          options = If(options, absl::Substitute(form, lock));
      }
    }
  }
}

TEST(WhatIf, AFreeHotRowIsAsGoodAsManyRows) {
  const RunOptions hot =
      Own(kStock, kUpdateOneStock, 16,
          // Slow enough that the row's page is not the next limit.
          {{"synchronous_commit", "on"}, {"statement_cost", "200us"}});
  const double spread =
      TpsOf(Own(kStock,
                "\\set id 1 + 200 * :client_id\nBEGIN;\nUPDATE stock SET n = n "
                "+ 1 WHERE id = :id;\nCOMMIT;",
                16, hot.settings));
  EXPECT_LT(TpsOf(hot), spread / 4);
  EXPECT_NEAR(TpsOf(If(hot, "free:stock")) / spread, 1, 0.15);
  EXPECT_LT(TpsOf(If(hot, "hold:stock=4")), TpsOf(hot) * 0.7);
}

TEST(WhatIf, ADeviceThatIsFreeIsNeverBusy) {
  const Result result = MustRun(
      If(Own(kStock, kUpdateAnyStock, 1, {{"synchronous_commit", "on"}}),
         "free:wal_device"));
  EXPECT_EQ(result.device_time.at("wal_device"), 0);
}

struct Remedied {
  std::string lock;
  std::vector<std::pair<std::string, std::string>> switches;
  RunOptions options;
};

TEST(WhatIf, NoSwitchBeatsItsLocksCeiling) {
  const auto on_xeon = [](const char* script,
                          std::map<std::string, std::string> settings) {
    settings.emplace("statement_cost", "20us");
    settings.emplace("branches_plan", "index");
    return RunOptions{.clients = 64,
                      .scale = 1000,
                      .transactions = 40,
                      .scripts = {script},
                      .on = "xeon-64",
                      .settings = std::move(settings)};
  };
  RunOptions writes = HaasUnlogged();
  writes.scale = 1000;
  RunOptions reads = on_xeon("select-only", {});
  reads.scale = 1;
  reads.transactions = 300;
  RunOptions many_indexes =
      Own(StockWithIndexes(40), "SELECT n FROM stock WHERE id = 1;", 96,
          {{"max_locks_per_transaction", "16"}, {"code_slowdown", "0"}});
  many_indexes.transactions = 150;  // With 50, the last to finish decides.
  const std::vector<Remedied> cases = {
      {"ProcArray",
       {{"group_clear", "on"},
        {"procarray_layout", "pgxact"},
        {"procarray_layout", "dense"},
        {"snapshot_reuse", "on"},
        {"select_reuses_snapshot", "on"},
        {"visibility_by_snapshot", "on"}},
       writes},
      {"XactSLRU",
       {{"clog_group_update", "on"},
        {"unlogged_hints", "on"},
        {"transaction_buffers", "256kB"}},
       If(writes, "free:ProcArray")},
      {"WALInsert",
       {{"wal_insert", "parallel"}},
       on_xeon("simple-update", {{"buffer_sweep", "atomic"}})},
      {"WALWrite",
       {{"group_commit", "on"}},
       If(on_xeon("simple-update",
                  {{"synchronous_commit", "on"}, {"wal_insert", "parallel"}}),
          "free:wal_device")},
      {"LockManager",
       {{"fast_path", "all"}, {"lock_partitions", "128"}},
       reads},
      // It pads both arrays of partitions. ProcArrayLock's spinlock would
      // otherwise be the limit, and collapses further the less others wait.
      {"LockManager",
       {{"lock_padding", "128"}},
       If(If(If(reads, "free:SInvalRead"), "free:BufferMapping"),
          "free:ProcArray")},
      // The fast path also runs less code, which no ceiling bounds.
      {"LockManager", {{"max_locks_per_transaction", "64"}}, many_indexes},
      {"SInvalRead", {{"sinval_has_messages", "on"}}, reads},
      {"BufferMapping", {{"buffer_partitions", "128"}}, reads},
      {"BufferHeader", {{"buffer_atomic_pins", "on"}}, reads},
      {"BufFreelist",
       {{"buffer_sweep", "spinlock"},
        {"buffer_sweep", "atomic"},
        {"buffer_unlocked_look", "on"}},
       on_xeon("select-only",
               {{"shared_buffers", "16MB"}, {"sinval_has_messages", "on"}})},
      {"WALInfo",
       {{"wal_atomic_positions", "on"}},
       on_xeon("simple-update", {})}};
  constexpr double kNoise = 1.05;  // Of runs so short.
  for (const auto& [lock, switches, options] : cases) {
    const double ceiling = TpsOf(If(options, "free:" + lock));
    for (const auto& [name, value] : switches) {
      RunOptions remedied = options;
      remedied.settings[name] = value;
      EXPECT_LT(TpsOf(remedied), kNoise * ceiling) << name << "=" << value;
    }
  }
}

TEST(WhatIf, MistakesAreNamed) {
  const RunOptions options = {.scale = 1, .on = "smp-4"};
  for (const auto& [text, error] :
       std::vector<std::pair<std::string, std::string>>{
           {"ProcArray", "takes free:LOCK"},
           {"hold:ProcArray", "takes free:LOCK"},
           {"free:ProcAray", "ProcArray"},
           {"hold:ProcArray=-1", "from 0 to 1000"},
           {"hold:ProcArray=nan", "from 0 to 1000"},
           {"hold:wal_device=2", "only be made free"}}) {
    EXPECT_THAT(ErrorOf(lwsim::Run(If(options, text))),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr(error)));
  }
  EXPECT_THAT(
      ErrorOf(lwsim::Run(If(If(options, "free:XidGen"), "hold:XidGen=2"))),
      HasSubstr("two what-ifs"));
  EXPECT_THAT(ErrorOf(lwsim::Run(If({}, "free:XidGen"))),
              HasSubstr("needs a simulated machine"));
}

}  // namespace
}  // namespace lwsim::test
