#include "sql/script_support.h"

namespace lwsim::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One transaction: each statement with its parameters, and each sleep. \gset is
// given 1 for every column.
std::vector<std::string> Transcript(const Sources& sources, int client = 0) {
  const auto program = Compiled(sources);
  ScriptRunner runner(*program, sources.seed, client);
  std::vector<std::string> lines;
  for (size_t next = 0;;) {
    const auto step = runner.Advance(program->scripts[0], next);
    if (!step.ok()) lines.emplace_back(step.status().message());
    if (!step.ok() || *step == nullptr) return lines;
    const ScriptCommand& command = **step;
    if (command.kind == ScriptCommand::Kind::kSleep) {
      lines.push_back("sleep " + std::to_string(runner.sleep().count()));
      continue;
    }
    std::vector<Datum> slots(command.parameters.size());
    runner.Bind(command, slots.data());
    lines.push_back((command.is_batched ? "+" : "") + command.statement.text);
    for (const Datum slot : slots) {
      lines.back() += slot == kNull ? " null" : " " + std::to_string(slot);
    }
    EXPECT_TRUE(
        runner.Store(command, std::vector<Datum>(command.outputs.size(), 1), 1)
            .ok());
  }
}

std::string ResultOfSet(const std::string& expression) {
  const std::string line =
      Transcript(SourcesOf("\\set x " + expression + "\nSELECT :x;")).at(0);
  return line.substr(line.rfind(' ') + 1);
}

TEST(ScriptLanguage, HasPgbenchsOperatorsAndFunctions) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 + 2 * 3 - -4", "11"},
      {"7 / 2 + 7 % 4", "6"},
      {"int(7 / 2.0 * 10)", "35"},
      {"int(2.5) + int(3.5)", "6"},
      {"1 << 2 + 1", "8"},
      {"1 | 2 & 6 # 1", "3"},
      {"~1", "-2"},
      {"-9223372036854775808 + 1", "-9223372036854775807"},
      {"NOT 1 < 2 OR true AND 2 != 3", "1"},
      {"false and 1 / 0 = 1", "0"},
      {"null + 1", "null"},
      {"null is null and 1 notnull and true IS NOT FALSE", "1"},
      {"CASE WHEN 0 THEN 1 WHEN 0.5 THEN 2 ELSE 1 / 0 END", "2"},
      {"case when false then 1 end", "null"},
      {"greatest(1, 9, 3) - LEAST(4, 2) + abs(-3) + mod(9, 4)", "11"},
      {"int(pow(2, 10) + sqrt(16) + ln(exp(2)) + pi() + double(1e1))", "1043"},
      {"hash(10, 5432)", "-5817877081768721676"},
      {"hash(1) = hash_murmur2(1, :default_seed)", "1"},
      {"debug(:scale) + permute(5, 1)", "1"},
      {"1 + \\\n  2 -- and a comment", "3"},
  };
  for (const auto& [expression, result] : cases) {
    EXPECT_EQ(ResultOfSet(expression), result) << expression;
  }
}

TEST(ScriptLanguage, RandomIsOneDrawOfTheClientsGenerator) {
  Sources sources =
      SourcesOf("\\set x random(10, 1009)\nSELECT :x, :client_id;");
  sources.seed = 77;
  const std::string drawn = std::to_string(10 + Random(77, 3).Next() % 1000);
  EXPECT_THAT(Transcript(sources, 3),
              ElementsAre("SELECT :x, :client_id " + drawn + " 3"));
}

TEST(ScriptLanguage, TakesOneBranch) {
  const Sources sources = SourcesOf(R"(
    \if :client_id = 0
      SELECT 0;
    \elif :client_id < 3
      \if :client_id = 1
        SELECT 1;
      \endif
      \sleep 2 ms
    \else
      \sleep :client_id
    \endif
    \sleep 5us)");
  EXPECT_THAT(Transcript(sources, 0), ElementsAre("SELECT 0", "sleep 5"));
  EXPECT_THAT(Transcript(sources, 1),
              ElementsAre("SELECT 1", "sleep 2000", "sleep 5"));
  EXPECT_THAT(Transcript(sources, 2), ElementsAre("sleep 2000", "sleep 5"));
  EXPECT_THAT(Transcript(sources, 3), ElementsAre("sleep 3000000", "sleep 5"));
}

