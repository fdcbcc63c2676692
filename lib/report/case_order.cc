#include "report/case_order.h"

#include <algorithm>
#include <map>

#include "config/command_line.h"
#include "report/case_facets.h"
#include "stats/totals.h"

namespace lwsim::internal {

void PutBaselineFirst(std::vector<Case>& cases,
                      const std::set<std::string>& chosen) {
  // Each facet's order, and then how early in the file its phrase is.
  using Key = std::vector<std::pair<double, size_t>>;
  std::map<std::string, Key> keys;
  std::map<std::string, size_t> arrivals;
  std::optional<size_t> place_of_runs;
  for (const Case& one : cases) {
    const size_t place = keys.size();
    const auto [entry, is_new] = keys.try_emplace(one.series);
    if (!is_new) continue;
    Key& key = entry->second;
    if (IsLog(one.first())) {
      key = {{0, place}};
      continue;
    }
    place_of_runs = place_of_runs.value_or(place);
    key = {{0, *place_of_runs}};
    const RunOptions given = WithoutDefaults(one.first().config);
    for (const Facet& facet : FacetsOf(one.first(), chosen)) {
      const bool is_default =
          !facet.setting.empty() && !given.settings.contains(facet.setting);
      key.emplace_back(is_default ? Facet::kDefault : facet.order,
                       arrivals.emplace(facet.phrase, place).first->second);
    }
  }
  std::stable_sort(cases.begin(), cases.end(),
                   [&](const Case& a, const Case& b) {
                     return keys[a.series] < keys[b.series];
                   });
}

std::vector<CasePair> AgainstFirstSeries(const std::vector<Case>& cases) {
  std::map<int, const Case*> baselines;
  std::vector<CasePair> pairs;
  for (const Case& one : cases) {
    if (one.series == cases.front().series) {
      baselines[one.clients] = &one;
    } else if (baselines.contains(one.clients)) {
      pairs.emplace_back(*baselines[one.clients], one);
    }
  }
  return pairs;
}

}  // namespace lwsim::internal
