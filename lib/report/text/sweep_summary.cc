#include "report/text/sweep_summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

// The lock with the most wait time, and its microseconds for a transaction.
void AddMostWaitedFor(const Case& one, std::vector<std::string>& row) {
  std::map<std::string, double> waits = {{"-", 0}};
  uint64_t transactions = 0;
  for (const Result* run : one.runs) {
    transactions += run->transactions.value_or(0);
    for (const LockCounts& lock : run->locks) {
      waits[lock.label] += static_cast<double>(lock.wait_ns) / 1000;
    }
  }
  const auto most = std::max_element(
      waits.begin(), waits.end(),
      [](const auto& a, const auto& b) { return a.second < b.second; });
  row.push_back(most->first);
  row.push_back(absl::StrFormat(
      "%.1f", most->second / std::max(1.0, static_cast<double>(transactions))));
}

TextRows RowsOf(const Cases& cases) {
  const bool has_range =
      std::any_of(cases.all.begin(), cases.all.end(),
                  [](const Case& one) { return one.runs.size() > 1; });
  TextRows rows = {{"clients", "tps"}};
  if (has_range) rows = {{"clients", "runs", "mean tps", "least", "greatest"}};
  rows.back().insert(rows.back().end(), {"most waited for", "us/txn"});
  for (const Case& one : cases.all) {
    const Spread tps = one.SpreadOf(&Result::tps).value_or(Spread());
    std::vector<std::string>& row = rows.emplace_back();
    row.push_back(absl::StrCat(one.clients));
    if (has_range) row.push_back(absl::StrCat(one.runs.size()));
    row.push_back(absl::StrFormat("%.1f", tps.mean));
    if (has_range) {
      row.push_back(absl::StrFormat("%.1f", tps.least));
      row.push_back(absl::StrFormat("%.1f", tps.greatest));
    }
    AddMostWaitedFor(one, row);
  }
  return rows;
}

std::string SweepTable(const Cases& cases) {
  std::vector<std::string> series;
  series.reserve(cases.all.size());
  for (const Case& one : cases.all) series.push_back(one.series);
  return FormatBySeries(RowsOf(cases), series);
}

std::string SweepNotes(const Cases& cases) {
  constexpr size_t kMostNotes = 6;
  std::set<std::string> seen;
  std::string text;
  for (const Case& one : cases.all) {
    for (const std::string& note : NotesOf(one)) {
      if (!seen.insert(note).second) continue;
      if (seen.size() <= kMostNotes) text += Wrapped("Note: ", note);
    }
  }
  if (seen.size() > kMostNotes) {
    absl::StrAppend(&text, "Note: The JSON has ", seen.size() - kMostNotes,
                    " more.\n");
  }
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string FormatSweep(const Cases& cases) {
  if (cases.all.empty()) return "";
  const auto simulated = std::count_if(cases.all.begin(), cases.all.end(),
                                       std::mem_fn(&Case::IsSimulated));
  const char* lead = simulated == 0                       ? "Measured: "
                     : simulated == std::ssize(cases.all) ? "Simulated: "
                                                          : "";
  return absl::StrCat(Wrapped(lead, cases.common), "\n", SweepTable(cases),
                      SweepNotes(cases));
}

}  // namespace lwsim::internal
