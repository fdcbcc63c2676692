#include "report/compare/compare.h"

#include <functional>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "report/compare/compare_locks.h"
#include "report/compare/compare_overview.h"
#include "report/compare/compare_table.h"
#include "report/compare/compare_words.h"

namespace lwsim::internal {
namespace {

struct Comparison {
  std::string figures;             // With their heading.
  std::vector<std::string> notes;  // Wrapped paragraphs.
};

void AddSpeed(ComparisonTable& table) {
  const Case& a = table.a();
  const Case& b = table.b();
  if (!a.SpreadOf(&Result::tps) && !b.SpreadOf(&Result::tps)) return;
  table.AddHeading("");
  table.Add({"tps", &Result::tps, kGain});
  for (const auto& [name, member] :
       {std::pair("latency mean, ms", &TimeSummary::mean_ns),
        std::pair("latency p50, ms", &TimeSummary::p50_ns),
        std::pair("latency p99, ms", &TimeSummary::p99_ns)}) {
    const Case::Figure latency = LatencyInMs(member);
    if (a.SpreadOf(latency) && b.SpreadOf(latency)) {
      table.Add({name, latency, kCost});
    }
  }
}

Comparison Compare(const Case& a, const Case& b,
                   const CompareOptions& options) {
  ComparisonTable table(a, b);
  AddSpeed(table);
  AddLockSections(table, options.all_locks);
  AddWaitSection(table, options.all_locks);
  Comparison comparison = {
      absl::StrCat(Wrapped("A: ", DescribeCase(a, options.chosen)),
                   Wrapped("B: ", DescribeCase(b, options.chosen)),
                   FormatForMail(table.rows())),
      ComparisonNotes(a, b)};
  comparison.notes.insert(comparison.notes.begin(),
                          Wrapped("", table.pairs().method));
  return comparison;
}

// Removes the notes that every comparison has, and returns them.
std::vector<std::string> TakeSharedNotes(std::vector<Comparison>& comparisons) {
  std::map<std::string, size_t> uses;
  for (const Comparison& one : comparisons) {
    for (const std::string& note : one.notes) ++uses[note];
  }
  const auto is_shared = [&](const std::string& note) {
    return uses[note] == comparisons.size();
  };
  std::vector<std::string> shared = comparisons.front().notes;
  std::erase_if(shared, std::not_fn(is_shared));
  for (Comparison& one : comparisons) std::erase_if(one.notes, is_shared);
  return shared;
}

}  // namespace

std::string FormatComparisons(const std::vector<CasePair>& pairs,
                              const CompareOptions& options) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(pairs.size());
  for (const auto& [a, b] : pairs) {
    comparisons.push_back(Compare(a, b, options));
  }
  if (std::string overview =
          pairs.size() > 1 ? FormatOverview(pairs, options.chosen) : "";
      !overview.empty()) {
    Comparison first = {std::move(overview), TakeSharedNotes(comparisons)};
    comparisons.insert(comparisons.begin(), std::move(first));
  }
  std::string text;
  for (const auto& [figures, notes] : comparisons) {
    absl::StrAppend(&text, text.empty() ? "" : "\n\n", figures,
                    notes.empty() ? "" : "\n", absl::StrJoin(notes, ""));
  }
  return text;
}

}  // namespace lwsim::internal