TEST(ScriptLanguage, FindsTheEndsOfStatementsAndTheirVariables) {
  EXPECT_THAT(Transcript(SourcesOf(R"(\set a 4
SELECT ';' /* ; /* :b */ */, 1::int -- :b;
;; SELECT ':a', '12:30', ':b', $$;$$, E'\';' \; SELECT :a + :a)")),
              ElementsAre("SELECT ';'  , 1::int",
                          R"(SELECT ':a', '12:30', ':b', $$;$$, E'\';' 4)",
                          "+SELECT :a + :a 4"));
}

TEST(ScriptLanguage, ReadsScriptsFromBefore96) {
  EXPECT_THAT(
      Transcript(SourcesOf("\\setrandom a 5 5\nBEGIN\nSELECT :a\nEND\n")),
      ElementsAre("BEGIN", "SELECT :a 5", "END"));
}

TEST(ScriptLanguage, APipelineIsOneBatchUpToEachSync) {
  Sources sources = SourcesOf(
      "\\startpipeline\nSELECT 1;\nSELECT 2;\n\\syncpipeline\nSELECT 3;\n"
      "\\endpipeline\nSELECT 4;");
  EXPECT_THAT(RefusalOf(sources), HasSubstr("needs -M extended"));
  sources.is_simple_protocol = false;
  EXPECT_THAT(Transcript(sources),
              ElementsAre("SELECT 1", "+SELECT 2", "SELECT 3", "SELECT 4"));
}

TEST(ScriptLanguage, GsetStoresWhatIsRead) {
  const Sources sources = SourcesOf(R"(
    SELECT pg_try_advisory_lock(1) AS got, version() AS unread, 1 AS n \gset p_
    \if :p_got and :p_n = 1
    SELECT :p_n;
    \endif)");
  EXPECT_EQ(Transcript(sources).back(), "SELECT :p_n 1");
  const auto program = Compiled(sources);
  const ScriptCommand& command = program->scripts[0].commands[0];
  EXPECT_EQ(command.outputs.size(), 2U);
  EXPECT_THAT(
      std::string(ScriptRunner(*program, 0, 0).Store(command, {}, 0).message()),
      HasSubstr("line 2: \\gset expected one row, and got 0"));
}

TEST(ScriptLanguage, ADefinedTextEqualsItsLiteralInEveryProtocol) {
  for (const bool is_simple : {true, false}) {
    Sources sources = SourcesOf(
        std::string("SELECT pg_advisory_lock(CASE WHEN 'on sale' = ") +
        (is_simple ? "':state'" : ":state") + " THEN :n END);");
    sources.is_simple_protocol = is_simple;
    sources.defines = {{"state", "on sale"}, {"n", "8"}};
    const auto program = Compiled(sources);
    std::vector<Datum> slots(2);
    ScriptRunner(*program, 0, 0)
        .Bind(program->scripts[0].commands[0], slots.data());
    RecordingServer server;
    EXPECT_EQ(LastStatementOf(*program).query.outputs[0].Evaluate(slots.data(),
                                                                  server),
              8);
  }
}

TEST(ScriptLanguage, ErrorsNameTheLineBeforeTheRun) {
  const std::pair<const char*, const char*> cases[] = {
      {"\\set x :y", "undefined variable \"y\""},
      {"SELECT :y;", "-D y=VALUE"},
      {"\\set x 1 / (:scale - 1)", "division by zero"},
      {"\\set x 9223372036854775807 + 1", "bigint out of range"},
      {"\\set x 9223372036854775808", "out of range"},
      {"\\set x random(2, 1)", "empty range"},
      {"\\set x random_zipfian(1, 9, 1)", "[1.001, 1000]"},
      {"\\set x randon(1, 2)", "did you mean \"random\""},
      {"\\set x random(1)", "wrong number"},
      {"\\set x 1 +", "ends too soon"},
      {"\\set x 'a'", "no texts"},
      {"\\sleep 1 min", "us, ms or s"},
      {"\\shell true", "is not modelled"},
      {"\\if true", "has no \\endif"},
      {"\\else", "has no \\if"},
      {"SELECT 'a", "has no end"},
      {"SELEC 1;", "syntax error"},
      {"BEGIN;", "still open"},
      {"SAVEPOINT a;", "between BEGIN and COMMIT"},
      {"BEGIN; RELEASE a; END;", "no earlier SAVEPOINT"},
      {"BEGIN \\gset", "returns columns"},
      {"SELECT * FROM t:client_id;", "choose between statements"},
  };
  for (const auto& [script, message] : cases) {
    EXPECT_THAT(
        RefusalOf(SourcesOf(std::string("SELECT 1;\n") + script)),
        ::testing::AllOf(HasSubstr("\"a.sql\", line 2: "), HasSubstr(message)));
  }
  EXPECT_THAT(RefusalOf(SourcesOf("\\set x " + std::string(9999, '('))),
              HasSubstr("nested"));
}

TEST(ScriptLanguage, AnErrorThatOnlySomeClientsMeetIsFoundInTheRun) {
  const Sources sources = SourcesOf(
      "\\if :client_id != 1\n\\set x 6 / (2 - :client_id)\n\\endif\nSELECT "
      ":x;");
  EXPECT_THAT(Transcript(sources, 0), ElementsAre("SELECT :x 3"));
  EXPECT_THAT(Transcript(sources, 1),
              ElementsAre(HasSubstr("line 4: undefined variable")));
  EXPECT_THAT(Transcript(sources, 2),
              ElementsAre(HasSubstr("line 2: division by zero")));
}

TEST(BuiltInScripts, RepeatEachStatementOnAscendingKeys) {
  Sources sources;
  sources.scripts = {{"select-only", {}}};
  EXPECT_EQ(Transcript(sources).size(), 1U);
  sources.statement_repeats = 4;
  const std::vector<std::string> lines = Transcript(sources);
  ASSERT_EQ(lines.size(), 6U);
  for (size_t i = 0; i < 4; ++i) {
    const std::string& line = lines[i + 1];
    EXPECT_EQ((std::stoul(line.substr(line.rfind(' '))) - 1) / 25'000, i);
  }
  sources.scripts = {{"tpcb-like", {}}};
  EXPECT_EQ(Transcript(sources).size(), 2U + 4 * 5);
  EXPECT_EQ(Compiled(sources)->statements, 7U);
}

}  // namespace
}  // namespace lwsim::internal
