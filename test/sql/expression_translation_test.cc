#include "sql/script_support.h"

namespace lwsim::internal {
namespace {

using ::testing::HasSubstr;

// The calls that SELECT <list> makes, after `before`.
RecordingServer CallsOf(const std::string& list,
                        const std::string& before = "") {
  const auto program = Compiled(SourcesOf(before + "SELECT " + list + ";"));
  ScriptRunner runner(*program, 0, 0);
  size_t next = 0;
  const ScriptCommand& command = **runner.Advance(program->scripts[0], next);
  std::vector<Datum> slots(command.statement.slots);
  runner.Bind(command, slots.data());
  RecordingServer server;
  for (const Expression& output : command.statement.query.outputs) {
    output.Evaluate(slots.data(), server);
  }
  return server;
}

Datum KeyOfLock(const std::string& key, const std::string& before = "") {
  return CallsOf("pg_advisory_lock(" + key + ")", before).calls.back().first;
}

// PostgreSQL 15 finds each of these true, in UTC.
TEST(Translation, ComputesAsTheServerDoes) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  for (const std::string truth : {
           "7 / 2 = 3 AND -7 % 3 = -1 AND 2 ^ 10 = 1024 AND 1 << 4 = 16",
           "(7 / 2.0 * 10)::int = 35 AND floor(-0.5) = -1 AND ceil(0.1) = 1",
           "round(2.345, 2) > 2.3 AND abs(-1.5) = 1.5 AND greatest(-1.5, -2) < "
           "-1",
           "(NULL = 1) IS NULL AND (NULL OR true) AND NOT (NULL AND false)",
           "(1 NOT IN (2, NULL)) IS UNKNOWN AND 2 IN (1, 2, NULL)",
           "2 = ANY (ARRAY[1, 2]) AND 3 > ALL ('{1, 2}')",
           "2 BETWEEN SYMMETRIC 3 AND 1 AND 2 NOT BETWEEN 3 AND 1",
           "(1, 5) < (2, 0) AND (1, 5) >= (1, 5) AND (1, 2) <> (1, 3)",
           "NULL IS NOT DISTINCT FROM NULL AND nullif(1, 1) IS NULL",
           "coalesce(NULL, 2, 3) = CASE 5 WHEN 4 THEN 1 WHEN 5 THEN 2 END",
           "'user' || 5 = 'user5' AND concat('a', NULL, 1) = 'a1'",
           "lpad(7::text, 3, '0') = '007' AND format('k%s', 1) = 'k1'",
           "length(repeat('ab', 500)) = 1000 AND md5('a') <> md5('b')",
           "(ARRAY['x', 'y'])[2] = 'y' AND '12'::int = 12 AND 'yes'::bool",
           "date '2024-02-28' + 2 = '2024-03-01'",
           "date '2024-03-01' - date '2023-03-01' = 366",
           "date '2024-01-31' + interval '1 month' = '2024-02-29'",
           "date '2024-01-01' + 14 * interval '1 mon' = '2025-03-01'",
           "date '2024-01-01' + (3 || ' days')::interval = '2024-01-04'",
           "interval '1 day 02:00' = interval '26' hour",
           "make_interval(mins => 90) = '1.5 hours'",
           "timestamptz '2024-01-01 02:00+02' = '2024-01-01T00:00:00Z'",
           "date_trunc('week', timestamp '2024-05-05 10:00') = '2024-04-29'",
           "date_trunc('quarter', date '2024-05-05') = make_date(2024, 4, 1)",
           "extract(dow FROM date '2024-05-05') = 0",
           "extract(epoch FROM to_timestamp(86400)) = 86400",
           "now() - interval '1 day' < current_date AND now()::date = 'today'",
       }) {
    EXPECT_EQ(KeyOfLock("CASE WHEN " + truth + " THEN 1 ELSE 0 END"), 1)
        << truth;
  }
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

TEST(Translation, AVariableKeepsItsFractionAndMayBeInQuotes) {
  EXPECT_EQ(CallsOf("pg_sleep(:s)", "\\set s 0.002\n").calls.at(0).first, 2000);
  EXPECT_EQ(KeyOfLock("('k:n' = 'k3')::int", "\\set n 3\n"), 1);
  EXPECT_EQ(KeyOfLock("(interval ':n days' = '72 h')::int", "\\set n 3\n"), 1);
}

TEST(Translation, AnErrorIsLeftForTheRun) {
  EXPECT_EQ(CallsOf("pg_sleep(1 / :n)", "\\set n 0\n").failure,
            "division by zero");
  EXPECT_EQ(CallsOf("pg_advisory_lock(9223372036854775807 + 1)").failure,
            "value out of range");
}

TEST(Translation, KnowsEveryAdvisoryLock) {
  const RecordingServer server = CallsOf(
      "pg_try_advisory_xact_lock_shared(1), pg_advisory_unlock_shared(1), "
      "pg_advisory_lock(0, 1), pg_advisory_unlock_all()");
  ASSERT_EQ(server.calls.size(), 4U);
  EXPECT_EQ(server.calls[0].variant,
            kAdvisoryTry | kAdvisoryXact | kAdvisoryShared);
  EXPECT_EQ(server.calls[1].function, ServerFunction::kAdvisoryUnlock);
  EXPECT_EQ(server.calls[1].variant, kAdvisoryShared);
  EXPECT_NE(server.calls[2].first, 1) << "a pair is not a single key";
  EXPECT_EQ(server.calls[3].function, ServerFunction::kAdvisoryUnlockAll);
}

TEST(Translation, KeepsOnlyTheEffectsOfAValueThatDecidesNothing) {
  EXPECT_TRUE(
      CallsOf("to_char(now(), 'YYYY'), 'a' LIKE 'b', ARRAY[1]").calls.empty());
  EXPECT_EQ(
      CallsOf("jsonb_build_object('n', nextval('s')), lastval()").calls.size(),
      2U);
  EXPECT_TRUE(CallsOf("CASE WHEN 1 > 2 THEN txid_current() END").calls.empty());
  EXPECT_EQ(CallsOf("pg_logical_emit_message(true, 'ab', repeat('x', 900))")
                .calls.at(0)
                .second,
            903);
}

TEST(Translation, RefusesWhatWouldDecideAndCannotBeComputed) {
  const std::pair<const char*, const char*> cases[] = {
      {"pg_advisory_lock(ascii('a'))", "ascii(), where it decides"},
      {"1 WHERE 'a'::text < 'b'", "the order of texts"},
      {"1 WHERE now() > '1/2/24'", "of the form 2026-01-31"},
      {"mystery()", "the function \"mystery\" is not modelled"},
      {"setval('s', 1)", "use nextval()"},
      {"nextval('t')", "sequence \"t\" does not exist"},
      {"row_number() OVER ()", "a window function"},
  };
  for (const auto& [list, message] : cases) {
    EXPECT_THAT(RefusalOf(SourcesOf(std::string("SELECT ") + list)),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace lwsim::internal
