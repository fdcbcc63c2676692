#include "plan/statement_locks.h"
#include "sql/planner_support.h"

namespace lwsim::internal {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

using OutlineCases = std::vector<std::pair<const char*, const char*>>;

void ExpectOutlines(const OutlineCases& cases) {
  for (const auto& [sql, outline] : cases)
    EXPECT_EQ(OutlineOf(sql), outline) << sql;
}

const TableDefinition& DefinitionOf(const Program& program,
                                    const std::string& name) {
  for (const TableDefinition& table : program.catalog.tables) {
    if (table.name == name) return table;
  }
  throw std::runtime_error(name);
}

TEST(Planner, ChoosesScans) {
  ExpectOutlines({
      {"SELECT * FROM readers WHERE id = :n",
       "Index Scan using readers_pkey on readers (id =)"},
      {"SELECT id FROM readers WHERE id = :n",
       "Index Only Scan using readers_pkey on readers (id =)"},
      {"SELECT * FROM readers WHERE card = 'card' || :n",
       "Index Scan using readers_card_key on readers (card =)"},
      {"SELECT * FROM readers WHERE id IN (:n, 5)",
       "Index Scan using readers_pkey on readers (id =, for each of a list)"},
      {"SELECT * FROM readers WHERE id = floor(random() * 9)::int",
       "Seq Scan on readers"},
      {"SELECT avg(age) FROM readers WHERE id > 10",
       "Aggregate / Seq Scan on readers"},
      {"SELECT * FROM branches WHERE id = 1",
       "Seq Scan on branches (by branches_pkey once it has grown)"},
      {"SELECT * FROM loans WHERE copy = 7",
       "Bitmap Heap Scan on loans / Bitmap Index Scan on by_copy (copy =)"},
      {"SELECT * FROM loans WHERE id < :n ORDER BY id DESC LIMIT 5",
       "Limit / Index Scan Backward using loans_pkey on loans (id <=)"},
      {"SELECT * FROM loans WHERE reader = :n ORDER BY due DESC LIMIT 1",
       "Limit / Index Scan using by_reader on loans (reader =)"},
      {"SELECT * FROM readers WHERE id = :n OR card = 'a'",
       "BitmapOr (as a scan for each) / Index Scan using readers_pkey on "
       "readers (id =) / Index Scan using readers_card_key on readers (card "
       "=)"},
      {"SELECT * FROM readers ORDER BY age LIMIT 5",
       "Limit / Sort / Seq Scan on readers"},
      {"SELECT max(id) FROM loans",
       "Result / InitPlan / Limit / Index Only Scan Backward using loans_pkey "
       "on loans"},
      {"SELECT * FROM loans WHERE state = 'late' LIMIT 1",
       "Limit / Index Scan using late on loans"},
      {"SET enable_seqscan = off; SELECT * FROM branches WHERE id = 1",
       "Index Scan using branches_pkey on branches (id =)"},
  });
  const auto program = Compiled(InLibrary("SELECT * FROM loans WHERE id = :n"));
  EXPECT_NEAR(LastStatementOf(*program).query.sources[0].paths[0].index_cost,
              8.27, 1e-9);
}

TEST(Planner, JoinsFromWhatCanBeLookedUp) {
  const char* const from_loan =
      "Nested Loop / Index Scan using loans_pkey on loans (id =) / Index Scan "
      "using readers_pkey on readers (id =)";
  ExpectOutlines({
      {"SELECT * FROM readers r JOIN loans l ON r.id = reader WHERE l.id = :n",
       from_loan},
      {"SELECT * FROM loans l, readers r WHERE :n = l.id AND reader = r.id",
       from_loan},
      {"SELECT * FROM readers r LEFT JOIN loans l ON r.id = reader WHERE l.id "
       "= :n",
       from_loan},
      {"WITH l AS (SELECT * FROM loans) SELECT * FROM readers r, l WHERE r.id "
       "= reader AND l.id = :n",
       from_loan},
      {"SELECT town FROM readers JOIN branches b ON b.id = branch",
       "Hash Join / Seq Scan on readers / Hash / Seq Scan on branches"},
      {"SELECT * FROM readers r WHERE EXISTS (SELECT FROM loans WHERE reader = "
       "r.id AND id = :n)",
       "Nested Loop / HashAggregate / Index Scan using loans_pkey on loans (id "
       "=) / Index Scan using readers_pkey on readers (id =)"},
  });
}

TEST(Planner, RemovesAnUnusedLeftJoinButLocksItsTable) {
  const auto program = Compiled(
      InLibrary("SELECT due FROM loans l LEFT JOIN readers r ON r.id = reader "
                "LEFT JOIN branches b ON b.id = r.branch WHERE l.id = :n"));
  EXPECT_EQ(LastStatementOf(*program).query.sources.size(), 1U);
  EXPECT_EQ(LastStatementOf(*program).tables.size(), 3U);
}

TEST(Planner, ProbesBothEndsOfAJoinColumnsIndex) {
  const auto probes = [](const std::string& where) {
    const auto program = Compiled(InLibrary(
        "SELECT * FROM loans l JOIN readers r ON r.id = reader WHERE " +
        where));
    return LastStatementOf(*program).probes.size();
  };
  EXPECT_EQ(probes("l.id = :n"), 4U);
  EXPECT_EQ(probes("r.id = :n"), 0U) << "both sides equal a constant";
  EXPECT_EQ(probes("l.id > 39990"), 5U) << "and the bound is near an end";
}

TEST(Planner, PicksAQueuesRowInEveryIdiom) {
  const std::string pick =
      "(SELECT id FROM loans WHERE state = 'late' ORDER BY id LIMIT 1 FOR "
      "UPDATE SKIP LOCKED)";
  for (const std::string& sql :
       {"DELETE FROM loans WHERE id = " + pick,
        "DELETE FROM loans WHERE id IN " + pick,
        "DELETE FROM loans WHERE id = ANY (ARRAY" + pick + ")",
        "DELETE FROM loans l USING " + pick + " p WHERE p.id = l.id",
        "WITH p AS " + pick +
            " UPDATE loans l SET copy = 0 FROM p WHERE l.id = p.id"}) {
    EXPECT_THAT(OutlineOf(sql),
                ::testing::AllOf(
                    HasSubstr("Limit / LockRows (FOR UPDATE OF loans SKIP "
                              "LOCKED) / Index Scan using late on loans"),
                    HasSubstr("Index Scan using loans_pkey on loans (id =)")));
  }
}

TEST(Planner, PrunesPartitions) {
  EXPECT_THAT(
      OutlineOf("SELECT * FROM visits WHERE week IN (1, 25) AND id = 1"),
      HasSubstr("(2 of 3 partitions of visits, pruned in planning)"));
  EXPECT_THAT(OutlineOf("SELECT * FROM visits WHERE week = (SELECT 3)"),
              HasSubstr("pruned in execution"));
  EXPECT_THAT(
      OutlineOf("SELECT * FROM visits ORDER BY week DESC, id DESC LIMIT 1"),
      HasSubstr("of visits) / Index Scan Backward using visits_c_pkey"));
  EXPECT_THAT(OutlineOf("SELECT * FROM visits ORDER BY id LIMIT 1"),
              HasSubstr("Merge Append"));

  const auto program = Compiled(
      InLibrary("SELECT gate FROM visits WHERE week = :n % 30 AND id = :n"));
  const Statement& statement = LastStatementOf(*program);
  EXPECT_TRUE(statement.prefers_custom_plans);
  // Two tables with two indexes each; or all four tables, and one index.
  EXPECT_EQ(LocksOf(statement, program->catalog, /*is_generic=*/false).size(),
            6U);
  EXPECT_EQ(LocksOf(statement, program->catalog, /*is_generic=*/true).size(),
            5U);
}

TEST(Planner, KeepsToCustomPlansWhereAGenericOneWouldLose) {
  const auto prefers_custom = [](const std::string& where) {
    return LastStatementOf(
               *Compiled(InLibrary("SELECT * FROM loans WHERE " + where)))
        .prefers_custom_plans;
  };
  EXPECT_FALSE(prefers_custom("id = :n"));
  EXPECT_TRUE(prefers_custom("id > :n + 39000"));
}

TEST(Planner, StoresOnlyWhatDecidesSomething) {
  const auto stored = [](const std::string& sql) {
    return DefinitionOf(*Compiled(InLibrary(sql)), "readers").columns;
  };
  EXPECT_THAT(stored("SELECT age FROM readers ORDER BY age"),
              Not(Contains("age")));
  EXPECT_THAT(stored("SELECT * FROM readers WHERE age = 1"), Contains("age"));
  EXPECT_THAT(stored("UPDATE readers SET fines = fines + :n"),
              Contains("fines"));
  const std::string read = "SELECT * FROM readers WHERE id = 1 \\gset\n";
  EXPECT_THAT(stored(read + "INSERT INTO audit (what) VALUES (:age);"),
              Not(Contains("age")));
  EXPECT_THAT(stored(read + "DELETE FROM loans WHERE id = :age;"),
              Contains("age"));
  // The later statement's need reaches back through the earlier one.
  EXPECT_THAT(stored("UPDATE readers SET fines = age; DELETE FROM readers "
                     "WHERE fines = 1;"),
              Contains("age"));
}

TEST(Planner, CallsTheSequenceOfAColumnThatIsNotStored) {
  const auto program =
      Compiled(InLibrary("INSERT INTO audit (what) VALUES ('x')"));
  EXPECT_EQ(
      LocksOf(LastStatementOf(*program), program->catalog, false).back().name,
      "audit_id_seq");
}

TEST(Planner, TurnsForeignKeysIntoStatements) {
  using Expect = ForeignKeyStep::Expect;
  const auto expectations = [](const std::string& sql) {
    const auto program = Compiled(InLibrary(sql));
    std::vector<Expect> all;
    for (const auto& step :
         LastStatementOf(*program).modification->foreign_keys) {
      all.push_back(step.expect);
    }
    return all;
  };
  EXPECT_THAT(OutlineOf("INSERT INTO loans (reader) VALUES (:n)"),
              HasSubstr("LockRows (FOR KEY SHARE OF readers) / Index Scan"));
  EXPECT_EQ(expectations("UPDATE loans SET reader = 1"),
            std::vector{Expect::kSomeRow});
  EXPECT_TRUE(expectations("UPDATE loans SET copy = 1").empty());
  EXPECT_EQ(expectations("DELETE FROM branches"),
            (std::vector{Expect::kAnything, Expect::kNoRow}));

  const auto program = Compiled(InLibrary("DELETE FROM shelves WHERE id = :n"));
  int cascades = 0;
  for (const Statement* one = &LastStatementOf(*program); one->modification;
       ++cascades) {
    one = one->modification->foreign_keys.back().statement.get();
  }
  EXPECT_EQ(cascades, 17);
}

TEST(Planner, ReadsTransactionControl) {
  const auto program = Compiled(InLibrary(
      "START TRANSACTION; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;"
      "SAVEPOINT a; SAVEPOINT b; ROLLBACK TO A; LOCK loans IN SHARE MODE "
      "NOWAIT; ABORT;"));
  const auto at = [&](size_t i) -> const Statement& {
    return program->scripts[0].commands[i].statement;
  };
  EXPECT_TRUE(at(1).is_repeatable_read);
  EXPECT_EQ(at(5).savepoint, at(3).savepoint);
  EXPECT_NE(at(5).savepoint, at(4).savepoint);
  EXPECT_EQ(at(3).query_id, at(4).query_id);
  EXPECT_TRUE(at(6).is_nowait && at(6).tables[0].mode == HeavyMode::kShare);
  EXPECT_EQ(at(7).kind, Statement::Kind::kRollback);
}

TEST(Planner, RefusesByLineAndConstruct) {
  const OutlineCases cases = {
      {"SELECT * FROM reader", "did you mean \"readers\""},
      {"SELECT crad FROM readers", "did you mean \"card\""},
      {"SELECT id FROM readers, loans", "ambiguous"},
      {"SELECT renew(1)", "the schema's function \"renew\""},
      {"SELECT 1 UNION SELECT 2", "UNION"},
      {"SELECT * FROM readers FULL JOIN loans ON true", "use LEFT JOIN"},
      {"SELECT * FROM readers WHERE card LIKE 'a%'", "matching a pattern"},
      {"DELETE FROM readers WHERE id = 1 OR card = 'a'", "OR between indexed"},
      {"SELECT count(*) FROM readers FOR UPDATE", "cannot be locked"},
      {"WITH d AS (DELETE FROM loans) SELECT 1", "a statement of its own"},
      {"DELETE FROM loans WHERE ctid = '(0,1)'", "use the table's key"},
      {"INSERT INTO loans (copy) VALUES (1)", "NOT NULL"},
      {"INSERT INTO readers (age) VALUES (1) ON CONFLICT (age) DO NOTHING",
       "no unique index"},
      {"BEGIN ISOLATION LEVEL SERIALIZABLE", "use REPEATABLE READ"},
      {"SET synchronous_commit = off", "--set synchronous_commit"},
      {"TRUNCATE loans", "use LOCK TABLE and DELETE"},
      {"CREATE TABLE t ()", "put it in the schema"},
  };
  for (const auto& [sql, message] : cases) {
    EXPECT_THAT(
        RefusalOf(InLibrary(sql)),
        ::testing::AllOf(HasSubstr("\"a.sql\", line 2: "), HasSubstr(message)));
  }
  std::string nested = "SELECT 1";
  for (int i = 0; i < 20; ++i) nested.insert(0, "SELECT (").append(")");
  EXPECT_THAT(RefusalOf(InLibrary(nested)), HasSubstr("nested 16 deep"));
}

TEST(PlanText, CountsLocksAgainstTheFastPath) {
  const auto program =
      Compiled(InLibrary("SELECT due FROM loans WHERE id = :n;"));
  EXPECT_EQ(FormatPlans(*program, {.fast_path_slots = 4, .is_prepared = true}),
            R"(Script "a.sql"

line 2: SELECT due FROM loans WHERE id = :n
  Index Scan using loans_pkey on loans (id =)
  Custom plan: 5 relations, 1 more than the fast path's 4 slots
    parsing:   AccessShareLock on loans
    planning:  AccessShareLock on loans_pkey, by_reader, by_copy, late
  Generic plan (used): 2 relations, within the fast path's 4 slots
    parsing:   AccessShareLock on loans
    execution: AccessShareLock on loans_pkey

A transaction locks up to 2 relations, within the fast path's 4 slots.
)");
}

}  // namespace
}  // namespace lwsim::internal
