// Tables, indexes and partitions, and what is refused.

#include "sql/builtin.h"
#include "sql/schema_support.h"

namespace lwsim::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Schema, GivesPgbenchsTablesTheirIdsAndWidths) {
  const auto loaded = LoadedSchema::Of(PgbenchSchema({.scale = 10000}));
  const auto facts = [&](const char* name) {
    const TableDefinition& table = loaded.Table(name);
    return std::vector<size_t>{table.relation, table.row_bytes,
                               table.logged_row_bytes, table.loaded->size()};
  };
  EXPECT_THAT(facts("pgbench_accounts"),
              ElementsAre(1, 128, 103, 1'000'000'000));
  EXPECT_THAT(facts("pgbench_tellers"), ElementsAre(3, 40, 18, 100'000));
  EXPECT_THAT(facts("pgbench_branches"), ElementsAre(5, 32, 14, 10'000));
  EXPECT_EQ(loaded.Table("pgbench_history").relation, 7);
  EXPECT_EQ(loaded.catalog.indexes[0].entry_bytes, 16);
}

TEST(Schema, GivesPgbenchsOtherForms) {
  for (const bool is_hashed : {false, true}) {
    const auto loaded =
        LoadedSchema::Of(PgbenchSchema({30, true, true, 7, is_hashed, 90}));
    EXPECT_EQ(loaded.schema.foreign_keys.size(), 5);
    EXPECT_NEAR(loaded.Written("pgbench_accounts_7").rows, 3e6 / 7, 7);
    EXPECT_EQ(loaded.Table("pgbench_accounts_7").leaf_number, 6);
    EXPECT_EQ(loaded.Table("pgbench_accounts_7").fillfactor, 90);
    EXPECT_FALSE(loaded.Table("pgbench_accounts_7").is_logged);
  }
}

TEST(Schema, TakesAnEmptyTablesWidthFromItsInsert) {
  const Schema schema = *ReadSchema({{"s.sql", PgbenchSchema({})}});
  const ParseTree tree = *ParseTree::Parse("VALUES (1, 2, 3, 4, now())", "f");
  CatalogBuilder builder(schema);
  builder.InsertInto(3, tree.statements()[0].node["valuesLists"].at(0).items());
  const Catalog catalog = *builder.Build();
  EXPECT_EQ(catalog.tables[3].row_bytes, 48);
  EXPECT_EQ(catalog.tables[3].logged_row_bytes, 30);
  EXPECT_EQ(catalog.tables[0].loaded, nullptr);
}

TEST(Schema, CountsPaddingNullsAndLongTextsInARow) {
  const auto bytes = [](const std::string& columns, const std::string& values) {
    return LoadedSchema::Of("CREATE TABLE t (" + columns +
                            "); INSERT INTO t VALUES (" + values + ")")
        .Table("t")
        .row_bytes;
  };
  EXPECT_EQ(bytes("a bool, b bigint, c bool", "true, 1, true"), 48);
  EXPECT_EQ(bytes("a bool, b bool, c bigint", "true, true, 1"), 40);
  EXPECT_EQ(bytes("a int, b text", "1, 'abc'"), 32);
  EXPECT_EQ(bytes("a bool, b text", "true, repeat('x', 300)"), 336);
  EXPECT_EQ(
      bytes("a int, b int, c int, d int, e int, f int, g int, h int, i int",
            "1"),
      40);
}

TEST(Schema, ReadsKeysAndIndexes) {
  const auto loaded = LoadedSchema::Of(R"(
      CREATE TABLE T (a int, "B" int UNIQUE, c int, d int, e int,
                      boss int REFERENCES t ON DELETE CASCADE INITIALLY DEFERRED,
                      PRIMARY KEY (a));
      CREATE INDEX i ON t (c DESC, a) INCLUDE (d) WITH (fillfactor = 50) WHERE e > -1;
      CREATE TABLE u (LIKE t INCLUDING ALL);
      INSERT INTO t (a, c, e) SELECT g, g % 3, 4 - g FROM generate_series(1, 9) g)");
  const TableDefinition& table = loaded.Table("t");
  EXPECT_THAT(table.columns, ElementsAre("B", "a", "c", "d", "e", "boss"));
  EXPECT_THAT(table.is_key, ElementsAre(1, 1, 0, 0, 0, 0));
  EXPECT_THAT(table.is_indexed, ElementsAre(1, 1, 1, 1, 1, 0));
  const IndexDefinition& index = loaded.catalog.indexes[table.indexes[2]];
  EXPECT_EQ(index.fillfactor, 50);
  EXPECT_EQ(index.entry_bytes, 16);  // Its d is null.
  EXPECT_EQ(index.loaded->size(), 4);
  EXPECT_EQ(index.loaded->PositionAt(0), 2);
  EXPECT_EQ(loaded.Table("u").indexes.size(), 3);
  const SchemaForeignKey& key = loaded.schema.foreign_keys.at(0);
  EXPECT_THAT(key.referenced_columns, ElementsAre(0));
  EXPECT_EQ(key.on_delete, SchemaForeignKey::Action::kCascade);
  EXPECT_TRUE(key.is_deferred);
}

TEST(Schema, SharesRowsAmongSeveralLevelsOfPartitions) {
  const auto loaded = LoadedSchema::Of(R"(
      CREATE TABLE t (region text, day date, n int) PARTITION BY LIST (region);
      CREATE INDEX ON t (n);
      CREATE TABLE rest PARTITION OF t DEFAULT;
      CREATE TABLE north PARTITION OF t FOR VALUES IN ('n') PARTITION BY RANGE (day);
      CREATE TABLE late PARTITION OF north FOR VALUES FROM ('2026-01-05') TO (MAXVALUE);
      CREATE TABLE early (n int, day date, region text);
      ALTER TABLE north ATTACH PARTITION early FOR VALUES FROM (MINVALUE) TO ('2026-01-05');
      INSERT INTO t SELECT CASE WHEN g % 2 = 0 THEN 'n' END, date '2026-01-01' + g, g
        FROM generate_series(0, 7) g)");
  EXPECT_THAT(loaded.Values("early", "n"), ElementsAre(0, 2));
  EXPECT_THAT(loaded.Values("t", "n"), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
  EXPECT_EQ(loaded.Table("rest").leaf_number, 2);
  EXPECT_EQ(loaded.Table("early").indexes.size(), 1);
  EXPECT_EQ(loaded.catalog.indexes[loaded.Table("north").indexes.at(0)].loaded,
            nullptr);
}

TEST(Schema, SpreadsAHundredMillionKeysWhateverTheirStep) {
  std::string sql =
      "CREATE TABLE t (id bigint PRIMARY KEY) PARTITION BY HASH (id);";
  for (int part = 0; part < 10; ++part) {
    sql += "CREATE TABLE t" + std::to_string(part) +
           " PARTITION OF t FOR VALUES WITH (MODULUS 10, REMAINDER " +
           std::to_string(part) + ");";
  }
  const auto loaded = LoadedSchema::Of(
      sql + "INSERT INTO t SELECT generate_series(10, 1000000000, 10)");
  const Datum key = 123'456'780;
  const TableDefinition& leaf =
      loaded.catalog.tables[*loaded.Table("t").partitions->Route(&key)];
  ASSERT_EQ(leaf.loaded->size(), 10'000'000);
  const LoadedOrder& order = *loaded.catalog.indexes[leaf.indexes[0]].loaded;
  Datum found = 0;
  leaf.loaded->Fetch(order.PositionAt(order.CountBelow({&key, 1})), &found);
  EXPECT_EQ(found, key);
}

TEST(Schema, MarksWhatIsRefusedOnlyIfItIsReached) {
  const auto loaded =
      LoadedSchema::Of(R"(CREATE TABLE t (a int, b text, c int UNIQUE);
      CREATE INDEX ON t (lower(b));
      CREATE TRIGGER log AFTER DELETE ON t EXECUTE FUNCTION f())");
  const std::vector<Unmodelled>& marks = loaded.Written("t").unmodelled;
  ASSERT_EQ(marks.size(), 2);
  EXPECT_EQ(marks[0].reached_by, Unmodelled::kDelete);
  EXPECT_THAT(marks[0].refusal, HasSubstr("line 3: the trigger \"log\""));
  EXPECT_THAT(marks[1].refusal, HasSubstr("line 2: an index on an expression"));
  EXPECT_THAT(marks[1].columns, ElementsAre(1, 2));
  EXPECT_EQ(loaded.Table("t").indexes.size(), 2);  // Planning locks both.
}

TEST(Schema, RefusesByFileLineAndConstruct) {
  const std::string before =
      "CREATE TABLE t (a int PRIMARY KEY, b int NOT NULL);\n"
      "CREATE TABLE p (a int) PARTITION BY RANGE (a); "
      "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (-5) TO (5);\n";
  const std::pair<std::string, std::string> cases[] = {
      {"CREATE TABEL u ()", "syntax error at or near \"TABEL\""},
      {"CREATE TABLE t ()", "\"t\" already exists"},
      {"CREATE TABLE u (a int) WITH (filfactor = 9)",
       "did you mean \"fillfactor\""},
      {"CREATE TABLE u (a int REFERENCES t (b))", "no unique key"},
      {"CREATE TABLE u AS SELECT 1", "CREATE TABLE AS is not modelled"},
      {"CREATE INDEX ON t (c)", "has no column \"c\""},
      {"CREATE TABLE q PARTITION OF p FOR VALUES FROM (4) TO (9)", "overlaps"},
      {"CREATE TABLE q PARTITION OF p FOR VALUES IN (7)", "does not suit"},
      {"CREATE TABLE q PARTITION OF t DEFAULT", "is not partitioned"},
      {"DO $$ BEGIN NULL; END $$", "DO in a schema is not modelled"},
      {"UPDATE t SET b = 1", "UPDATE in a schema is not modelled"},
      {"DROP TABLE t", "DROP in a schema is not modelled"},
      {"ALTER TABLE t DROP COLUMN b", "this change to \"t\""},
      {"SELECT make_partitions()", "a call of \"make_partitions\""},
      {"\\i more.sql", "a --schema of its own"},
      {"INSERT INTO t VALUES (1, 'x", "the quotation never ends"},
      {"INSERT INTO t VALUES (1)", "\"b\" must not be null"},
      {"INSERT INTO t VALUES (1, 1, 1)", "3 values for 2 columns"},
      {"INSERT INTO t VALUES (1, 1), (2, 1), (1, 1)",
       "the same key in \"t_pkey\""},
      {"INSERT INTO t SELECT g % 99999, 0 FROM generate_series(1, 1e7) g",
       "the same key"},
      {"INSERT INTO t SELECT g, g / 0 FROM generate_series(1, 9) g",
       "division by zero"},
      {"INSERT INTO t SELECT g, 0 FROM generate_series(1, 9) g LIMIT 1",
       "LIMIT"},
      {"INSERT INTO t SELECT g, 0 FROM generate_series(1, 5e9) g",
       "at most 4,000,000,000"},
      {"INSERT INTO t SELECT random() * 1e15, 0 FROM generate_series(1, 3e7)",
       ""},
      {"INSERT INTO p SELECT count(*) FROM generate_series(1, 3)", "aggregate"},
      {"INSERT INTO p SELECT generate_series(-5, 5)",
       "no partition of \"p\" takes row 11"},
      {"SELECT " + std::string(500, '-') + "\n" + std::string(9000, '(') + "1",
       "nested"},
  };
  for (const auto& [sql, message] : cases) {
    const std::string error = LoadedSchema::ErrorOf(before + sql);
    EXPECT_THAT(error, HasSubstr(message.empty() ? "no pattern" : message))
        << sql;
    EXPECT_THAT(
        error, HasSubstr(message.empty() ? "line 1: " : "\"s.sql\", line 3: "));
  }
}

}  // namespace
}  // namespace lwsim::internal
