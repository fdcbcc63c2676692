#include "report/sweep_summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "report/text_table.h"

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

// Each series is named beside its first row or, if that is too wide, above it.
std::string Table(const Cases& cases) {
  constexpr size_t kWidth = 79;
  const std::vector<std::string> lines =
      absl::StrSplit(FormatTable(RowsOf(cases), 0), '\n');
  size_t widest = 0;
  for (const Case& one : cases.all) {
    widest = std::max(widest, one.series.size());
  }
  const bool is_named = cases.all.front().series != cases.all.back().series;
  const bool is_beside = is_named && widest + 2 + lines[0].size() <= kWidth;
  const int indent = is_beside ? static_cast<int>(widest) + 2 : 0;
  std::string text = absl::StrFormat("%*s%s\n", indent, "", lines[0]);
  for (size_t i = 0; i < cases.all.size(); ++i) {
    const std::string& series = cases.all[i].series;
    const bool is_first =
        is_named && (i == 0 || series != cases.all[i - 1].series);
    if (is_first && !is_beside) text += Wrapped("", series + ":");
    absl::StrAppendFormat(&text, "%-*s%s\n", indent,
                          is_first && is_beside ? series : "", lines[i + 1]);
  }
  return text;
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
  return absl::StrCat(Wrapped(lead, cases.common), "\n", Table(cases),
                      SweepNotes(cases));
}

}  // namespace lwsim::internal
