#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "report/html/chart_layout.h"
#include "report/html/charts.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostParts = 8;  // The rest are drawn as one.
const char* const kUnlisted = "not listed in the log";

using Parts = std::map<std::string, double>;

struct Measure {
  const char* topic;
  const char* title;
  const char* part;
  const char* unit;
  const char* caption;
  // Empty if the result cannot say.
  std::function<Parts(const Result&)> parts_of;
};

// A lock goes by the servers' own label, unless they disagree about it.
class LockNames {
 public:
  explicit LockNames(const Cases& cases) {
    for (const Case& one : cases.all) {
      for (const Result* run : one.runs) {
        for (const LockCounts& lock : run->locks) {
          std::string& name =
              names_.emplace(lock.lock, lock.label).first->second;
          if (name != lock.label) name = lock.lock;
        }
      }
    }
  }

  Parts PartsOf(const Result& result, uint64_t LockCounts::*count,
                double scale = 1) const {
    Parts parts;
    for (const LockCounts& lock : result.locks) {
      parts[names_.at(lock.lock)] += scale * static_cast<double>(lock.*count);
    }
    const uint64_t all = TotalOf(result).*count;
    if (const uint64_t listed = SumOf(result.locks).*count; all > listed) {
      parts[kUnlisted] = scale * static_cast<double>(all - listed);
    }
    return parts;
  }

 private:
  std::map<std::string, std::string> names_;
};

double Sum(const Parts& parts) {
  double sum = 0;
  for (const auto& [name, value] : parts) sum += value;
  return sum;
}

// One measure of the cases that have it, in the best unit that they all allow.
class Breakdown {
 public:
  Breakdown(const Cases& cases, const Measure& measure)
      : all_(cases), measure_(measure) {
    for (const Case& one : cases.all) {
      bool has_parts = false;
      for (const Result* run : one.runs) {
        Parts parts = measure.parts_of(*run);
        if (parts.empty()) continue;
        has_parts = true;
        sums_[run] = Sum(parts);
        parts_[run] = std::move(parts);
        if (run->transactions.value_or(0) == 0) is_per_transaction_ = false;
        if (IsExcerpt(*run)) has_excerpt_ = true;
      }
      if (has_parts) cases_.push_back(&one);
    }
  }

  bool empty() const { return cases_.empty(); }

  Chart ToChart() const {
    Chart chart = {measure_.topic, measure_.title, measure_.caption};
    chart.value = {.title = Unit(), .is_percent = IsShare()};
    const std::vector<std::string> ranked = Ranked();
    std::vector<std::string> drawn = ranked;
    if (drawn.size() > kMostParts + 1) {
      drawn.resize(kMostParts);
      drawn.emplace_back(kOthers);
    }
    std::vector<std::vector<Spread>> values;
    for (const Case* one : cases_) {
      values.emplace_back();
      for (size_t i = 0; i < drawn.size(); ++i) {
        const size_t count = i + 1 < drawn.size() ? 1 : ranked.size() - i;
        values.back().push_back(ValueOf(*one, {&ranked[i], count}));
      }
    }
    chart.table = Table(ranked);
    if (ranked.empty()) chart.caption += " There was none.";
    if (IsShare()) {
      chart.caption +=
          " These are shares, because not every result counts its "
          "transactions.";
    }
    if (has_excerpt_) {
      chart.caption +=
          " Sums from a mail may leave out a lock, or some of its buffers or "
          "partitions.";
    }
    LayOut(all_, cases_, drawn, values, Chart::Kind::kStacks, chart);
    return chart;
  }

 private:
  bool IsShare() const { return !is_per_transaction_ && cases_.size() > 1; }

  std::string Unit() const {
    if (IsShare()) return absl::StrCat("% of all ", measure_.unit);
    return absl::StrCat(measure_.unit,
                        is_per_transaction_ ? " per transaction" : " in all");
  }

  double Count(const Result& run, std::span<const std::string> names) const {
    const Parts& parts = parts_.at(&run);
    double count = 0;
    for (const std::string& name : names) {
      if (const auto part = parts.find(name); part != parts.end()) {
        count += part->second;
      }
    }
    return count;
  }

