// Every kind of statement at once on a few rows, with the self-checks as the
// oracle. What fails a transaction here is meant to.

#include "test_support.h"

namespace lwsim::test {
namespace {

RunOptions MixedWorkload(const char* machine, const char* server,
                         uint64_t seed) {
  RunOptions options = {.clients = 6,
                        .transactions = 150,
                        .random_seed = seed,
                        .on = machine,
                        .server = server,
                        .settings = {{"deadlock_timeout", "2ms"},
                                     {"statement_cost", "2us"},
                                     {"round_trip", "1us"},
                                     {"shared_buffers", "1MB"},
                                     {"autovacuum", "on"},
                                     {"autovacuum_naptime", "1s"},
                                     {"data_device_latency", "0"},
                                     {"wal_device_latency", "0"}}};
  options.schema = {"schema.sql"};
  options.files = {"mixed.sql"};
  options.texts["schema.sql"] = R"(
CREATE TABLE team (id int PRIMARY KEY, score int);
INSERT INTO team SELECT g, 0 FROM generate_series(1, 5) g;
CREATE TABLE task (id int PRIMARY KEY, team int REFERENCES team, rank int, n int, pad char(200));
INSERT INTO task SELECT g, 1 + g % 5, g % 3, 0, '' FROM generate_series(1, 300) g;
CREATE INDEX ON task (rank);
CREATE INDEX ON task (team, n) WHERE rank = 1;)";
  options.texts["mixed.sql"] = R"(
\set id random(1, 900)
\set team random(1, 5)
\set kind random(1, 9)
BEGIN;
SAVEPOINT a;
\if :kind = 1
UPDATE team SET score = score + 1 WHERE id = :team;
\elif :kind = 2
DELETE FROM task WHERE id = (SELECT id FROM task ORDER BY id DESC LIMIT 1 FOR UPDATE SKIP LOCKED);
\elif :kind = 3
UPDATE task SET rank = (rank + 1) % 3 WHERE id BETWEEN :id AND :id + 20;
\elif :kind = 4
SELECT id FROM team WHERE id = :team FOR SHARE;
\elif :kind = 5
INSERT INTO task SELECT g, :team, 1, 0, '' FROM generate_series(:id, :id + 30) g ON CONFLICT DO NOTHING;
\elif :kind = 6
SELECT count(*) FROM task t JOIN team m ON m.id = t.team WHERE t.rank = 1;
\elif :kind = 7
UPDATE task SET id = id + 900 WHERE id = :id;
\elif :kind = 8
DELETE FROM task WHERE id BETWEEN :id AND :id + 20;
\elif :id % 10 = 0
LOCK TABLE team IN SHARE MODE;
\endif
\if :id % 4 = 0
ROLLBACK TO a;
\endif
INSERT INTO task VALUES (:id % 40, :team, 0, 1, '') ON CONFLICT (id) DO UPDATE SET n = task.n + 1;
\if :id % 7 = 0
ROLLBACK;
\else
COMMIT;
\endif)";
  return options;
}

void ExpectSound(const RunOptions& options) {
  const absl::StatusOr<Result> result = Run(options);
  ASSERT_OK(result) << options.server << ", seed " << options.random_seed;
  EXPECT_GT(result->transactions, 600);
  EXPECT_GT(result->checks.at("index_entries"), 0);
  EXPECT_GT(result->activity.at("index_splits"), 0);
}

TEST(MixedWorkload, IsSoundOnRealThreads) {
  for (const char* server : {"pg2011", "pg18"})
    ExpectSound(MixedWorkload("native", server, 1));
}

#ifndef LWSIM_THREAD_SANITIZER
TEST(MixedWorkload, IsSoundInSimulatedSchedulesWithVacuum) {
  uint64_t seed = 0;
  for (const char* server : {"pg7.2", "pg2012", "pg9.4", "pg14", "pg18"}) {
    RunOptions options = MixedWorkload("xeon-64", server, ++seed);
    options.settings["order_plain_accesses"] = "on";
    options.settings["statement_cost"] =
        "800us";  // So that it lasts for seconds.
    options.settings["deadlock_timeout"] = "20ms";
    ExpectSound(options);
  }
}
#endif

}  // namespace
}  // namespace lwsim::test
