#ifndef LWSIM_TEST_LOGS_LOG_SUPPORT_H_
#define LWSIM_TEST_LOGS_LOG_SUPPORT_H_

#include <string>
#include <string_view>
#include <vector>

#include "logs/log_reader.h"
#include "logs/transactions.h"

namespace lwsim::test {

struct Reading {
  absl::Status status;
  std::vector<Result> results;
  std::vector<std::string> warnings;
};

// As `lwsim stats` would read a file of these bytes, named "log". Blocks are
// small, so that lines, line ends and letters straddle them.
inline Reading ReadLog(std::string_view bytes,
                       const internal::LogOptions& options = {}) {
  internal::LineReader lines(internal::SourceOf(bytes), "log", 1,
                             /*block_size=*/128);
  internal::LogReader reader(options);
  if (absl::Status status = reader.Read(lines); !status.ok()) {
    return {status, {}, {}};
  }
  absl::StatusOr<std::vector<internal::LogRun>> runs = reader.Finish();
  Reading reading = {runs.status(), {}, reader.warnings()};
  if (!runs.ok()) return reading;
  internal::MatchSummaries(reader.summaries(), *runs);
  for (const internal::LogRun& run : *runs) {
    reading.results.push_back(run.ToResult());
  }
  return reading;
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_LOGS_LOG_SUPPORT_H_