  double Percent(const Result& run, double count) const {
    return count > 0 ? 100 * count / sums_.at(&run) : 0;
  }

  double InUnits(const Result& run, double count) const {
    if (IsShare()) return Percent(run, count);
    if (!is_per_transaction_) return count;
    return count / static_cast<double>(run.transactions.value_or(1));
  }

  // Over those of its runs that have the measure.
  Spread Over(const Case& one, const Case::Figure& figure) const {
    const auto if_measured = [&](const Result& run) {
      return parts_.contains(&run) ? figure(run) : std::nullopt;
    };
    return one.SpreadOf(if_measured).value_or(Spread());
  }

  Spread ValueOf(const Case& one, std::span<const std::string> names) const {
    return Over(one, [&](const Result& run) {
      return InUnits(run, Count(run, names));
    });
  }

  // The parts that are not always zero, largest first.
  std::vector<std::string> Ranked() const {
    Parts sums;
    for (const auto& [run, parts] : parts_) {
      for (const auto& [name, count] : parts) {
        if (count > 0) sums[name] += InUnits(*run, count);
      }
    }
    std::vector<std::string> names;
    for (const auto& [name, sum] : sums) names.push_back(name);
    std::stable_sort(names.begin(), names.end(),
                     [&](const std::string& a, const std::string& b) {
                       return sums[a] > sums[b];
                     });
    return names;
  }

  TextRows Table(const std::vector<std::string>& ranked) const {
    TextRows rows = {{"case", measure_.part, Unit(), "least", "greatest",
                      "share", absl::StrCat(measure_.unit, " in a run")}};
    for (const Case* one : cases_) {
      for (const std::string& name : ranked) {
        const auto count = [&](const Result& run) {
          return Count(run, {&name, 1});
        };
        const auto share = [&](const Result& run) {
          return Percent(run, count(run));
        };
        const Spread value = ValueOf(*one, {&name, 1});
        if (value.greatest == 0) continue;
        rows.push_back({one->name, name, Rounded(value.mean),
                        Rounded(value.least), Rounded(value.greatest),
                        Rounded(Over(*one, share).mean) + "%",
                        Rounded(Over(*one, count).mean)});
      }
    }
    return rows;
  }

  const Cases& all_;
  const Measure& measure_;
  std::vector<const Case*> cases_;
  std::map<const Result*, Parts> parts_;
  std::map<const Result*, double> sums_;
  bool is_per_transaction_ = true;
  bool has_excerpt_ = false;
};

Parts TransfersOf(const Result& result) {
  Parts parts;
  if (!result.usage) return parts;
  for (const LineTransfers& lines : result.usage->transfers) {
    parts[lines.name] += static_cast<double>(lines.transfers);
  }
  return parts;
}

}  // namespace

std::vector<Chart> BreakdownCharts(const Cases& cases) {
  const LockNames locks(cases);
  // clang-format off
  const Measure measures[] = {
      {"blocking", "Blocking by lock", "lock", "blocks (blk)", "How often a backend slept for the lock.",
       [&](const Result& run) { return locks.PartsOf(run, &LockCounts::blk); }},
      {"wait", "Wait time by lock", "lock", "µs of waiting", "Spinning and sleeping. A server's log does not have it.",
       [&](const Result& run) { return IsLog(run) ? Parts() : locks.PartsOf(run, &LockCounts::wait_ns, 1e-3); }},
      {"shared", "Shared acquisitions by lock", "lock", "acquisitions (shacq)", "As LWLOCK_STATS counts them.",
       [&](const Result& run) { return locks.PartsOf(run, &LockCounts::shacq); }},
      {"transfers", "Cache-line transfers by structure", "structure", "transfers", "Lines that moved between simulated cores.",
       TransfersOf}};
  // clang-format on
  std::vector<Chart> charts;
  for (const Measure& measure : measures) {
    const Breakdown breakdown(cases, measure);
    if (!breakdown.empty()) charts.push_back(breakdown.ToChart());
  }
  return charts;
}

}  // namespace lwsim::internal
