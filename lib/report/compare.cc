#include "report/compare.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/strings/str_cat.h"
#include "platform/text.h"
#include "report/compare_change.h"
#include "report/compare_words.h"
#include "report/text_table.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

using Counter = std::function<uint64_t(const LockCounts&)>;

// What a rise and a fall are called.
struct Verdicts {
  const char* up;
  const char* down;
};
constexpr Verdicts kGain{"better", "worse"};
constexpr Verdicts kCost{"worse", "better"};
constexpr Verdicts kNeutral{"more", "less"};

const LockCounts* Find(const Result& result, const std::string& name) {
  const auto found = std::find_if(
      result.locks.begin(), result.locks.end(),
      [&](const LockCounts& lock) { return SameName(lock.lock, name); });
  return found == result.locks.end() ? nullptr : &*found;
}

double MeanOf(const Case& side, const Case::Figure& figure) {
  return side.SpreadOf(figure).value_or(Spread()).mean;
}

class Comparison {
 public:
  Comparison(const Case& a, const Case& b, const CompareOptions& options)
      : a_(a), b_(b), options_(options), pairs_(a, b), basis_(BasisOf(a, b)) {
    for (const Case* side : {&a, &b}) {
      for (const Result* run : side->runs) {
        has_log_ |= IsLog(*run);
        for (const LockCounts& lock : run->locks) Meet(lock);
      }
    }
  }

  std::string Text() {
    AddSpeed();
    const bool is_per_transaction = basis_ == Basis::kPerTransaction;
    const Verdicts cost = is_per_transaction ? kCost : kNeutral;
    AddLocks("blk", &LockCounts::blk, cost);
    if (!has_log_ && is_per_transaction) {
      AddLocks("wait us", &LockCounts::wait_ns, cost, 1e-3);
    }
    AddLocks("shacq", &LockCounts::shacq, kNeutral);
    AddLocks("exacq", &LockCounts::exacq, kNeutral);
    if (!has_log_) {
      AddTrueTotals("true shacq", TrueShacq, &LockCounts::shacq);
      AddTrueTotals("true exacq", TrueExacq, &LockCounts::exacq);
    }
    return absl::StrCat(Wrapped("A: ", DescribeCase(a_, options_.chosen)),
                        Wrapped("B: ", DescribeCase(b_, options_.chosen)),
                        FormatForMail(rows_), "\n", Wrapped("", pairs_.method),
                        ComparisonNotes(a_, b_, basis_));
  }

 private:
  struct Lock {
    std::string name;
    std::string label;  // The name, if the two versions' labels differ.
  };

  void Meet(const LockCounts& counts) {
    for (Lock& lock : locks_) {
      if (!SameName(lock.name, counts.lock)) continue;
      if (lock.label != counts.label) lock.label = lock.name;
      return;
    }
    locks_.push_back({counts.lock, counts.label});
  }

  void AddHeading(const std::string& title) {
    rows_.emplace_back();
    rows_.push_back({title, "A", "B", "change"});
    if (pairs_.all.size() > 1) rows_.back().emplace_back("range");
  }

  void AddRow(const std::string& name, const Case::Figure& figure,
              const Verdicts& verdicts, bool is_count = false) {
    std::vector<std::string> row = {name};
    for (const Case* side : {&a_, &b_}) {
      const std::optional<Spread> spread = side->SpreadOf(figure);
      const bool is_whole = spread && is_count && spread->mean < 1000 &&
                            spread->mean == std::floor(spread->mean);
      row.push_back(!spread    ? "-"
                    : is_whole ? absl::StrCat(spread->mean)
                               : FormatFigure(spread->mean));
    }
    if (const std::optional<Change> change = ChangeOf(a_, b_, pairs_, figure)) {
      row.push_back(FormatChange(change->of_means));
      if (pairs_.all.size() > 1) {
        const std::string least = FormatChange(change->least);
        const std::string greatest = FormatChange(change->greatest);
        row.push_back(
            least == greatest ? least : absl::StrCat(least, " to ", greatest));
      }
      const char* words[] = {"same", verdicts.up, verdicts.down, "undecided"};
      row.emplace_back(words[static_cast<size_t>(change->direction)]);
    }
    rows_.push_back(std::move(row));
  }

