// Where the clients' time goes, and the ceilings that what-ifs give.

#include <algorithm>
#include <map>
#include <set>

#include "config/command_line.h"
#include "report/compare/compare_change.h"
#include "report/html/chart_layout.h"
#include "report/html/charts.h"
#include "report/limits.h"

namespace lwsim::internal {
namespace {

Spread PercentIn(const Case& one, const std::set<std::string>& states) {
  return one
      .SpreadOf([&](const Result& run) {
        double sum = 0;
        for (const auto& [state, share] : TimeShares(run))
          sum += states.contains(state) ? 100 * share : 0;
        return std::optional(sum);
      })
      .value_or(Spread());
}

// By their greatest share in any case.
std::vector<std::string> RankedStates(const std::vector<const Case*>& cases) {
  std::map<std::string, double> greatest;
  for (const Case* one : cases) {
    for (const Result* run : one->runs) {
      for (const auto& [state, share] : TimeShares(*run))
        greatest[state] = std::max(greatest[state], share);
    }
  }
  std::vector<std::string> states;
  states.reserve(greatest.size());
  for (const auto& [state, share] : greatest) states.push_back(state);
  std::stable_sort(states.begin(), states.end(),
                   [&](auto& a, auto& b) { return greatest[a] > greatest[b]; });
  return states;
}

// The same for a case and for its what-ifs.
std::string KeyWithoutWhatIfs(const Case& one) {
  RunOptions config = one.first().config;
  config.what_if.clear();
  config.random_seed = 1;
  config.fit = 1;
  return CommandLineFor(config);
}

}  // namespace

std::vector<Chart> TimeCharts(const Cases& cases) {
  constexpr size_t kMostDrawn = 10;
  std::vector<const Case*> timed;
  for (const Case& one : cases.all) {
    if (!one.first().client_time.empty()) timed.push_back(&one);
  }
  if (timed.empty()) return {};
  std::vector<std::string> drawn = RankedStates(timed);
  const auto kept = std::min(std::ssize(drawn), ptrdiff_t{kMostDrawn});
  const std::set<std::string> others(drawn.begin() + kept, drawn.end());
  drawn.erase(drawn.begin() + kept, drawn.end());

  Chart chart = {"client-time", "Clients' time by state",
                 "Waits have the names of PostgreSQL's wait events."};
  chart.value = {.title = "% of the clients' time", .is_percent = true};
  chart.table = {{"case", "state", "% of the clients' time"}};
  std::vector<std::vector<Spread>> values;
  for (const Case* one : timed) {
    std::vector<Spread>& row = values.emplace_back();
    const auto add = [&](const std::string& name,
                         const std::set<std::string>& states) {
      if (row.emplace_back(PercentIn(*one, states)).greatest > 0)
        chart.table.push_back({one->name, name, Rounded(row.back().mean)});
    };
    for (const std::string& state : drawn) add(state, {state});
    if (!others.empty()) add(kOthers, others);
  }
  if (!others.empty()) drawn.emplace_back(kOthers);
  LayOut(cases, timed, drawn, values, Chart::Kind::kStacks, chart);
  return {chart};
}

std::vector<Chart> CeilingCharts(const Cases& cases) {
  std::map<std::string, std::vector<const Case*>> what_ifs;
  for (const Case& one : cases.all) {
    if (!one.first().config.what_if.empty())
      what_ifs[KeyWithoutWhatIfs(one)].push_back(&one);
  }
  if (what_ifs.empty()) return {};
  Chart chart = {
      .topic = "ceilings",
      .title = "Ceilings",
      .caption =
          "The rate under each what-if, below the run that it changes. "
          "No real remedy gains more than making its lock free.",
      .kind = Chart::Kind::kRows,
      .value = {"tps"},
      .is_wide = true,
      .table = {{"case", "likely limit", "tps", "change"}},
      .text_columns = 2};
  const auto add = [&](const Case& one, const Case& baseline) {
    const Spread tps = one.SpreadOf(&Result::tps).value_or(Spread());
    const std::optional<Change> change =
        ChangeOf(baseline, one, RunPairs(baseline, one), &Result::tps);
    AddCaseRow(one, tps, chart);
    chart.table.push_back({one.name, Suspects(one.first()).front().Name(),
                           Rounded(tps.mean),
                           &one == &baseline || !change ? ""
                           : one.IsSettled() && baseline.IsSettled()
                               ? FormatChange(change->of_means)
                               : "unsettled"});
    chart.results.insert(chart.results.end(), one.runs.begin(), one.runs.end());
  };
  for (const Case& baseline : cases.all) {
    if (!baseline.first().config.what_if.empty()) continue;
    const auto found = what_ifs.find(KeyWithoutWhatIfs(baseline));
    if (found == what_ifs.end()) continue;
    add(baseline, baseline);
    for (const Case* one : found->second) add(*one, baseline);
  }
  if (chart.results.empty()) return {};
  return {chart};
}

}  // namespace lwsim::internal
