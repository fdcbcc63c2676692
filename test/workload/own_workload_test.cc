// Users' schemas and scripts, run whole.

#include "absl/strings/substitute.h"
#include "workload/own_files.h"

namespace lwsim::test {
namespace {

double Exclusive(const Result& result, const char* lock) {
  return PerTransaction(result, result.Lock(lock).exacq);
}

TEST(OwnWorkload, UpdatersWaitInTurnInNoLWLockAndLoseNothing) {
  const Result result = MustRun(Own(
      kStock,
      "BEGIN;\nUPDATE stock SET n = n + 1 WHERE id = 1;\n\\sleep 5 ms\nCOMMIT;",
      3));
  EXPECT_NEAR(result.tps.value_or(0), 190, 10);
  EXPECT_GT(result.activity.at("row_wait_ns"), 1e9);
  EXPECT_LT(result.Lock("LockManager").wait_ns, 1e7);
  EXPECT_GT(result.checks.at("rows"), 0);
}

TEST(OwnWorkload, ADeadlockEndsOneTransactionAndIsCounted) {
  const auto script = [](const char* first, const char* second) {
    return absl::Substitute(
        "BEGIN;\nUPDATE stock SET n = n + 1 WHERE id = $0;\n\\sleep 1 "
        "ms\nUPDATE stock SET n = n - 1 WHERE id = $1;\nCOMMIT;",
        first, second);
  };
  const std::map<std::string, std::string> impatient = {
      {"deadlock_timeout", "1ms"}};
  const Result crossed = MustRun(
      Own(kStock, script("1 + :client_id", "2 - :client_id"), 2, impatient));
  EXPECT_GT(crossed.scripts.at(0).failures, 0);
  EXPECT_EQ(crossed.activity.at("failed_deadlock"),
            crossed.scripts.at(0).failures);
  EXPECT_EQ(crossed.scripts.at(0).failures + crossed.transactions.value_or(0),
            100);
  EXPECT_EQ(MustRun(Own(kStock, script("1", "2"), 4, impatient)).transactions,
            200);
}

// Client 2 queues behind client 1's strong lock, which waits for client 0, who
// waits for client 2. Letting client 2 go first ends that.
TEST(OwnWorkload, ACycleThroughAQueueIsUndoneByReorderingIt) {
  RunOptions options = Own(kStock, R"(BEGIN;
\if :client_id = 0
LOCK TABLE stock IN ACCESS SHARE MODE;
\sleep 30 ms
SELECT pg_advisory_xact_lock(1);
\elif :client_id = 1
\sleep 10 ms
LOCK TABLE stock;
\else
SELECT pg_advisory_xact_lock(1);
\sleep 20 ms
LOCK TABLE stock IN ACCESS SHARE MODE;
\endif
COMMIT;)",
                           3);
  options.transactions = 1;
  const Result result = MustRun(options);
  EXPECT_EQ(result.transactions, 3);
  EXPECT_GT(result.seconds, 1);
}

TEST(OwnWorkload, OfRacingInsertionsOneWinsUnlessTheyAreUpserts) {
  const std::string insert =
      "\\set id random(30001, 30040)\nINSERT INTO stock VALUES (:id, 1)";
  const Result plain = MustRun(Own(kStock, insert + ";", 16));
  EXPECT_EQ(plain.transactions, 40);
  EXPECT_EQ(plain.activity.at("failed_duplicate_key"), 16 * 50 - 40);
  EXPECT_EQ(
      MustRun(Own(kStock,
                  insert + " ON CONFLICT (id) DO UPDATE SET n = stock.n + 1;",
                  16))
          .transactions,
      16 * 50);
}

TEST(OwnWorkload, AWaitForWhatIsHeldBesideIsAnErrorAndNoHang) {
  const std::string update = "UPDATE stock SET n = 1 WHERE id = 1;";
  EXPECT_THAT(ErrorOf(lwsim::Run(
                  WithBeside(Own(kStock, update, 2), "BEGIN;\n" + update))),
              AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("script.sql"),
                    HasSubstr("for ever")));
}

