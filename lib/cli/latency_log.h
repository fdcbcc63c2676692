#ifndef LWSIM_LIB_CLI_LATENCY_LOG_H_
#define LWSIM_LIB_CLI_LATENCY_LOG_H_

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "base/output_file.h"
#include "lwsim/run_hooks.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

// pgbench's per-transaction log. It takes its name only once it is complete.
class LatencyLog {
 public:
  // Starts PREFIX.PID, and has `hooks` fill it.
  static absl::StatusOr<std::unique_ptr<LatencyLog>> Create(
      const std::string& prefix, const RunOptions& options, RunHooks& hooks);

  absl::Status Finish() { return file_->Commit(); }

 private:
  LatencyLog(std::unique_ptr<OutputFile> file, std::chrono::nanoseconds origin,
             bool with_lag)
      : file_(std::move(file)), origin_(origin), with_lag_(with_lag) {}

  // Thread-safe.
  void Add(const CompletedTransaction& transaction);

  const std::unique_ptr<OutputFile> file_;
  const std::chrono::nanoseconds origin_;  // When the run is said to begin.
  const bool with_lag_;
  std::mutex mutex_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_LATENCY_LOG_H_
