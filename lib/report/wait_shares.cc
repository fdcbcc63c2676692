#include "report/wait_shares.h"

#include <algorithm>
#include <map>
#include <string>

#include "report/chart_layout.h"
#include "report/text_of_log.h"

namespace lwsim::internal {
namespace {

// Each event's samples in each of some cases' runs.
class WaitShares {
 public:
  explicit WaitShares(const std::vector<const Case*>& cases) {
    std::map<std::string, double> sums;
    for (const Case* one : cases) {
      for (const Result* run : one->runs) {
        for (const WaitSamples& wait : run->wait_samples) {
          samples_[run][NameOfWait(wait)] += static_cast<double>(wait.samples);
          totals_[run] += static_cast<double>(wait.samples);
        }
        for (const auto& [event, samples] : samples_[run]) {
          sums[event] += samples / std::max(totals_[run], 1.0);
        }
      }
    }
    for (const auto& [event, sum] : sums) events_.push_back(event);
    // Idle processes fill most tables, so the locks come first.
    const auto rank = [&](const std::string& event) {
      return std::pair(event.starts_with("LWLock:"), sums[event]);
    };
    std::stable_sort(events_.begin(), events_.end(),
                     [&](auto& a, auto& b) { return rank(a) > rank(b); });
  }

  const std::vector<std::string>& events() const { return events_; }

  // Of these events together.
  Case::Figure Samples(const std::vector<std::string>& events) const {
    return [this, events](const Result& run) -> std::optional<double> {
      if (run.wait_samples.empty()) return std::nullopt;
      const std::map<std::string, double>& samples = samples_.at(&run);
      double sum = 0;
      for (const std::string& event : events) {
        if (const auto one = samples.find(event); one != samples.end())
          sum += one->second;
      }
      return sum;
    };
  }

  Case::Figure Percent(const std::vector<std::string>& events) const {
    return [this, samples = Samples(events)](const Result& run) {
      std::optional<double> figure = samples(run);
      if (figure) *figure *= 100 / std::max(totals_.at(&run), 1.0);
      return figure;
    };
  }

 private:
  std::map<const Result*, std::map<std::string, double>> samples_;
  std::map<const Result*, double> totals_;
  std::vector<std::string> events_;
};

}  // namespace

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

void AddWaitSection(ComparisonTable& table, bool all_events) {
  const WaitShares shares({&table.a(), &table.b()});
  if (shares.events().empty()) return;
  std::vector<ComparisonTable::Row> rows;
  for (const std::string& event : shares.events()) {
    rows.push_back({event, shares.Percent({event})});
  }
  table.AddHeading("wait samples, % of all");
  table.AddParts(rows, shares.Percent(shares.events()), all_events);
}

}  // namespace lwsim::internal
