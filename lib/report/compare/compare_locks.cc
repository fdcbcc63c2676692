#include "report/compare/compare_locks.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "report/compare/compare_words.h"
#include "report/text/wait_shares.h"
#include "stats/lock_names.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

using Counter = std::function<uint64_t(const LockCounts&)>;

// Whether the server prints one line for the lock, and not one for each of its
// partitions, buffers or banks. A log that does not say may be of any release.
bool IsOneLine(const LockCounts& lock, const Release& release,
               const std::vector<std::string_view>& single_locks) {
  constexpr int kSlruBanks = 1700;
  if (release.number >= kSlruBanks && lock.label.ends_with("SLRU")) {
    return false;
  }
  return std::find(single_locks.begin(), single_locks.end(), lock.lock) !=
         single_locks.end();
}

class LockSections {
 public:
  LockSections(ComparisonTable& table, bool all_locks)
      : table_(table),
        all_locks_(all_locks),
        basis_(BasisOf(table.a(), table.b())) {
    for (const Case* side : {&table.a(), &table.b()}) {
      for (const Result* run : side->runs) {
        if (!run->locks.empty()) Index(*run);
      }
    }
  }

  void AddAll() {
    const bool is_per_transaction = basis_ == Basis::kPerTransaction;
    const Verdicts cost = is_per_transaction ? kCost : kNeutral;
    AddCounter("blk", &LockCounts::blk, cost);
    if (!has_log_ && is_per_transaction) {
      AddCounter("wait us", &LockCounts::wait_ns, cost, 1e-3);
    }
    AddCounter("shacq", &LockCounts::shacq, kNeutral);
    AddCounter("exacq", &LockCounts::exacq, kNeutral);
    if (has_log_) return;
    AddTrueTotals("true shacq", TrueShacq, &LockCounts::shacq);
    AddTrueTotals("true exacq", TrueExacq, &LockCounts::exacq);
  }

 private:
  struct Lock {
    std::string name;
    std::string label;  // The name, if the two versions' labels differ.
    // Some side's sums may list only a few of its partitions or buffers.
    bool may_be_partial = false;
  };
  struct RunCounts {
    LockCounts total;
    bool lists_all = true;
    absl::flat_hash_map<size_t, const LockCounts*> locks = {};  // As `locks_`.
  };
  static constexpr size_t kTotal = SIZE_MAX;

  void Index(const Result& run) {
    const LockCounts listed = SumOf(run.locks);
    RunCounts& counts = runs_[&run];
    counts.total = run.grand_total.value_or(listed);
    // Sums that add up to their grand total have left nothing out.
    counts.lists_all =
        !IsExcerpt(run) || (run.grand_total && counts.total.blk == listed.blk &&
                            counts.total.shacq == listed.shacq &&
                            counts.total.exacq == listed.exacq);
    has_log_ |= IsLog(run);
    lacks_total_ |= !counts.lists_all && !run.grand_total;
    const Release release =
        FindRelease(run.config.server).value_or(Releases().back());
    const std::vector<std::string_view> single_locks = SingleLocks(release);
    for (const LockCounts& one : run.locks) {
      const size_t number =
          numbers_.try_emplace(absl::AsciiStrToLower(one.lock), locks_.size())
              .first->second;
      if (number == locks_.size()) locks_.push_back({one.lock, one.label});
      Lock& lock = locks_[number];
      if (lock.label != one.label) lock.label = lock.name;
      lock.may_be_partial |=
          !counts.lists_all && !IsOneLine(one, release, single_locks);
      counts.locks.emplace(number, &one);
    }
  }

  // Of one of `locks_`, or of kTotal.
  Case::Figure FigureOf(size_t lock, const Counter& counter,
                        double scale = 1) const {
    return [=, this](const Result& run) -> std::optional<double> {
      const auto indexed = runs_.find(&run);
      if (indexed == runs_.end()) return {};
      const RunCounts& counts = indexed->second;
      const auto total = static_cast<double>(counter(counts.total));
      double count = 0;
      if (lock == kTotal) {
        if (!counts.lists_all && !run.grand_total) return {};
        count = total;
      } else if (counts.locks.contains(lock)) {
        count = static_cast<double>(counter(*counts.locks.at(lock)));
      } else if (!counts.lists_all) {
        return {};
      }
      if (basis_ == Basis::kCounts) return count;
      if (basis_ == Basis::kShares) return total == 0 ? 0 : 100 * count / total;
      return scale * count / static_cast<double>(run.transactions.value_or(1));
    };
  }

  std::string TitleOf(const char* counter) const {
    return absl::StrCat(counter, basis_ == Basis::kPerTransaction ? "/txn"
                                 : basis_ == Basis::kShares       ? ", % of all"
                                                                  : "");
  }

  void AddCounter(const char* title, const Counter& counter,
                  const Verdicts& verdicts, double scale = 1) {
    const bool is_count = basis_ == Basis::kCounts;
    const bool is_share_of_part = basis_ == Basis::kShares && lacks_total_;
    std::vector<ComparisonTable::Row> rows;
    rows.reserve(locks_.size());
    for (size_t i = 0; i < locks_.size(); ++i) {
      rows.push_back({locks_[i].label, FigureOf(i, counter, scale), verdicts,
                      is_count, locks_[i].may_be_partial || is_share_of_part});
    }
    const Case::Figure total = FigureOf(kTotal, counter, scale);
    table_.AddHeading(TitleOf(title));
    table_.AddParts(rows, total, all_locks_);
    if (basis_ == Basis::kShares) return;
    table_.Add({"total", total, verdicts, is_count});
  }

  // Only the locks on which LWLOCK_STATS misses something.
  void AddTrueTotals(const char* title, const Counter& all,
                     const Counter& counted) {
    bool has_heading = false;
    for (size_t i = 0; i < locks_.size(); ++i) {
      const Case::Figure figure = FigureOf(i, all);
      const Case::Figure part = FigureOf(i, counted);
      if (MeanOf(table_.a(), figure) == MeanOf(table_.a(), part) &&
          MeanOf(table_.b(), figure) == MeanOf(table_.b(), part)) {
        continue;
      }
      if (!std::exchange(has_heading, true)) table_.AddHeading(TitleOf(title));
      table_.Add({locks_[i].label, figure});
    }
  }

  ComparisonTable& table_;
  const bool all_locks_;
  const Basis basis_;
  bool has_log_ = false;
  bool lacks_total_ = false;
  std::vector<Lock> locks_;
  absl::flat_hash_map<std::string, size_t> numbers_;  // By name in lower case.
  absl::flat_hash_map<const Result*, RunCounts> runs_;
};

}  // namespace

void AddLockSections(ComparisonTable& table, bool all_locks) {
  if (!HasLocks(table.a()) || !HasLocks(table.b())) return;
  LockSections(table, all_locks).AddAll();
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
