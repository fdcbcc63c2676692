#include "kit/benchmark/reporter.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <utility>

namespace lwsim::internal {
namespace {

// By case and number of threads, oldest first.
std::map<std::pair<std::string, int64_t>, std::vector<std::string>>&
PendingLines() {
  static std::map<std::pair<std::string, int64_t>, std::vector<std::string>>
      lines;
  return lines;
}

std::function<std::string()>& Summary() {
  static std::function<std::string()> summarize;
  return summarize;
}

}  // namespace

void KeepLockLines(const std::string& name, int threads, std::string lines) {
  PendingLines()[{name, threads}].push_back(std::move(lines));
}

void SetSummary(std::function<std::string()> summarize) {
  Summary() = std::move(summarize);
}

std::vector<ReportedRun> WithoutNan(std::vector<ReportedRun> runs) {
  for (ReportedRun& run : runs) {
    for (auto& [name, counter] : run.counters) {
      if (std::isnan(counter.value)) counter.value = 0;
    }
  }
  return runs;
}

void Reporter::ReportRuns(const std::vector<Run>& runs) {
  display_.ReportRuns(WithoutNan(runs));
  display_.GetOutputStream().flush();
  for (const Run& run : runs) {
    has_errors_ |= HasFailed(run);
    auto pending =
        PendingLines().extract({run.run_name.function_name, run.threads});
    if (pending.empty()) continue;
    const std::vector<std::string>& lines = pending.mapped();
    const auto reported =
        std::clamp<int64_t>(run.repetitions, 1, std::ssize(lines));
    std::for_each(lines.end() - reported, lines.end(),
                  [](const std::string& text) { std::cerr << text; });
  }
}

void Reporter::Finalize() {
  display_.Finalize();
  if (Summary()) (is_for_people_ ? std::cout : std::cerr) << Summary()();
}

}  // namespace lwsim::internal
