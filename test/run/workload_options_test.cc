#include "cli/command.h"
#include "formats/csv.h"
#include "formats/reader/json_reader.h"
#include "report/cases.h"
#include "run/options.h"
#include "run/sweep/sweep.h"

namespace lwsim::test {
namespace {

using internal::Resolve;

RunOptions OwnWorkload() {
  return {
      .scale = 1,
      .on = "smp-4",
      .schema = {"tables"},
      .files = {"read@3", "write"},
      .rows = {{"t", "1e2"}},
      .texts = {{"tables", "CREATE TABLE t (id int PRIMARY KEY, n int)"},
                {"read", "\uFEFFSELECT n FROM t\r\nWHERE id = 1 -- \xE9\r\n"},
                {"write", "UPDATE t SET n = n + 1 WHERE id = 2"},
                {"unused", ""}}};
}

TEST(WorkloadOptions, FilesReplaceTheDefaultScriptUnlessItHasAWeight) {
  RunOptions options = {.files = {"f"}, .texts = {{"f", "SELECT 1"}}};
  EXPECT_EQ(Resolve(options)->workload.program->scripts.size(), 1);
  options.scripts = {"tpcb"};
  const RunOptions config = Resolve(options)->config;
  EXPECT_THAT(config.scripts, ::testing::ElementsAre("tpcb-like@1"));
  EXPECT_EQ(Resolve(config)->workload.program->scripts.size(), 2);
}

TEST(WorkloadOptions, AStoredResultRepeatsWithoutItsFiles) {
  const absl::StatusOr<Result> first = lwsim::Run(OwnWorkload());
  ASSERT_OK(first);
  EXPECT_EQ(first->config.texts.size(), 3);
  EXPECT_EQ(first->config.rows.at("t"), "100");
  const absl::StatusOr<Result> read = internal::ParseResult(ToJson(*first));
  ASSERT_OK(read);
  EXPECT_EQ(internal::KeyOf(*read), internal::KeyOf(*first));
  EXPECT_EQ(ToJson(lwsim::Run(read->config).value()), ToJson(*first));
  EXPECT_THAT(ToText(*read), ::testing::HasSubstr("By script"));
  EXPECT_EQ(LinesOf(ToCsv({&*read, 1}, internal::CsvRows::kScripts)).size(), 3);
}

TEST(WorkloadOptions, AnEditedFileMakesAnotherPointAndAnotherCase) {
  std::vector<RunOptions> options(3, OwnWorkload());
  options[2].texts["write"] += "0";
  EXPECT_EQ(internal::PlanSweep(options)->size(), 2);
  std::vector<Result> results(2);
  results[0].config = Resolve(options[0])->config;
  results[1].config = Resolve(options[2])->config;
  const internal::Cases cases = internal::GroupIntoCases(results, {});
  ASSERT_EQ(cases.all.size(), 2);
  EXPECT_THAT(cases.all[0].series, ::testing::StartsWith("write #"));
}

TEST(WorkloadOptions, RunsOfOneTextShareAProgram) {
  RunOptions options = OwnWorkload();
  const auto program = Resolve(options)->workload.program;
  options.clients = 9;
  EXPECT_EQ(Resolve(options)->workload.program, program);
  options.defines["x"] = "1";
  EXPECT_NE(Resolve(options)->workload.program, program);
}

TEST(WorkloadOptions, AreChecked) {
  const std::pair<RunOptions, const char*> cases[] = {
      {{.files = {"missing.sql"}}, "missing.sql"},
      {{.files = {"f@x"}}, "the weight"},
      {{.rows = {{"pgbench_history", "1.5"}}}, "a whole number"},
      {{.idle = 10'001}, "--idle"},
      {{.partition_method = "hash"}, "needs --partitions"},
      {{.schema = {"s"}, .foreign_keys = true}, "for pgbench's tables"},
  };
  for (const auto& [options, message] : cases)
    EXPECT_THAT(ErrorOf(Resolve(options)), ::testing::HasSubstr(message));
}

}  // namespace
}  // namespace lwsim::test
