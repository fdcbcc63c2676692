#include "studies/explain/observed.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/compare/compare_change.h"
#include "report/figures.h"
#include "report/limits.h"
#include "report/text/text_of_log.h"
#include "report/text/text_table.h"
#include "stats/wait_events.h"

namespace lwsim::internal {
namespace {

constexpr const char* kNotWaiting = "not waiting";

// Two distributions over the same things.
class SideBySide {
 public:
  enum Side : size_t { kObserved, kSimulated };

  // Releases differ in the case of their letters.
  void Add(Side side, const std::string& name, double amount) {
    Row& row = rows_[absl::AsciiStrToLower(name)];
    if (row.name.empty() || side == kSimulated) row.name = name;
    row.amounts[side] += amount;
    totals_[side] += amount;
  }

  // `more` gives a row's further cells, or for "" their headings.
  template <class More>
  std::string Format(const char* title, More more) const {
    constexpr size_t kMostRows = 5;
    constexpr double kAlike = 0.75;
    std::vector<Row> ranked;
    double overlap = 0;
    for (auto [key, row] : rows_) {
      for (const Side side : {kObserved, kSimulated})
        row.amounts[side] /= std::max(totals_[side], 1e-9);
      overlap += std::min(row.amounts[kObserved], row.amounts[kSimulated]);
      if (row.Greater() >= 0.005) ranked.push_back(row);
    }
    std::stable_sort(ranked.begin(), ranked.end(), [](auto& a, auto& b) {
      return a.Greater() > b.Greater();
    });
    ranked.resize(std::min(ranked.size(), kMostRows));
    TextRows table = {{title, "observed", "simulated"}};
    more("", table.back());
    for (const Row& row : ranked) {
      table.push_back(
          {row.name, absl::StrFormat("%.1f%%", 100 * row.amounts[kObserved]),
           absl::StrFormat("%.1f%%", 100 * row.amounts[kSimulated])});
      more(row.name, table.back());
    }
    return FormatForMail(std::move(table)) +
           Wrapped("", absl::StrFormat(
                           "The two have %.0f%% in common%s", 100 * overlap,
                           overlap >= kAlike
                               ? "."
                               : ": the model does NOT match this server."));
  }

 private:
  struct Row {
    double Greater() const {
      return std::max(amounts[kObserved], amounts[kSimulated]);
    }

    std::string name;
    std::array<double, 2> amounts{};
  };

  std::map<std::string, Row> rows_;
  std::array<double, 2> totals_{};
};

std::string Blocking(const Result& log, const Result& run) {
  SideBySide shares;
  for (const LockCounts& lock : log.locks)
    shares.Add(SideBySide::kObserved, lock.lock, static_cast<double>(lock.blk));
  for (const LockCounts& lock : run.locks)
    shares.Add(SideBySide::kSimulated, lock.lock,
               static_cast<double>(lock.blk));
  return shares.Format("Share of blk", [&](const std::string& lock,
                                           std::vector<std::string>& cells) {
    if (log.transactions.value_or(0) == 0) return;
    for (const Result* side : {&log, &run}) {
      cells.push_back(!lock.empty()  ? Ratio(side->Lock(lock).blk,
                                             side->transactions.value_or(0), 3)
                      : side == &log ? "blk/txn"
                                     : "simulated");
    }
  });
}

// Idle sessions and processes are left out of both sides, since a table of
// samples may or may not have them.
std::string WaitEvents(const Result& log, const Result& run) {
  SideBySide shares;
  bool has_running = false;
  for (const WaitSamples& wait : log.wait_samples) {
    if (wait.type == "Client" || wait.type == "Activity") continue;
    has_running = has_running || wait.event.empty();
    shares.Add(SideBySide::kObserved,
               wait.event.empty() ? kNotWaiting : NameOfWait(wait),
               static_cast<double>(wait.samples));
  }
  const bool has_types =
      std::any_of(log.wait_samples.begin(), log.wait_samples.end(),
                  [](auto& wait) { return !wait.type.empty(); });
  for (const auto& [state, share] : TimeShares(run)) {
    if (state == NameOf(WaitEvent::kClientRead) ||
        state == NameOf(WaitEvent::kFinished))
      continue;
    // The server shows no event for these.
    const bool is_running =
        state.starts_with("Spin:") || state.find(':') == std::string::npos;
    if (is_running && !has_running) continue;
    shares.Add(SideBySide::kSimulated,
               is_running ? kNotWaiting
                          : state.substr(has_types ? 0 : state.find(':') + 1),
               share);
  }
  return shares.Format("Share of samples",
                       [](auto& /*event*/, auto& /*cells*/) {});
}

}  // namespace

std::string FormatBesideObserved(const Result& log, const Result& run) {
  std::string text = Wrapped("Observed: ", DescribeLog(log));
  if (log.tps.value_or(0) > 0) {
    absl::StrAppend(&text, "tps = ", FormatFigure(log.tps.value_or(0)),
                    "; the simulation's is ",
                    FormatChange(run.tps.value_or(0) / log.tps.value_or(1) - 1),
                    "\n");
  }
  if (!log.locks.empty()) text += Blocking(log, run);
  if (!log.wait_samples.empty()) text += WaitEvents(log, run);
  return text;
}

}  // namespace lwsim::internal