  void AddSpeed() {
    if (!a_.SpreadOf(&Result::tps) && !b_.SpreadOf(&Result::tps)) return;
    AddHeading("");
    AddRow("tps", &Result::tps, kGain);
    for (const auto& [name, member] :
         {std::pair("latency p50, ms", &TimeSummary::p50_ns),
          std::pair("latency p99, ms", &TimeSummary::p99_ns)}) {
      const Case::Figure figure =
          [time = member](const Result& run) -> std::optional<double> {
        if (!run.timeline || run.timeline->latency.count == 0) return {};
        return static_cast<double>(run.timeline->latency.*time) / 1e6;
      };
      if (a_.SpreadOf(figure) && b_.SpreadOf(figure)) {
        AddRow(name, figure, kCost);
      }
    }
  }

  // Of the named locks together, or with no names, of the total.
  Case::Figure FigureOf(const std::vector<std::string>& names,
                        const Counter& counter, double scale) const {
    return [=, basis = basis_](const Result& run) -> std::optional<double> {
      const auto total = static_cast<double>(counter(TotalOf(run)));
      if (names.empty() && IsExcerpt(run) && !run.grand_total) return {};
      double count = names.empty() ? total : 0;
      for (const std::string& name : names) {
        const LockCounts* lock = Find(run, name);
        if (lock == nullptr && IsExcerpt(run)) return {};
        if (lock != nullptr) count += static_cast<double>(counter(*lock));
      }
      if (basis == Basis::kCounts) return count;
      if (basis == Basis::kShares) return total == 0 ? 0 : 100 * count / total;
      return scale * count / static_cast<double>(run.transactions.value_or(1));
    };
  }

  std::string TitleOf(const char* counter) const {
    return absl::StrCat(counter, basis_ == Basis::kPerTransaction ? "/txn"
                                 : basis_ == Basis::kShares       ? ", % of all"
                                                                  : "");
  }

  // The larger of a lock's two figures ranks it, so a new cost is not buried.
  void AddLocks(const char* title, const Counter& counter,
                const Verdicts& verdicts, double scale = 1) {
    constexpr double kNegligible = 0.001;
    const Case::Figure total = FigureOf({}, counter, scale);
    std::vector<std::pair<double, const Lock*>> ranked;
    std::vector<std::string> others;
    for (const Lock& lock : locks_) {
      const Case::Figure figure = FigureOf({lock.name}, counter, scale);
      const double in_a = MeanOf(a_, figure);
      const double in_b = MeanOf(b_, figure);
      if (in_a + in_b == 0) continue;
      if (options_.all_locks || in_a > kNegligible * MeanOf(a_, total) ||
          in_b > kNegligible * MeanOf(b_, total)) {
        ranked.emplace_back(std::max(in_a, in_b), &lock);
      } else {
        others.push_back(lock.name);
      }
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](auto& x, auto& y) { return x.first > y.first; });
    const bool is_count = basis_ == Basis::kCounts;
    AddHeading(TitleOf(title));
    for (const auto& [size, lock] : ranked) {
      AddRow(lock->label, FigureOf({lock->name}, counter, scale), verdicts,
             is_count);
    }
    if (!others.empty()) {
      AddRow(absl::StrCat(others.size(),
                          others.size() == 1 ? " other" : " others"),
             FigureOf(others, counter, scale), verdicts, is_count);
    }
    if (basis_ != Basis::kShares) AddRow("total", total, verdicts, is_count);
  }

  // Only the locks on which LWLOCK_STATS misses something.
  void AddTrueTotals(const char* title, const Counter& all,
                     const Counter& counted) {
    bool has_heading = false;
    for (const Lock& lock : locks_) {
      const Case::Figure figure = FigureOf({lock.name}, all, 1);
      const Case::Figure part = FigureOf({lock.name}, counted, 1);
      if (MeanOf(a_, figure) == MeanOf(a_, part) &&
          MeanOf(b_, figure) == MeanOf(b_, part)) {
        continue;
      }
      if (!std::exchange(has_heading, true)) AddHeading(TitleOf(title));
      AddRow(lock.label, figure, kNeutral);
    }
  }

  const Case& a_;
  const Case& b_;
  const CompareOptions& options_;
  const RunPairs pairs_;
  const Basis basis_;
  bool has_log_ = false;
  std::vector<Lock> locks_;
  TextRows rows_;
};

}  // namespace

std::string FormatComparison(const Case& a, const Case& b,
                             const CompareOptions& options) {
  return Comparison(a, b, options).Text();
}

}  // namespace lwsim::internal
