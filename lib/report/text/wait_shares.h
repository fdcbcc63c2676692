// Wait samples in reports and comparisons. Two tables are seldom sampled as
// often or as long, so they are set side by side as shares.

#ifndef LWSIM_REPORT_TEXT_WAIT_SHARES_H_
#define LWSIM_REPORT_TEXT_WAIT_SHARES_H_

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/cases.h"
#include "report/text/text_of_log.h"

namespace lwsim::internal {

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

}  // namespace lwsim::internal

#endif  // LWSIM_REPORT_TEXT_WAIT_SHARES_H_
