#include "report/text/fit_range.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/text/text_table.h"

namespace lwsim::internal {

std::string FormatFitRange(std::span<const Result> results) {
  TextRows rows = {{absl::StrCat("Range over ", results.size(), " fits"),
                    "least", "fit 1", "greatest"}};
  const auto add = [&](const std::string& name, int decimals,
                       const std::function<double(const Result&)>& figure) {
    std::vector<double> values(results.size());
    std::transform(results.begin(), results.end(), values.begin(), figure);
    const auto [least, greatest] =
        std::minmax_element(values.begin(), values.end());
    if (*greatest < 0.0005) return;
    rows.push_back({name});
    for (const double value : {*least, values.front(), *greatest}) {
      rows.back().push_back(absl::StrFormat("%.*f", decimals, value));
    }
  };
  add("tps", 1, [](const Result& result) { return result.tps.value_or(0); });
  for (const LockCounts& lock : results.front().locks) {
    add(lock.label + " blk/txn", 3, [&](const Result& result) {
      return static_cast<double>(result.Lock(lock.lock).blk) /
             std::max(1.0,
                      static_cast<double>(result.transactions.value_or(0)));
    });
  }
  return FormatTable(rows);
}

}  // namespace lwsim::internal
