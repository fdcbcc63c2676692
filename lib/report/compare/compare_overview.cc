#include "report/compare/compare_overview.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "report/compare/compare_table.h"
#include "report/compare/compare_words.h"

namespace lwsim::internal {
namespace {

using WhichSide = Case CasePair::*;

std::vector<std::string> FactsOf(const Case& one,
                                 const std::set<std::string>& chosen) {
  return absl::StrSplit(
      absl::StrReplaceAll(DescribeCase(one, chosen), {{"; ", ", "}}), ", ");
}

std::string SharedFacts(const std::vector<CasePair>& pairs, WhichSide side,
                        const std::set<std::string>& chosen) {
  std::vector<std::string> shared = FactsOf(pairs.front().*side, chosen);
  bool is_simulated = true;
  for (const CasePair& pair : pairs) {
    const std::vector<std::string> facts = FactsOf(pair.*side, chosen);
    std::erase_if(shared, [&](const std::string& fact) {
      return std::find(facts.begin(), facts.end(), fact) == facts.end();
    });
    is_simulated = is_simulated && (pair.*side).IsSimulated();
  }
  const std::string text = absl::StrJoin(shared, ", ");
  // That word goes with the machine's name, which may vary.
  if (is_simulated && text.find("simulated on") == std::string::npos) {
    return "simulated, " + text;
  }
  return text.empty() ? "as each row says" : text;
}

bool SeriesVary(const std::vector<CasePair>& pairs, WhichSide side) {
  return (pairs.front().*side).series != (pairs.back().*side).series;
}

std::vector<std::string> SeriesOfRows(const std::vector<CasePair>& pairs) {
  const bool a_varies = SeriesVary(pairs, &CasePair::first);
  const bool b_varies = SeriesVary(pairs, &CasePair::second);
  std::vector<std::string> names;
  names.reserve(pairs.size());
  for (const auto& [a, b] : pairs) {
    names.push_back(!a_varies ? b.series
                    : !b_varies || a.series == b.series
                        ? a.series
                        : absl::StrCat(a.series, " v ", b.series));
  }
  return names;
}

std::string ClientsOf(const Case& a, const Case& b) {
  const auto of = [](const Case& one) {
    return one.clients > 0 ? absl::StrCat(one.clients) : "-";
  };
  return a.clients == b.clients ? of(a) : absl::StrCat(of(a), " v ", of(b));
}

}  // namespace

std::string FormatOverview(const std::vector<CasePair>& pairs,
                           const std::set<std::string>& chosen) {
  TextRows rows = {{"clients", "A tps", "B tps", "change"}};
  constexpr size_t kWithVerdict = 5;
  bool has_change = false;
  bool has_range = false;
  for (const auto& [a, b] : pairs) {
    ComparisonTable table(a, b);
    table.Add({ClientsOf(a, b), &Result::tps, kGain});
    rows.push_back(table.rows().back());
    has_change = has_change || rows.back().size() >= kWithVerdict;
    has_range = has_range || rows.back().size() > kWithVerdict;
  }
  if (!has_change) return "";
  if (has_range) {
    rows[0].emplace_back("range");
    for (size_t i = 1; i < rows.size(); ++i) {
      if (rows[i].size() == kWithVerdict)
        rows[i].insert(rows[i].end() - 1, "-");
    }
  }
  return absl::StrCat(
      Wrapped("A: ", SharedFacts(pairs, &CasePair::first, chosen)),
      Wrapped("B: ", SharedFacts(pairs, &CasePair::second, chosen)), "\n",
      FormatBySeries(rows, SeriesOfRows(pairs)));
}

}  // namespace lwsim::internal
