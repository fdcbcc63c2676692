#include <map>

#include "absl/strings/substitute.h"
#include "engine/access/vacuum.h"
#include "workload/story.h"

namespace lwsim::test {
namespace {

using absl::Substitute;

void VacuumNow(Story& story) {
  internal::Backend<Native> backend(story.server(), story.clients());
  backend.Begin();
  EXPECT_TRUE(internal::Vacuum<Native>(backend, story.table(), [](int) {
                return true;
              }).Run());
  backend.Commit();
}

// The oracle is a map from id to bin. The reader keeps each snapshot for a
// round, which holds pruning back; the indexes split; and the buffers are too
// few.
void HoldAgainstAMap(const char* server, uint64_t seed) {
  using Rows = std::map<int64_t, int64_t>;
  Story story(ItemsTable(1500) + "CREATE INDEX ON item (bin);",
              {{"shared_buffers", "256kB"}}, server);
  Rows rows;
  for (int id = 1; id <= 1500; ++id) rows[id] = id % 7;
  internal::Random random(seed, 0);
  const auto change = [&] {
    const int64_t from = random.Below(3000);
    const int64_t to = from + random.Below(900);
    const int64_t bin = random.Below(9);
    const auto first = rows.lower_bound(from);
    const auto end = rows.upper_bound(to);
    switch (random.Below(3)) {
      case 0:
        for (auto row = first; row != end; ++row) row->second = bin;
        return Substitute(
            "UPDATE item SET bin = $2, n = n + 1 WHERE id BETWEEN $0 AND $1;\n",
            from, to, bin);
      case 1:
        rows.erase(first, end);
        return Substitute("DELETE FROM item WHERE id BETWEEN $0 AND $1;\n",
                          from, to);
      default:
        for (int64_t id = from; id <= to; ++id) rows.emplace(id, bin);
        return Substitute(
            "INSERT INTO item SELECT g, $2, 0 FROM generate_series($0, $1) g "
            "ON CONFLICT DO NOTHING;\n",
            from, to, bin);
    }
  };
  const auto expect = [&](int client, const Rows& seen) {
    const int64_t bin = random.Below(9);
    const int64_t below = random.Below(4000);
    int64_t sum = 0;
    for (const auto& row : seen) sum += row.second == bin ? row.first : 0;
    story.Expect(
        client,
        Substitute("SELECT coalesce(sum(id), 0) AS v FROM item WHERE bin = $0",
                   bin),
        sum);
    story.Expect(client, "SELECT count(*) AS v FROM item", std::ssize(seen));
    if (std::distance(seen.begin(), seen.lower_bound(below)) <= 400) return;
    story.Expect(client,
                 Substitute("SELECT id AS v FROM item WHERE id < $0 ORDER BY "
                            "id DESC LIMIT 1 OFFSET 400",
                            below),
                 std::prev(seen.lower_bound(below), 401)->first);
  };
  for (int round = 0; round < 12; ++round) {
    const Rows before = rows;
    story.Do(1, "BEGIN ISOLATION LEVEL REPEATABLE READ;\nSELECT 1;");
    story.Do(0, "BEGIN;\n" + change());
    const Rows at_savepoint = rows;
    story.Do(0, "SAVEPOINT s;\n" + change());
    if (random.Below(2) == 0) {
      story.Do(0, "ROLLBACK TO s;");
      rows = at_savepoint;
    }
    story.Do(0, change());
    const bool commits = random.Below(4) > 0;
    story.Do(0, commits ? "COMMIT;" : "ROLLBACK;");
    if (!commits) rows = before;
    if (round % 3 == 2) story.Then([&] { VacuumNow(story); });
    expect(1, before);
    story.Do(1, "COMMIT;");
    expect(1, rows);
  }
  story.Tell();
  EXPECT_GT(story.activity(0).index_splits, 0);
  EXPECT_GT(story.activity(0).moved_updates, 0);
}

TEST(Table, AgreesWithAMapThroughSplitsRollbacksAndVacuum) {
  HoldAgainstAMap("pg18", 1);
  HoldAgainstAMap("pg2011", 2);
}

TEST(Table, AnIndexGrowsFromNothingToThreeLevels) {
  Story story(
      "CREATE TABLE wide (a bigint, b bigint, c bigint, d bigint, e bigint, f "
      "bigint, g bigint, h bigint,"
      " UNIQUE (a, b, c, d, e, f, g, h));");
  story
      .Do(0,
          "INSERT INTO wide SELECT i * 7919 % 12000, 0, 0, 0, 0, 0, 0, 0 FROM "
          "generate_series(1, 12000) i;")
      .Expect(1,
              "SELECT a AS v FROM wide WHERE a <= 9000 ORDER BY a DESC LIMIT 1 "
              "OFFSET 8000",
              1000)
      .Do(0, "INSERT INTO wide VALUES (5, 0, 0, 0, 0, 0, 0, 0);",
          "duplicate_key")
      .Tell();
  EXPECT_EQ(story.table().indexes[0]->root_level(), 2);
}

TEST(Table, OnlyAPageThatChangesHasStorage) {
  Story story(ItemsTable(50'000'000));
  story
      .Expect(0, "SELECT bin AS v FROM item WHERE id = 49999999",
              49'999'999 % 7)
      .Do(0, "UPDATE item SET n = n + 1 WHERE id = 777;")
      .Tell();
  int stored = 0;
  story.table().heap->ForEachStored([&](auto, auto) { ++stored; });
  EXPECT_EQ(stored, 2);  // Its own, which was full, and the table's last.
}

TEST(Table, AHintIsSetOnlyOnceTheCommitIsFlushed) {
  Story story(ItemsTable(100), {}, "pg2011");
  uint64_t lookups = 0;
  const auto count = [&] {
    return story.server().stats.Total("XactSLRU").shacq;
  };
  const auto scan = [&](uint64_t expected) {
    story.Then([&] { lookups = count(); });
    story.Do(1, "SELECT n FROM item;").Then([&, expected] {
      EXPECT_EQ(count() - lookups, expected);
    });
  };
  story.Do(0,
           "UPDATE item SET n = 1 WHERE id = 1;\nUPDATE item SET n = 1 WHERE "
           "id = 2;");
  scan(4);  // Two old tuples and two new.
  scan(4);
  story.Then([&] { story.server().wal->Connect().FlushInBackground(); });
  scan(4);
  scan(0);
  story.Tell();
}

TEST(Table, VacuumGivesBackTheRoomOfDeletedRows) {
  Story story(ItemsTable(2000));
  const std::string refill =
      "INSERT INTO item SELECT g, 0, 0 FROM generate_series(1, 2000) g;";
  internal::Block loaded = 0;
  story.Do(0, "DELETE FROM item;").Then([&] {
    loaded = story.table().heap->blocks().get();
    VacuumNow(story);
  });
  story.Do(0, refill)
      .Expect(1, "SELECT count(*) AS v FROM item WHERE id > 1990", 10)
      .Tell();
  EXPECT_EQ(story.table().heap->blocks().get(), loaded);
}

// A row's later version dies first if the older XID ends it. Its item is then
// reused, while the earlier version still links to it.
TEST(Table, TheIndexCheckDoesNotFollowAStaleLinkToAnotherRow) {
  Story story(ItemsTable(3), {}, "pg18", /*clients=*/3);
  const auto vacuum = [&] { VacuumNow(story); };
  // Leave a free item before that of row 10.
  story.Do(0, "INSERT INTO item VALUES (10, 0, 0);")
      .Do(0, "DELETE FROM item WHERE id = 3;")
      .Then(vacuum);
  // Client 1's XID, which holds the horizon, lies between the other two.
  story.Do(0, "BEGIN;\nSELECT n FROM item WHERE id = 1 FOR UPDATE;")
      .Do(1, "BEGIN;\nSELECT n FROM item WHERE id = 2 FOR UPDATE;")
      .Do(2, "UPDATE item SET n = 1 WHERE id = 10;")
      .Do(0, "DELETE FROM item WHERE id = 10;\nCOMMIT;")
      .Then(vacuum)
      .Do(0, "INSERT INTO item VALUES (11, 0, 0);")
      .Expect(0, "SELECT count(*) AS v FROM item WHERE id >= 10", 1)
      .Tell();
}

// 100 rows on 5 pages look like 500 to the planner, until a vacuum counts them.
TEST(Table, VacuumTellsThePlannerThatASmallTableIsSparse) {
  Story story(ItemsTable(100));
  const auto expect_scans = [&](uint64_t more) {
    const auto before = std::make_shared<uint64_t>();
    story.Then([&, before] { *before = story.activity(1).sequential_scans; })
        .Expect(1, "SELECT n - n AS v FROM item WHERE id = 7", 0)
        .Then([&, before, more] {
          EXPECT_EQ(story.activity(1).sequential_scans - *before, more);
        });
  };
  story.Do(0, "BEGIN;");
  expect_scans(1);
  for (int round = 0; round < 8; ++round)
    story.Do(0, "UPDATE item SET n = n + 1;");
  story.Do(0, "COMMIT;").Then([&] {
    EXPECT_THAT(story.table().heap->blocks().get(),
                AllOf(testing::Ge(4), testing::Le(6)));
  });
  expect_scans(0);
  story.Then([&] { VacuumNow(story); });
  expect_scans(1);
  story.Tell();
}

// The table of the manual's "Conflicting Row-Level Locks".
TEST(RowLocks, ConflictAsTheServersDo) {
  const std::array<std::string, 4> modes = {"KEY SHARE", "SHARE",
                                            "NO KEY UPDATE", "UPDATE"};
  const std::array<std::string, 4> conflicts = {"...X", "..XX", ".XXX", "XXXX"};
  Story story(ItemsTable(10));
  for (size_t held = 0; held < 4; ++held) {
    story.Do(
        0, "BEGIN;\nSELECT n FROM item WHERE id = 3 FOR " + modes[held] + ";");
    for (size_t asked = 0; asked < 4; ++asked) {
      story.Do(
          1, "SELECT n FROM item WHERE id = 3 FOR " + modes[asked] + " NOWAIT;",
          conflicts[held][asked] == 'X' ? "lock_not_available" : "");
    }
    story.Do(0, "COMMIT;");
  }
  story.Tell();
  EXPECT_EQ(story.activity(1).multixacts, 6);  // One for each dot.
}

TEST(RowLocks, AKeyShareLockFollowsAnUpdateEitherWayRound) {
  const std::string lock =
      "BEGIN;\nSELECT n FROM item WHERE id = 3 FOR KEY SHARE;";
  const std::string update = "BEGIN;\nUPDATE item SET n = n + 1 WHERE id = 3;";
  const std::string probe =
      "SELECT n FROM item WHERE id = 3 FOR UPDATE NOWAIT;";
  Story story(ItemsTable(10));
  story.Do(0, lock)
      .Do(1, update)
      .Do(1, "COMMIT;")
      .Do(1, probe, "lock_not_available")
      .Do(0, "COMMIT;");
  story.Do(1, update)
      .Do(0, lock)
      .Do(1, "COMMIT;")
      .Do(1, probe, "lock_not_available")
      .Do(0, "COMMIT;");
  story.Do(1, probe)
      .Expect(0, "SELECT n AS v FROM item WHERE id = 3", 2)
      .Tell();
}

TEST(RowLocks, SkipLockedTakesTheNextAndARollbackToFreesIt) {
  const std::string next =
      "SELECT id AS v FROM item ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED";
  Story story(ItemsTable(1000));
  story.Do(0, "BEGIN;\nSAVEPOINT s;")
      .Expect(0, next, 1)
      .Expect(1, next, 2)
      .Do(0, "ROLLBACK TO s;")
      .Expect(1, next, 1)
      .Tell();
}

TEST(Subtransactions, AreHiddenUntilTheirParentCommitsEvenPastTheCache) {
  for (const char* server : {"pg2011", "pg9.4", "pg18"}) {
    Story story(ItemsTable(100), {}, server);
    story.Do(0, "BEGIN;");
    for (const int end : {60, 70}) {
      std::string sql;
      for (int id = end == 60 ? 1 : 61; id <= end; ++id)
        sql += Substitute(
            "SAVEPOINT s;\nUPDATE item SET n = 1 WHERE id = $0;\nRELEASE s;\n",
            id);
      // A later XID ends, so that a snapshot has to tell these apart.
      story.Do(0, sql)
          .Do(1, "SELECT txid_current();")
          .Expect(1, "SELECT sum(n) AS v FROM item", 0)
          .Then([&story, end] {
            EXPECT_EQ(story.server().stats.Total("SubtransSLRU").shacq > 0,
                      end > 64);
          });
    }
    story.Do(1, "SELECT n FROM item WHERE id = 69 FOR UPDATE NOWAIT;",
             "lock_not_available");
    story.Do(0, "COMMIT;").Expect(1, "SELECT sum(n) AS v FROM item", 70).Tell();
  }
}

// A page has the times of 819 XIDs, so this tree lies on two.
TEST(CommitTimestamps, TakeTheCachesLockForEachPageOfATree) {
  Story story(ItemsTable(100),
              {{"track_commit_timestamp", "on"}, {"first_xid", "815"}});
  const auto expect_locks = [&](uint64_t of_cache, uint64_t of_latest) {
    story.Then([&story, of_cache, of_latest] {
      EXPECT_EQ(story.server().stats.Total("CommitTsSLRU").exacq, of_cache);
      EXPECT_EQ(story.server().stats.Total("CommitTs").exacq, of_latest);
    });
  };
  story.Do(0, "BEGIN;\nUPDATE item SET n = 1 WHERE id = 1;\nROLLBACK;");
  expect_locks(0, 0);
  story.Do(0, "BEGIN;");
  for (int id = 1; id <= 6; ++id)
    story.Do(0, Substitute("SAVEPOINT s;\nUPDATE item SET n = 1 WHERE id = $0;",
                           id));
  expect_locks(1, 0);  // The new page.
  // The first page is read in, which takes the lock a second time.
  story.Do(0, "COMMIT;");
  expect_locks(4, 1);
  story.Do(0, "UPDATE item SET n = 2 WHERE id = 1;");
  expect_locks(5, 2);
  story.Tell();
}

TEST(RelationLocks, AStrongLockFindsAWeakOneOnItsFastPath) {
  const std::string strong =
      "BEGIN;\nLOCK TABLE item IN SHARE MODE NOWAIT;\nCOMMIT;";
  Story story(ItemsTable(10));
  story.Do(0, "BEGIN;\nSELECT n FROM item WHERE id = 1;").Do(1, strong);
  story.Do(0, "SAVEPOINT s;\nDELETE FROM item WHERE id = 1;")
      .Do(1, strong, "lock_not_available");
  story.Do(0, "ROLLBACK TO s;")
      .Do(1, strong)
      .Do(0, "COMMIT;")
      .Do(1, "BEGIN;\nLOCK TABLE item NOWAIT;\nCOMMIT;")
      .Tell();
}

TEST(AdvisoryLocks, LastAsLongAsTheirOwner) {
  const std::string attempt =
      "SELECT CASE WHEN pg_try_advisory_xact_lock(5) THEN 1 ELSE 0 END AS v";
  Story story(ItemsTable(1));
  story
      .Do(0,
          "SELECT pg_advisory_lock(5);\nSELECT pg_advisory_lock(5);\nSELECT "
          "pg_advisory_unlock(5);")
      .Expect(1, attempt, 0);
  story.Do(0, "SELECT pg_advisory_unlock(5);").Expect(1, attempt, 1);
  story.Do(0, "BEGIN;\nSELECT pg_advisory_xact_lock_shared(5);")
      .Expect(1, attempt, 0)
      .Do(0, "COMMIT;")
      .Expect(1, attempt, 1)
      .Tell();
}

TEST(Statements, KeepForeignKeysAndPartitions) {
  Story story(
      ItemsTable(10) +
      "CREATE TABLE part (id serial, item int REFERENCES item ON DELETE "
      "CASCADE, day int) PARTITION BY RANGE (day);"
      "CREATE TABLE early PARTITION OF part FOR VALUES FROM (0) TO (10);"
      "CREATE TABLE late PARTITION OF part FOR VALUES FROM (10) TO (20);");
  story.Do(0, "INSERT INTO part (item, day) VALUES (1, 5), (2, 5), (2, 15);")
      .Do(0, "INSERT INTO part (item, day) VALUES (11, 5);", "foreign_key")
      .Do(0, "INSERT INTO part (item, day) VALUES (1, 20);", "no partition")
      .Do(0, "UPDATE part SET day = 12 WHERE item = 1;")
      .Expect(1, "SELECT sum(id) AS v FROM late", 1 + 3)
      .Do(0, "DELETE FROM item WHERE id = 2;")
      .Expect(1,
              "SELECT count(p.id) AS v FROM item i LEFT JOIN part p ON p.item "
              "= i.id",
              1)
      .Tell();
}

TEST(Statements, ReadOnlyWhatALimitOrAListNeedsOfEachPartition) {
  std::string schema =
      "CREATE TABLE part (id int PRIMARY KEY, bin int) PARTITION BY HASH (id);"
      "CREATE INDEX ON part (bin, id);";
  for (int i = 0; i < 8; ++i) {
    schema += Substitute(
        "CREATE TABLE p$0 PARTITION OF part FOR VALUES WITH (MODULUS 8, "
        "REMAINDER $0);",
        i);
  }
  Story story(schema +
              "INSERT INTO part SELECT g, g % 10 FROM "
              "generate_series(1, 80000) g;");
  uint64_t before = 0;
  const auto reads_at_most = [&](uint64_t most) {
    return [&, most] {
      const uint64_t all = story.server().stats.Total("BufferContent").shacq;
      EXPECT_LE(all - std::exchange(before, all), most);
    };
  };
  story
      .Expect(0,
              "SELECT id AS v FROM part WHERE bin = 3 ORDER BY id DESC "
              "LIMIT 1 OFFSET 2",
              79973)
      .Then(reads_at_most(8 * 8))
      .Expect(0, "SELECT sum(bin) AS v FROM part WHERE id IN (5, 79999)", 14)
      .Then(reads_at_most(2 * 5))
      .Tell();
}

TEST(Statements, AHashJoinMatchesEveryRow) {
  Story story(
      ItemsTable(7000) +
      "CREATE TABLE bin (number int, weight int);"
      "INSERT INTO bin SELECT g % 7, 2 FROM generate_series(1, 700) g;");
  story
      .Expect(0,
              "SELECT sum(weight) AS v FROM item JOIN bin ON number = item.bin",
              7000 * 100 * 2)
      .Tell();
}

TEST(Statements, RepeatableReadFailsOnARowThatHasChangedSince) {
  Story story(ItemsTable(10));
  story
      .Do(0,
          "BEGIN ISOLATION LEVEL REPEATABLE READ;\nSELECT n FROM item WHERE id "
          "= 1;")
      .Do(1,
          "INSERT INTO item VALUES (1, 0, 5) ON CONFLICT (id) DO UPDATE SET n "
          "= item.n + excluded.n;")
      .Do(0, "UPDATE item SET n = n + 1 WHERE id = 1;", "serialization")
      .Expect(0, "SELECT n AS v FROM item WHERE id = 1", 5)
      .Tell();
}

TEST(SelfCheck, FindsAnIndexThatHasLostOrMisplacedAnEntry) {
  Story story(ItemsTable(100));
  story.Do(0, "INSERT INTO item VALUES (200, 0, 0);").Tell();
  auto& leaf = story.table().indexes[0]->ToChange(1);
  leaf.entries.resize(leaf.entries.size() - leaf.stride);
  EXPECT_THAT(ErrorOf(story.Check()), HasSubstr("lacks 1 of its table's rows"));
  leaf[3][0] = 50;
  EXPECT_THAT(ErrorOf(story.Check()), HasSubstr("is out of order"));
}

}  // namespace
}  // namespace lwsim::test
