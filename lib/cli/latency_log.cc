#include "cli/latency_log.h"

#include <unistd.h>

#include <functional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace lwsim::internal {

absl::StatusOr<std::unique_ptr<LatencyLog>> LatencyLog::Create(
    const std::string& prefix, const RunOptions& options, RunHooks& hooks) {
  const std::string path = absl::StrCat(prefix, ".", getpid());
  LWSIM_RETURN_IF_ERROR(CheckOutput(path, FileKind::kLatencyLog));
  LWSIM_ASSIGN_OR_RETURN(auto file, OutputFile::Create(path));
  std::unique_ptr<LatencyLog> log(new LatencyLog(
      std::move(file), std::chrono::system_clock::now().time_since_epoch(),
      options.rate.has_value()));
  hooks.on_transaction = std::bind_front(&LatencyLog::Add, log.get());
  return log;
}

void LatencyLog::Add(const CompletedTransaction& transaction) {
  constexpr std::chrono::microseconds kMicrosecond(1);
  const int64_t finished = (origin_ + transaction.finished) / kMicrosecond;
  std::string line = absl::StrCat(
      transaction.client, " ", transaction.number + 1, " ",
      transaction.latency / kMicrosecond, " ", transaction.script, " ",
      finished / std::micro::den, " ", finished % std::micro::den);
  if (with_lag_) absl::StrAppend(&line, " ", transaction.lag / kMicrosecond);
  line += '\n';
  const std::lock_guard guard(mutex_);
  file_->Append(line);
}

}  // namespace lwsim::internal
