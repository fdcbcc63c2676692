// What a report holds. browser_test.sh checks that it is then drawn.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text_file.h"
#include "cli/command.h"
#include "formats/csv.h"
#include "report/html/html.h"
#include "stats/timeline_rates.h"
#include "stats/totals.h"

namespace lwsim::test {
namespace {

using internal::Chart;
using internal::CsvRows;
using internal::GroupIntoCases;

Result RunOf(int clients, uint64_t seed, double tps) {
  Result result;
  result.source = "simulated";
  result.config = {.clients = clients, .random_seed = seed, .on = "m"};
  result.seconds = 2.25;
  result.transactions = 1000;
  result.tps = tps;
  result.locks = {
      {"ProcArray", "ProcArrayLock", 4000, 0, 100 * seed, 0, 0, 5000},
      {"XactSLRU", "CLogControlLock", 9000, 0, 50}};
  result.timeline = {.transactions = {400, 450, 150},
                     .latency = {1000, 1, 2'000'000, 3, 4, 5, 6},
                     .latency_samples = {{0.5, 2'000'000}},
                     .checkpoints = {{1.25, 1.5, {}}}};
  return result;
}

Result LogOf(uint64_t blk, uint64_t all_blk) {
  Result result;
  result.source = "log";
  result.config = internal::UnknownConfig();
  result.locks = {{"ProcArray", "ProcArrayLock", 0, 0, blk}};
  result.grand_total = {.blk = all_blk};
  return result;
}

// Each as x, mean, least and greatest.
std::string PointsOf(const Chart::Series& series) {
  std::string text = series.name + ":";
  for (const auto& [x, value] : series.points) {
    absl::StrAppend(&text, " (", x, " ", value.mean, " ", value.least, " ",
                    value.greatest, ")");
  }
  return text;
}

TEST(Charts, ThroughputHasItsRangeAndThePublishedPoints) {
  const std::vector<Result> results = {RunOf(8, 1, 90), RunOf(1, 1, 20),
                                       RunOf(8, 2, 110), LogOf(1, 1)};
  const std::vector<Chart> charts = internal::ThroughputCharts(
      GroupIntoCases(results, {}), [](const Result& result) {
        return std::vector<internal::PublishedTps>(result.config.clients / 8,
                                                   {"Study", 95});
      });
  ASSERT_EQ(charts.size(), 1);
  ASSERT_EQ(charts[0].series.size(), 2);
  EXPECT_EQ(PointsOf(charts[0].series[0]),
            "pg2011 on m, simulated: (1 20 20 20) (8 100 90 110)");
  EXPECT_EQ(PointsOf(charts[0].series[1]), "Study, measured: (8 95 95 95)");
  EXPECT_THAT(charts[0].table.back(),
              ::testing::IsSupersetOf({"published: Study", "95.0"}));
}

TEST(Charts, TheChangeIsAgainstTheFirstSeriesAtEqualClients) {
  std::vector<Result> results = {
      RunOf(1, 1, 100), RunOf(8, 1, 400), RunOf(8, 2, 600), RunOf(1, 1, 75),
      RunOf(8, 1, 600), RunOf(8, 2, 600), RunOf(32, 1, 1)};
  for (size_t i = 3; i < results.size(); ++i) results[i].config.server = "pg18";
  Chart chart = ChangeCharts(GroupIntoCases(results, {})).at(0);
  EXPECT_EQ(PointsOf(chart.series.at(0)), "pg2011: (1 0 0 0) (8 0 0 0)");
  EXPECT_EQ(PointsOf(chart.series.at(1)), "pg18: (1 -25 -25 -25) (8 20 0 50)");
  EXPECT_THAT(chart.table.back(),
              ElementsAre("pg18, 8 clients", "pg2011, 8 clients", "2", "+20.0%",
                          "0% to +50.0%"));

  results.resize(4);
  chart = ChangeCharts(GroupIntoCases(results, {})).at(0);
  EXPECT_THAT(chart.categories, ElementsAre("pg18, 1 client"));
  results.resize(3);
  EXPECT_TRUE(ChangeCharts(GroupIntoCases(results, {})).empty());
}

TEST(Charts, LocksArePerTransactionOrElseSharesOfTheGrandTotal) {
  std::vector<Result> results = {RunOf(8, 1, 0), RunOf(8, 2, 0)};
  std::vector<Chart> charts = BreakdownCharts(GroupIntoCases(results, {}));
  EXPECT_EQ(charts[0].value.title, "blocks (blk) per transaction");
  EXPECT_THAT(charts[0].categories,
              ElementsAre("ProcArrayLock", "CLogControlLock"));
  EXPECT_EQ(PointsOf(charts[0].series[0]),
            "pg2011 on m: (0 0.15 0.1 0.2) (1 0.05 0.05 0.05)");
  EXPECT_EQ(PointsOf(charts[1].series[0]),
            "pg2011 on m: (0 0.005 0.005 0.005)");

  results.push_back(LogOf(30, 40));
  charts = BreakdownCharts(GroupIntoCases(results, {}));
  EXPECT_EQ(charts[0].value.title, "% of all blocks (blk)");
  EXPECT_EQ(PointsOf(charts[0].series[1]),
            "log, measured: (0 75 75 75) (1 0 0 0) (2 25 25 25)");
  EXPECT_EQ(OriginOf(charts[0]), "Simulated and measured");
  EXPECT_EQ(OriginOf(charts[1]), "Simulated");  // A log has no wait times.
}

TEST(Charts, ProgressLinesAreDrawnAsPgbenchPrintedThem) {
  std::vector<Result> results = {LogOf(0, 0)};
  results[0].seconds = 2;
  results[0].timeline.emplace().transactions = {0, 2};
  results[0].timeline->tps = {0.4, 1.6};
  const Chart chart = TimelineCharts(GroupIntoCases(results, {}).all[0])[0];
  EXPECT_EQ(PointsOf(chart.series[0]),
            "log: (0 0.4 0.4 0.4) (1 1.6 1.6 1.6) (2 1.6 1.6 1.6)");
}

TEST(Charts, ManyCasesGetARowEachAndLoseNoPart) {
  std::vector<Result> results;
  for (int clients = 1; clients <= 5; ++clients) {
    Result& result = results.emplace_back(RunOf(clients, 1, 0));
    for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h", "i"}) {
      result.locks.push_back({name, name, 0, 0, 10});
    }
  }
  const Chart chart = BreakdownCharts(GroupIntoCases(results, {}))[0];
  EXPECT_EQ(chart.categories.back(), "5 clients");
  EXPECT_EQ(chart.series.back().name, "all others");
  double sum = 0;
  for (const Chart::Series& part : chart.series)
    sum += part.points[4].value.mean;
  EXPECT_NEAR(sum, 0.24, 1e-12);
}

TEST(Charts, AShortLastStepIsNoCollapseAndAnUnfinishedCheckpointLasts) {
  const std::vector<Result> results = {RunOf(1, 1, 0)};
  const Chart chart = TimelineCharts(GroupIntoCases(results, {}).all[0])[0];
  EXPECT_EQ(PointsOf(chart.series[0]),
            "pg2011 on m: (0 400 400 400) (1 480 480 480) "
            "(2.25 480 480 480)");
  EXPECT_EQ(chart.spans[0].from, 1.25);
  EXPECT_EQ(chart.spans[0].to, 2.25);
  EXPECT_EQ(chart.table[2].back(), "begins at 1.250, syncs at 1.500");
}

TEST(Html, NamesStayText) {
  const std::string name = "</script><!--<b \"&";
  Result result = RunOf(1, 1, 1);
  result.config.on = result.locks[0].label = name;
  result.notes = {name};
  const absl::StatusOr<std::string> html = internal::ToHtml(
      {.title = name, .results = {result}, .commands = {name}});
  ASSERT_OK(html);
  EXPECT_EQ(html->find("<!--"), std::string::npos);
  EXPECT_NE(html->find("<td>&lt;/script&gt;&lt;!--&lt;b &quot;&amp;</td>"),
            std::string::npos);
}

TEST(Csv, HasARowForEachLockAndNoFormulas) {
  Result log = LogOf(7, 7);
  log.title = " =1+1, \"x\"";
  Result run = RunOf(8, 1, 90);
  run.config.settings = {{"hot", "on"}};
  const std::vector<Result> results = {log, run};
  const std::vector<std::string> lines = LinesOf(internal::ToCsv(results));
  ASSERT_EQ(lines.size(), 4);
  EXPECT_THAT(lines[0], ::testing::EndsWith(",followers,hot"));
  EXPECT_EQ(lines[1], R"(1,"' =1+1, ""x""",log,,,,,,,,,,,,,false,,,,,,,,,,)"
                      "ProcArray,ProcArrayLock,0,0,7,0,0,,,,,");
  EXPECT_EQ(lines[3],
            "2,,simulated,m,0,1,pg2011,8,100,tpcb-like,simple,,false,1,,false,"
            "2.25,1000,90,1,2000000,3,4,5,6,XactSLRU,CLogControlLock,9000,0,50,"
            "0,0,0,0,0,0,on");
  EXPECT_THAT(
      LinesOf(internal::ToCsv(results, CsvRows::kTimeline)),
      ElementsAre(HasSubstr("step_tps"), HasSubstr(",0,1,400,400,false,"),
                  HasSubstr(",1,2.25,600,480,true,")));
}

TEST(ReportCommand, ReplacesNoResultsAndLeavesAnOldReportWhenItFails) {
  const std::string json = ToJson(RunOf(1, 1, 1));
  const std::string input = WriteFile("input.jsonl", json);
  const std::string other = WriteFile("other.jsonl", json);
  const std::string page = WriteFile("page.html", "old");
  const std::string torn = WriteFile("torn.jsonl", json + json.substr(0, 50));
  const std::string odd = WriteFile(
      "odd.jsonl", absl::StrReplaceAll(json, {{"simulated", "simulated."}}));
  for (const auto& [from, to] :
       {std::pair(input, input), std::pair(input, other), std::pair(torn, page),
        std::pair(odd, page)}) {
    EXPECT_EQ(Lwsim(absl::StrCat("report ", from, " -o ", to)).status, 2)
        << from;
  }
  EXPECT_EQ(*internal::ReadTextFile(input), json);
  EXPECT_EQ(*internal::ReadTextFile(other), json);
  EXPECT_EQ(*internal::ReadTextFile(page), "old");
  EXPECT_EQ(Lwsim("report " + input + " -o " + page).status, 0);
  EXPECT_TRUE(internal::ReadTextFile(page)->starts_with("<!DOCTYPE html>"));
}

}  // namespace
}  // namespace lwsim::test
