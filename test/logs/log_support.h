#ifndef LWSIM_TEST_LOGS_LOG_SUPPORT_H_
#define LWSIM_TEST_LOGS_LOG_SUPPORT_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "logs/log_reader.h"

namespace lwsim::test {

struct Reading {
  absl::Status status;
  std::vector<Result> results;
  std::vector<std::string> warnings;
};

using NamedBytes = std::pair<std::string, std::string>;

// As `lwsim stats` would read these files. Blocks are small by default, so that
// lines, line ends and letters straddle them.
inline Reading ReadLogs(const std::vector<NamedBytes>& files,
                        const internal::LogOptions& options = {},
                        size_t block_size = 128) {
  internal::LogReader reader(options);
  for (const auto& [name, bytes] : files) {
    internal::LineReader lines(internal::SourceOf(bytes), name, 1, block_size);
    if (absl::Status status = reader.Read(lines); !status.ok()) {
      return {status, {}, {}};
    }
  }
  absl::StatusOr<std::vector<internal::LogRun>> runs = reader.Finish();
  Reading reading = {runs.status(), {}, reader.warnings()};
  if (!runs.ok()) return reading;
  for (const internal::LogRun& run : *runs) {
    reading.results.push_back(run.ToResult());
  }
  return reading;
}

inline Reading ReadLog(std::string_view bytes,
                       const internal::LogOptions& options = {}) {
  return ReadLogs({{"log", std::string(bytes)}}, options);
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_LOGS_LOG_SUPPORT_H_
