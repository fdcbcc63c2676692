// Tom Lane, "Effects of pgbench 'scale factor'", pgsql-hackers, for 7.2: the
// same number of transactions at scales 50 and 500, on 4 processors. Its graph
// is lost, so only directions can be compared.

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "report/text/text_table.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

constexpr int kLaneTransactions = 10'000;  // Assumed.
constexpr std::array kScales = {50, 500};
constexpr std::array kLaneClients = {1, 2, 5, 10, 25, 50};

struct Policy {
  const char* name;
  const char* design;
};
constexpr std::array<Policy, 3> kPolicies = {
    {{"sleep", "FixedSpinLWLock"},
     {"yield", "YieldLWLock"},
     {"1,000 spins", "LongSpinLWLock"}}};

// By client count, for each policy.
using Curves =
    std::array<std::array<double, kLaneClients.size()>, kPolicies.size()>;

RunOptions LaneRun(int scale, const Policy& policy, int clients) {
  return {.clients = clients,
          .scale = scale,
          .transactions = kLaneTransactions / clients,
          .on = "smp-4",
          .server = "pg7.2",
          .settings = {{"shared_buffers", "3800"}},
          .locks = {{"all", policy.design}}};
}

double Best(const Curves& curves, size_t point) {
  return std::max({curves[0][point], curves[1][point], curves[2][point]});
}

// In tps, as the mail puts it: the mean gap between the best and the worst.
double Spread(const Curves& curves) {
  double sum = 0;
  for (size_t point = 0; point < kLaneClients.size(); ++point) {
    sum += Best(curves, point) -
           std::min({curves[0][point], curves[1][point], curves[2][point]});
  }
  return sum / kLaneClients.size();
}

std::vector<Comparison> Directions(const Curves& small, const Curves& large) {
  constexpr size_t kLast = kLaneClients.size() - 1;
  double peak = 0;
  for (size_t point = 0; point < kLast; ++point)
    peak = std::max(peak, Best(small, point));
  const auto ratio = [&](size_t point) -> Comparison {
    Comparison one = {
        .measure = absl::StrCat("scale 500 / 50, -c ", kLaneClients[point]),
        .ours = Best(large, point) / Best(small, point)};
    (kLaneClients[point] < 5 ? one.ceiling : one.floor) = 1;
    return one;
  };
  std::vector<Comparison> comparisons = {{.measure = "scale 50, -c 50 / peak",
                                          .ours = Best(small, kLast) / peak,
                                          .ceiling = 1}};
  for (size_t point = 0; point < kLaneClients.size(); ++point)
    comparisons.push_back(ratio(point));
  comparisons.push_back({.measure = "policies' gap, 500 / 50",
                         .ours = Spread(large) / Spread(small),
                         .ceiling = 1});
  return comparisons;
}

absl::StatusOr<CaseOutcome> RerunLane(const ValidationOptions& options) {
  if (options.quick) return CaseOutcome();
  std::vector<RunOptions> runs;
  for (const int scale : kScales) {
    for (const Policy& policy : kPolicies) {
      for (const int clients : kLaneClients)
        runs.push_back(LaneRun(scale, policy, clients));
    }
  }
  for (RunOptions& run : runs) options.ApplyTo(run);
  LWSIM_ASSIGN_OR_RETURN(const std::vector<Result> results,
                         RunAll(runs, options.hooks));

  TextRows rows = {{"  tps, by clients"}};
  for (const int clients : kLaneClients)
    rows.front().push_back(absl::StrCat(clients));
  std::array<Curves, kScales.size()> curves{};
  auto result = results.begin();
  for (size_t scale = 0; scale < kScales.size(); ++scale) {
    for (size_t policy = 0; policy < kPolicies.size(); ++policy) {
      rows.push_back({absl::StrCat("  scale ", kScales[scale], ", ",
                                   kPolicies[policy].name)});
      for (double& tps : curves[scale][policy]) {
        tps = (result++)->tps.value_or(0);
        rows.back().push_back(absl::StrFormat("%.0f", tps));
      }
    }
  }
  return CaseOutcome{CommandLineFor(runs.front()) + ", and so on",
                     Directions(curves[0], curves[1]), FormatTable(rows)};
}

}  // namespace

std::vector<ValidationCase> LaneCases() {
  return {{"lane", "lane", RerunLane, /*is_simulated=*/true}};
}

}  // namespace lwsim::internal