TEST(OwnWorkload, AutovacuumKeepsAQueueSmallUnlessATransactionIsLeftOpen) {
  RunOptions options =
      Own("CREATE TABLE job (id serial PRIMARY KEY, pad char(500));",
          "INSERT INTO job (pad) VALUES ('x') RETURNING id \\gset\nDELETE FROM "
          "job WHERE id = :id;",
          2, {{"autovacuum_naptime", "1s"}});
  options.transactions = std::nullopt;
  options.seconds = 4.5;
  options.rate = 400;
  const Result vacuumed = MustRun(options);
  const Result held =
      MustRun(WithBeside(options, "BEGIN;\nSELECT txid_current();"));
  EXPECT_EQ(vacuumed.activity.at("vacuums"), 4);
  // A miss is a page that is added to the table or its index.
  EXPECT_LT(2 * vacuumed.activity.at("buffer_misses"),
            held.activity.at("buffer_misses"));
}

TEST(OwnWorkload, IdleConnectionsSlowSnapshotsOnlyBefore14) {
  const auto slowdown = [](const char* server) {
    RunOptions options = Own(kStock, "SELECT n FROM stock WHERE id = 1;", 4);
    options.server = server;
    options.transactions = 200;  // Even 14 scans for a client's first snapshot.
    const double alone = MustRun(options).tps.value_or(0);
    options.idle = 5000;
    return alone / MustRun(options).tps.value_or(1);
  };
  EXPECT_GT(slowdown("pg9.6"), 1.2);
  EXPECT_LT(slowdown("pg14"), 1.05);
}

TEST(OwnWorkload, StatementStatsTakeTheirLockForParsingAndForExecution) {
  RunOptions options =
      Own(kStock, "SELECT n FROM stock WHERE id = 1;", 1,
          {{"shared_preload_libraries", "'auto_explain, pg_stat_statements'"}});
  EXPECT_EQ(MustRun(options).Lock("pg_stat_statements").shacq, 100);
  options.protocol = "prepared";
  EXPECT_EQ(MustRun(options).Lock("pg_stat_statements").shacq, 50);
}

TEST(Cliffs, AFastPathThatOverflowsAndItsTwoRemedies) {
  RunOptions options =
      Own(StockWithIndexes(30), "SELECT n FROM stock WHERE id = 1;", 96,
          {{"max_locks_per_transaction", "16"}});
  const Result overflowing = MustRun(options);
  EXPECT_GT(Exclusive(overflowing, "LockManager"), 20);
  options.protocol = "prepared";
  EXPECT_LT(Exclusive(MustRun(options), "LockManager"), 4);
  options.protocol = "simple";
  options.settings.clear();
  const Result roomy = MustRun(options);
  EXPECT_EQ(roomy.Lock("LockManager").exacq, 0);
  EXPECT_GT(roomy.tps, 1.3 * overflowing.tps.value_or(0));
}

TEST(Cliffs, MoreThan64SubtransactionsBesideALongTransaction) {
  // With a small cache, the cliff comes after 8,192 XIDs and not 65,536.
  const auto with_savepoints = [](int count, const char* cache) {
    RunOptions options = Own(
        kStock,
        "\\set id random(1, 20000)\nUPDATE stock SET n = n + 1 WHERE id = :id;",
        64,
        {{"subtransaction_buffers", cache}, {"aged_transactions", "12000"}});
    options.server = "pg14";
    return MustRun(WithBeside(options, Savepoints(count)));
  };
  const Result cached = with_savepoints(64, "32kB");
  const Result overflowed = with_savepoints(65, "32kB");
  EXPECT_EQ(cached.Lock("SubtransSLRU").shacq, 0);
  EXPECT_GT(cached.tps, 2 * overflowed.tps.value_or(0));
  EXPECT_GT(with_savepoints(65, "1MB").tps, 2 * overflowed.tps.value_or(0));
}

TEST(Cliffs, ForeignKeysToAHotParent) {
  const auto with_parents = [](int count) {
    return MustRun(Own(
        std::string(kStock) + "CREATE TABLE sale (item int REFERENCES stock);",
        absl::Substitute("\\set id random(1, $0)\nBEGIN;\nINSERT INTO sale "
                         "VALUES (:id);\nCOMMIT;",
                         count),
        64));
  };
  const Result hot = with_parents(1);
  const Result spread = with_parents(20000);
  EXPECT_GT(PerTransaction(hot, hot.activity.at("multixacts")), 0.9);
  EXPECT_LT(PerTransaction(spread, spread.activity.at("multixacts")), 0.01);
  EXPECT_GT(spread.tps, 1.5 * hot.tps.value_or(0));
}

}  // namespace
}  // namespace lwsim::test
