// What holds of a report's page as a whole.

#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "report/compared_results.h"
#include "report/html/html.h"

namespace lwsim::test {
namespace {

std::string PageOf(const std::vector<Result>& results) {
  return internal::ToHtml(
             {.results = results,
              .commands = std::vector<std::string>(results.size(), "lwsim")})
      .value();
}

// Of all its charts, in order.
std::vector<nlohmann::json> DatasetsOf(const std::string& page) {
  const std::vector<std::string> pieces =
      absl::StrSplit(page, R"(<script type="application/json">)");
  std::vector<nlohmann::json> datasets;
  for (size_t i = 1; i < pieces.size(); ++i) {
    const auto chart =
        nlohmann::json::parse(pieces[i].substr(0, pieces[i].find('<')));
    const nlohmann::json& more = chart["data"]["datasets"];
    datasets.insert(datasets.end(), more.begin(), more.end());
  }
  return datasets;
}

// The later server finishes first.
std::vector<Result> SweepOfTwoServers(int client_counts) {
  std::vector<Result> sweep;
  for (const char* server : {"pg18", "pg2011"}) {
    for (int clients = 1; clients <= client_counts; ++clients) {
      Result& run = sweep.emplace_back(Simulated(1, 100, 1, clients));
      run.config.server = server;
      run.timeline = {.transactions = {5, 5},
                      .latency = {10, 1, 2, 3, 4, 5, 6},
                      .latency_samples = {{0.5, 2}},
                      .checkpoints = {}};
      run.usage.emplace();
      for (uint64_t i = 1; i < 9; ++i) {
        const std::string name = absl::StrCat("Lock", i);
        run.locks.push_back({name, name, i, i, i, 0, 0, i});
        run.usage->transfers.push_back({absl::StrCat("Line", i), i, i});
      }
    }
  }
  return sweep;
}

TEST(Page, EachColourHasOneNameAndEachNameOneColour) {
  for (const int client_counts : {1, 2, 3}) {
    std::map<std::string, std::string> names;
    std::map<std::string, std::string> colours;
    for (const nlohmann::json& set :
         DatasetsOf(PageOf(SweepOfTwoServers(client_counts)))) {
      const std::string name = set["label"];
      const std::string colour = set["borderColor"];
      EXPECT_EQ(names.emplace(colour, name).first->second, name);
      EXPECT_EQ(colours.emplace(name, colour).first->second, colour) << name;
    }
    EXPECT_GE(names.size(), 2 * client_counts);
  }
}

TEST(Page, HasTheBaselineFirstAndCountsACopyOnce) {
  std::vector<Result> sweep = SweepOfTwoServers(2);
  const std::vector<nlohmann::json> once = DatasetsOf(PageOf(sweep));
  EXPECT_EQ(once.front()["label"], "pg2011");
  sweep.push_back(sweep.front());
  EXPECT_THAT(PageOf(sweep), AllOf(HasSubstr("<p>4 simulated runs."),
                                   HasSubstr("Against pg2011. With one run")));
}

TEST(Page, DrawsPgbenchsSummariesAsLinesAndNoChartOfLocks) {
  const std::string page =
      PageOf({PgbenchAlone("before", 1, 100), PgbenchAlone("before", 8, 400),
              PgbenchAlone("before", 8, 600), PgbenchAlone("after", 1, 100),
              PgbenchAlone("after", 8, 750)});
  const std::vector<nlohmann::json> datasets = DatasetsOf(page);
  ASSERT_EQ(datasets.size(), 4);  // Each file's tps, and then its change.
  EXPECT_EQ(datasets[0]["data"].dump(),
            R"([{"x":1.0,"y":100.0},{"x":8.0,"y":500.0}])");
  EXPECT_EQ(datasets[3]["data"][1]["y"], 50);
}

}  // namespace
}  // namespace lwsim::test
