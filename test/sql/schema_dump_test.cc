// What pg_dump writes. shop_dump.sql is PostgreSQL 15's own output.

#include <algorithm>

#include "base/text_file.h"
#include "lwsim/internal/random.h"
#include "sql/schema_support.h"
#include "sql/schema_text.h"

namespace lwsim::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string ShopDump() {
  return ReadTextFile(LWSIM_TEST_DATA "/schemas/shop_dump.sql").value();
}

TEST(SchemaDump, LoadsUnedited) {
  const auto loaded = LoadedSchema::Of(
      ShopDump(),
      {{"shops", 5}, {"buyers", 9}, {"orders", 100}, {"billing.stock", 50}});
  EXPECT_EQ(loaded.Written("orders_new").rows, 50);
  EXPECT_EQ(loaded.Table("orders_new").indexes.size(), 2);
  EXPECT_EQ(loaded.Table("buyers").fillfactor, 70);
  EXPECT_FALSE(loaded.Table("buyers").has_autovacuum);
  EXPECT_FALSE(loaded.Table("stock_0").is_logged);
  EXPECT_EQ(loaded.schema.foreign_keys.size(), 3);
  const auto sequence = [&](const char* name) {
    return loaded.catalog.sequences.at(
        loaded.schema.FindSequence(name).value());
  };
  EXPECT_EQ(sequence("orders_id_seq").next, 101);
  EXPECT_EQ(sequence("buyers_id_seq").cache, 20);
  EXPECT_EQ(sequence("countdown").next, -10);
  EXPECT_TRUE(loaded.schema.FindFunction("twice"));
  EXPECT_THAT(loaded.schema.names.find("paid")->second.refusal,
              HasSubstr("the view"));
}

TEST(SchemaDump, FollowsTheSearchPathAsOldVersionsSetIt) {
  const auto loaded = LoadedSchema::Of(R"(
      SET search_path = one, pg_catalog;
      SET default_with_oids = false;
      CREATE TABLE t (id integer NOT NULL);
      CREATE SEQUENCE s START WITH 1;
      SET search_path = two, pg_catalog;
      CREATE TABLE t (id integer NOT NULL);
      CREATE SEQUENCE s START WITH 7;
      ALTER TABLE s OWNER TO someone;
      ALTER TABLE ONLY t ALTER COLUMN id SET DEFAULT nextval('s'::regclass);
      ALTER TABLE ONLY t ADD CONSTRAINT t_pkey PRIMARY KEY (id);)");
  EXPECT_EQ(loaded.schema.indexes.at(0).table, 1);
  EXPECT_EQ(loaded.schema.tables[1].columns[0].sequence, 1);
}

TEST(SchemaDump, ReadsTheSyntaxOfLaterVersions) {
  const auto loaded = LoadedSchema::Of(R"(\restrict abc
      SET transaction_timeout = 0;
      CREATE TABLE public.t (
          id integer CONSTRAINT needed NOT NULL NO INHERIT,
          twice integer GENERATED ALWAYS AS ((id * 2)),
          doc text STORAGE MAIN,
          enforced boolean,
          CONSTRAINT named NOT NULL doc,
          CONSTRAINT valid CHECK ((doc IS JSON OBJECT WITH UNIQUE KEYS)) NOT ENFORCED
      );
      ALTER TABLE public.t ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
          SEQUENCE NAME public.t_id_seq UNLOGGED START WITH 1 CACHE 1);
      ALTER TABLE public.t ADD CONSTRAINT late NOT NULL enforced NOT VALID;
      ALTER TABLE ONLY public.t ADD CONSTRAINT t_pkey PRIMARY KEY (id);
      ALTER TABLE ONLY public.t ADD FOREIGN KEY (twice) REFERENCES public.t(id) NOT ENFORCED;
      CREATE TABLE public.stay (id int, during daterange,
                                PRIMARY KEY (id, during WITHOUT OVERLAPS));
      CREATE VIEW public.v AS SELECT JSON_OBJECT('a' : id RETURNING json) FROM public.t;
      GRANT a TO b WITH INHERIT TRUE;
      SELECT * FROM pg_catalog.pg_restore_relation_stats('version', '180000'::integer);
      \unrestrict abc)",
                                       {{"t", 2}});
  EXPECT_THAT(loaded.Values("t", "twice"), ElementsAre(2, 4));
  EXPECT_TRUE(loaded.schema.foreign_keys.empty());
  EXPECT_THAT(loaded.Written("stay").unmodelled.at(0).refusal,
              HasSubstr("line 17: a temporal key"));
  EXPECT_TRUE(loaded.schema.names.contains("v"));
}

TEST(SchemaDump, LetsNoMissingSemicolonHideATable) {
  EXPECT_THAT(
      LoadedSchema::ErrorOf("GRANT ALL ON x TO y\nCREATE TABLE t (a int);"),
      HasSubstr("line 2: syntax error"));
}

// Most of these are errors, and any error will do if it names its place.
TEST(SchemaDump, SurvivesHavingItsWordsShuffled) {
  const std::string dump = ShopDump() + R"(
      INSERT INTO shops (name, opened)
        SELECT 'a' || g, date '2020-01-01' + g % 9 FROM generate_series(1, 30, 2) g;
      INSERT INTO stock SELECT id, 1, 2 FROM shops;
      INSERT INTO buyers (email) VALUES ('x'), (NULL);)";
  const std::vector<SchemaStatement> whole = *SplitSchema(dump, "s.sql");
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, 3);
    std::vector<SchemaStatement> statements = whole;
    const auto any = [&](auto& all) -> auto& {
      return all[random.Below(static_cast<uint32_t>(all.size()))];
    };
    std::vector<SchemaToken>& tokens = any(statements).tokens;
    const uint32_t change = random.Below(4);
    if (change == 0) std::swap(any(statements), any(statements));
    if (change == 1) any(tokens).text.clear();
    if (change == 2) any(tokens).text = any(any(statements).tokens).text;
    if (change == 3) any(statements) = any(statements);
    std::string sql;
    for (const SchemaStatement& statement : statements)
      sql += InOlderWords(statement).sql + ";\n";
    const std::string error = LoadedSchema::ErrorOf(sql, {{"orders", 40}});
    EXPECT_TRUE(error.empty() || error.starts_with("\"s.sql\", line ") ||
                error.starts_with("--rows"))
        << seed << ": " << error;
  }
}

}  // namespace
}  // namespace lwsim::internal
