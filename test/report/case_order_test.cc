// Which results are one case, and which case is A.

#include "report/case_order.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "report/compared_results.h"
#include "run/options.h"

namespace lwsim::test {
namespace {

// As a sweep stores it, with every setting spelled out.
Result Stored(RunOptions options) {
  Result result = Simulated(1, 100, 1);
  options.on = "xeon-64";
  result.config = internal::Resolve(options).value().config;
  result.cores = options.cores.value_or(64);
  return result;
}

std::vector<std::string> OrderOf(const std::vector<Result>& results,
                                 const std::set<std::string>& chosen = {}) {
  internal::Cases cases = internal::GroupIntoCases(results, chosen);
  PutBaselineFirst(cases.all, chosen);
  std::vector<std::string> names;
  names.reserve(cases.all.size());
  for (const internal::Case& one : cases.all) names.push_back(one.name);
  return names;
}

// However the runs finished, the values must come in the order given.
void ExpectOrder(const char* server, const std::string& setting,
                 std::vector<std::string> values) {
  std::vector<std::string> expected;
  expected.reserve(values.size());
  for (const std::string& value : values) {
    expected.push_back(absl::StrCat(setting, "=", value));
  }
  std::sort(values.begin(), values.end());
  do {
    std::vector<Result> sweep;
    sweep.reserve(values.size());
    for (const std::string& value : values) {
      sweep.push_back(
          Stored({.server = server, .settings = {{setting, value}}}));
    }
    EXPECT_EQ(OrderOf(sweep, {setting}), expected);
  } while (std::next_permutation(values.begin(), values.end()));
}

TEST(CaseOrder, TheServersOwnDefaultIsFirst) {
  ExpectOrder("pg2011", "wal_insert", {"single", "parallel"});
  ExpectOrder("pg18", "wal_insert", {"parallel", "single"});
  ExpectOrder("pg18", "group_clear", {"on", "off"});
  ExpectOrder("pg2011", "wal_writer_delay", {"200ms", "20ms", "1s"});
}

TEST(CaseOrder, SizesDurationsAndCountsGoByValue) {
  ExpectOrder("pg2011", "wal_writer_delay", {"30ms", "100ms", "1s"});
  ExpectOrder("pg2011", "shared_buffers", {"512MB", "2GB", "16GB"});
  ExpectOrder("pg2011", "buffer_partitions", {"4", "32", "128"});
  ExpectOrder("pg2011", "wake_ns", {"9000", "50000"});
  EXPECT_THAT(OrderOf({Stored({.scale = 100}), Stored({.scale = 20})}),
              ElementsAre("scale 20", "scale 100"));
  EXPECT_THAT(OrderOf({Stored({.seconds = 10}), Stored({.seconds = 2})}),
              ElementsAre("2 s", "10 s"));
  EXPECT_THAT(OrderOf({Stored({.cores = 16}), Stored({.cores = 8})}),
              ElementsAre("xeon-64 (8 cores)", "xeon-64 (16 cores)"));
}

TEST(CaseOrder, OptionsBeginWithTheirDefaultAndServersWithTheOldest) {
  EXPECT_THAT(OrderOf({Stored({.protocol = "prepared"}), Stored({})}),
              ElementsAre("simple protocol", "prepared protocol"));
  EXPECT_THAT(OrderOf({Stored({.scripts = {"select-only"}}), Stored({})}),
              ElementsAre("tpcb-like", "select-only"));
  EXPECT_THAT(OrderOf({Stored({.locks = {{"ProcArray", "AtomicLWLock"}}}),
                       Stored({.locks = {{"ProcArray", "SpinLWLock"}}})}),
              ElementsAre("ProcArray=SpinLWLock", "ProcArray=AtomicLWLock"));
  EXPECT_THAT(OrderOf({Stored({.server = "pg18"}), Stored({.server = "pg9.6"}),
                       Stored({}), Stored({.server = "pg7.2"})}),
              ElementsAre("pg7.2", "pg2011", "pg9.6", "pg18"));
}

TEST(CaseOrder, OtherNamesAndLogsKeepTheOrderOfTheFile) {
  EXPECT_THAT(OrderOf({Stored({.settings = {{"procarray_layout", "pgxact"}}}),
                       Stored({.settings = {{"procarray_layout", "dense"}}})},
                      {"procarray_layout"}),
              ElementsAre("procarray_layout=pgxact", "procarray_layout=dense"));
  EXPECT_THAT(
      OrderOf({PgbenchAlone("master", 8, 1), PgbenchAlone("fix", 8, 2)}),
      ElementsAre("master", "fix"));
}

TEST(Cases, AResultFromBeforeASettingExistedHasItsDefault) {
  Result old = Stored({.random_seed = 2});
  old.config.settings.erase("group_clear");
  const std::vector<Result> results = {
      Stored({.settings = {{"group_clear", "on"}}}), old, Stored({})};
  EXPECT_THAT(OrderOf(results, {"group_clear"}),
              ElementsAre("group_clear=off", "group_clear=on"));
}

TEST(Cases, PgbenchsSummariesFormASeriesForEachWorkload) {
  std::vector<Result> file = {PgbenchAlone("f", 8, 1), PgbenchAlone("f", 1, 2),
                              PgbenchAlone("f", 8, 3), PgbenchAlone("f", 8, 4)};
  for (Result& one : file) one.config.scripts = {"tpcb-like"};
  file[3].config.scripts = {"select-only"};
  EXPECT_THAT(OrderOf(file),
              ElementsAre("tpcb-like, 1 client", "tpcb-like, 8 clients",
                          "select-only, 8 clients"));
}

TEST(Cases, AReportDoesNotAverageServersLogsThatShareAName) {
  EXPECT_THAT(OrderOf({Sums("log", {{"XidGen", "XidGenLock", 1}}),
                       Sums("log", {{"XidGen", "XidGenLock", 2}})}),
              ElementsAre("log", "log #2"));
}

}  // namespace
}  // namespace lwsim::test
