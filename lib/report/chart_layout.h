#ifndef LWSIM_LIB_REPORT_CHART_LAYOUT_H_
#define LWSIM_LIB_REPORT_CHART_LAYOUT_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "report/chart.h"

namespace lwsim::internal {

inline constexpr size_t kMostRows = 200;
inline constexpr const char* kOthers = "all others";

// The parts that have had a colour so far, and keep it in the next chart.
using Colours = std::map<std::string, size_t>;

// Fills a chart of cases by parts. A few cases stand side by side in a row for
// each part; many get a row each. `values` is indexed by case and then by part.
void LayOut(const std::vector<const Case*>& cases,
            const std::vector<std::string>& parts,
            const std::vector<std::vector<Spread>>& values,
            Chart::Kind kind_for_many, Colours& colours, Chart& chart);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_CHART_LAYOUT_H_
