#include <algorithm>

#include "report/html/chart_layout.h"
#include "report/html/charts.h"
#include "report/text/wait_shares.h"

namespace lwsim::internal {

std::vector<Chart> WaitCharts(const Cases& cases) {
  constexpr size_t kMostDrawn = 12;
  std::vector<const Case*> sampled;
  for (const Case& one : cases.all) {
    if (!one.first().wait_samples.empty()) sampled.push_back(&one);
  }
  if (sampled.empty()) return {};
  const WaitShares shares(sampled);
  std::vector<std::string> drawn = shares.events();
  drawn.resize(std::min(drawn.size(), kMostDrawn));
  const std::vector<std::string> others(
      shares.events().begin() + std::ssize(drawn), shares.events().end());

  Chart chart = {
      "wait-samples", "Samples by wait event",
      "What sessions were seen waiting for. These are not counts of sleeps."};
  chart.value = {.title = "% of all samples", .is_percent = true};
  chart.table = {{"case", "wait event", "samples", "% of all samples"}};
  std::vector<std::vector<Spread>> values;
  for (const Case* one : sampled) {
    const auto spread = [one](const Case::Figure& figure) {
      return one->SpreadOf(figure).value_or(Spread());
    };
    std::vector<Spread>& row = values.emplace_back();
    for (const std::string& event : shares.events()) {
      const Spread percent = spread(shares.Percent({event}));
      if (row.size() < drawn.size()) row.push_back(percent);
      if (percent.greatest == 0) continue;
      chart.table.push_back({one->name, event,
                             Rounded(spread(shares.Samples({event})).mean),
                             Rounded(percent.mean)});
    }
    if (!others.empty()) row.push_back(spread(shares.Percent(others)));
  }
  if (!others.empty()) drawn.emplace_back(kOthers);
  LayOut(cases, sampled, drawn, values, Chart::Kind::kStacks, chart);
  return {chart};
}

}  // namespace lwsim::internal
