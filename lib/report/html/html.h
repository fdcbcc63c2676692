#ifndef LWSIM_LIB_REPORT_HTML_HTML_H_
#define LWSIM_LIB_REPORT_HTML_HTML_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/result.h"
#include "report/html/charts.h"

namespace lwsim::internal {

struct Report {
  std::string title = "lwsim report";
  std::vector<Result> results = {};
  std::vector<std::string> commands = {};      // One for each result.
  std::set<std::string> chosen_settings = {};  // See GroupIntoCases.
  PublishedLookup published = [](const Result&) {
    return std::vector<PublishedTps>();
  };
};

// One page that needs no network. Fails if the build found no Chart.js, or with
// kInvalidArgument if the results have nothing to plot.
absl::StatusOr<std::string> ToHtml(const Report& report);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_HTML_HTML_H_
