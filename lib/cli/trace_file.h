#ifndef LWSIM_LIB_CLI_TRACE_FILE_H_
#define LWSIM_LIB_CLI_TRACE_FILE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/run_arguments.h"
#include "lwsim/result.h"
#include "run/options.h"
#include "stats/run_trace.h"

namespace lwsim::internal {

// `lwsim run --trace`.
class TraceFile {
 public:
  // Null if none is asked for. Changes `run` and `hooks` so that they fill it.
  static absl::StatusOr<std::unique_ptr<TraceFile>> Create(
      const RunArguments& arguments, ResolvedRun& run, RunHooks& hooks);

  TraceFile(std::string path, const ResolvedRun& run, RunTrace::Window window)
      : path_(std::move(path)),
        was_timed_(run.workload.settings.track_lock_timing),
        trace_(run.config.clients, window) {}

  // Makes a simulated result what it would have been without a trace, and has a
  // native one say that it was slowed.
  void Amend(Result& result) const;

  absl::Status Write(const Result& result) const;

 private:
  const std::string path_;
  const bool was_timed_;
  RunTrace trace_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_TRACE_FILE_H_
