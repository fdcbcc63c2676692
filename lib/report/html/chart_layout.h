#ifndef LWSIM_LIB_REPORT_HTML_CHART_LAYOUT_H_
#define LWSIM_LIB_REPORT_HTML_CHART_LAYOUT_H_

#include <cstddef>
#include <string>
#include <vector>

#include "report/html/chart.h"

namespace lwsim::internal {

inline constexpr size_t kMostRows = 200;
inline constexpr const char* kOthers = "all others";
inline constexpr size_t kMostLines = 18;

// Fills a chart of cases by parts. A few cases stand side by side in a row for
// each part; many get a row each. `values` is indexed by case and then by part.
void LayOut(const Cases& all, const std::vector<const Case*>& cases,
            const std::vector<std::string>& parts,
            const std::vector<std::vector<Spread>>& values,
            Chart::Kind kind_for_many, Chart& chart);

// For kRows: a bar named for the case, in the colour of its series.
void AddCaseRow(const Case& one, const Spread& value, Chart& chart);

// For kCurves: a point at the case's clients, on the line of its series.
void AddCasePoint(const Case& one, const Spread& value, Chart& chart);

// Once all the points are added: makes x the clients, and says what is dashed
// and what is left out.
void FinishCurves(Chart& chart);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_HTML_CHART_LAYOUT_H_
