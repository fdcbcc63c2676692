// The charts of a report. Each is left out if no result has what it needs.

#ifndef LWSIM_LIB_REPORT_HTML_CHARTS_H_
#define LWSIM_LIB_REPORT_HTML_CHARTS_H_

#include <functional>
#include <string>
#include <vector>

#include "report/cases.h"
#include "report/html/chart.h"

namespace lwsim::internal {

// A study's figure for a result's configuration, in all but its length.
struct PublishedTps {
  std::string study;
  double tps = 0;
};
using PublishedLookup = std::function<std::vector<PublishedTps>(const Result&)>;

std::vector<Chart> ThroughputCharts(const Cases& cases,
                                    const PublishedLookup& published);

// The change in throughput, of each later series from the first.
std::vector<Chart> ChangeCharts(const Cases& cases);

// By state; and each what-if beside the case that it changes.
std::vector<Chart> TimeCharts(const Cases& cases);
std::vector<Chart> CeilingCharts(const Cases& cases);

// By lock, and by structure.
std::vector<Chart> BreakdownCharts(const Cases& cases);

std::vector<Chart> PercentileCharts(const Cases& all);

// The course of its first run.
std::vector<Chart> TimelineCharts(const Case& one);

// None if no case has samples of wait events.
std::vector<Chart> WaitCharts(const Cases& cases);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_HTML_CHARTS_H_
