#include "absl/strings/str_cat.h"
#include "base/text_file.h"
#include "cli/command.h"
#include "cli/pgbench_options.h"
#include "formats/reader/json_reader.h"

namespace lwsim::test {
namespace {

using ::testing::Not;

// The run that the words ask for, without running it.
std::string Meaning(const std::string& words) {
  const Output output = Lwsim("sweep --print-commands " + words);
  if (output.status != 0) return output.err;
  return output.out.substr(0, output.out.rfind(" --format json"))
      .substr(output.out.find(" run ") + 5);
}

TEST(PgbenchWords, LinesFromMailsRunAsTheyStand) {
  std::vector<Result> results;
  for (const std::string& line : LinesOf(
           internal::ReadTextFile(LWSIM_TEST_DATA "/options/command-lines.txt")
               .value())) {
    const Output output =
        Lwsim("run -s 1 --format json" + line.substr(line.find(' ')));
    ASSERT_EQ(output.status, 0) << line << output.err;
    EXPECT_THAT(output.err, HasSubstr("Note: Ignored: "));
    results.push_back(internal::ParseResult(output.out).value());
  }
  ASSERT_EQ(results.size(), 4);
  EXPECT_EQ(results[0].config.clients, 8);
  EXPECT_EQ(results[0].config.seconds, 1);
  EXPECT_EQ(results[1].config.clients, 1);
  EXPECT_EQ(results[1].config.seconds, 1);
  EXPECT_EQ(results[2].transactions, 4 * 50);
  EXPECT_THAT(results[2].config.scripts, ElementsAre("simple-update"));
  EXPECT_EQ(results[2].config.protocol, "prepared");
  EXPECT_EQ(results[3].transactions, 6 * 20);
}

TEST(PgbenchWords, AreSplitAsGetoptSplitsThem) {
  for (const char* words :
       {"-nSc8", "-nS -c 8", "-Sc 8 db", "db -S --client 8",
        "--select --cli=8 --no-vac", "-hlocalhost -p5432 -Upostgres -S -c8",
        "-nh localhost -S -c8", "-S -c8 -d test", "-S -c8 -dtest", "-dSc8",
        "-dc8 -S", "-S -c8 --dbname=test", "-S -c8 -- -db",
        "\u2013S \u2014client=8", "-S -c8 --max-tries 3 -rvq",
        "-S -c8 -F 100 --partitions=0 --tablespace=pg_default"}) {
    EXPECT_EQ(Meaning(words), "-c 8 -b select-only") << words;
  }
  EXPECT_EQ(Meaning("--unlogged"), "-c 1 --unlogged-tables");
}

TEST(PgbenchWords, EachOptionIsNotedOrRefusedInEveryForm) {
  for (const internal::PgbenchOption& option : internal::PgbenchOptions()) {
    if (option.treatment == internal::PgbenchOption::kOwn) continue;
    const std::string name = "--" + std::string(option.name);
    const std::string letter = {'-', option.letter};
    std::vector<std::pair<std::string, std::string>> forms = {
        {name, option.takes_value ? "=7" : ""}};
    if (option.takes_value) forms.emplace_back(name, " 7");
    if (option.letter != 0)
      forms.emplace_back(letter, option.takes_value ? "7" : "");
    for (const auto& [flag, value] : forms) {
      // The format is checked only once the words have been accepted.
      const Output output =
          Lwsim(absl::StrCat("run ", flag, value, " --format x"));
      if (option.treatment == internal::PgbenchOption::kIgnored) {
        EXPECT_THAT(output.err, AllOf(HasSubstr("Ignored: " + flag + " ("),
                                      HasSubstr("unknown format")));
      } else {
        EXPECT_THAT(output.err, HasSubstr(flag + " is not supported: " +
                                          std::string(option.reason)));
      }
    }
  }
}

TEST(PgbenchWords, SlipsAreNotTakenForADatabase) {
  for (const auto& [words, message] :
       std::vector<std::pair<std::string, std::string>>{
           {"-c 1 2", "commas"},
           {"--set hot=on group_clear=on", "--set of its own"},
           {"postgresql.conf", "--config"},
           {"-f a.sql b.sql", "-f of its own"},
           {"one two", "only one word"},
           {"-U -S", "-U needs a value"},
           {"-c", "-c needs a value"},
           {"-nx", R"(unknown option "-nx")"},
           {"--clients=2", R"(did you mean "--client")"},
           {"--part=2", "could be --partition-method or --partitions"},
           {"-D scale=5", "give -s"}}) {
    EXPECT_THAT(Meaning(words), HasSubstr(message)) << words;
  }
}

TEST(PgbenchWords, AConnectionStringIsNotRepeated) {
  EXPECT_THAT(
      Lwsim("sweep --print-commands postgresql://me:secret@db.invalid/x").err,
      AllOf(HasSubstr("connection string"), Not(HasSubstr("secret"))));
}

TEST(PgbenchWords, QuestionsAreAnsweredWithoutARun) {
  const std::string help = Lwsim("run --help").out;
  for (const char* line : {"run -h", "run -?", "run -h -c 2", "help run"})
    EXPECT_EQ(Lwsim(line).out, help) << line;
  EXPECT_EQ(Lwsim("help").out, Lwsim("--help").out);
  EXPECT_EQ(Lwsim("help").status, 0);
  EXPECT_EQ(Lwsim("run -V").out, Lwsim("--version").out);
  EXPECT_THAT(Lwsim("run --show-script sel").out, HasSubstr("SELECT abalance"));
  EXPECT_THAT(LinesOf(Lwsim("run -b list").out),
              ElementsAre("tpcb-like", "simple-update", "select-only"));
}

TEST(PgbenchWords, AScriptOfWeightZeroIsNeverRun) {
  const Output output = Lwsim("run -s 1 -t 50 -b tpcb@0 -S --format json");
  EXPECT_EQ(internal::ParseResult(output.out).value().Lock("XidGen").exacq, 0);
}

}  // namespace
}  // namespace lwsim::test
