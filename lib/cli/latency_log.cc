#include "cli/latency_log.h"

#include <unistd.h>

#include <cerrno>
#include <functional>

#include "absl/strings/str_cat.h"
#include "platform/text_file.h"

namespace lwsim::internal {
namespace {

std::string Partial(const std::string& path) { return path + ".partial"; }

}  // namespace

absl::StatusOr<std::unique_ptr<LatencyLog>> LatencyLog::Create(
    const std::string& prefix, const RunOptions& options, RunHooks& hooks) {
  std::string path = absl::StrCat(prefix, ".", getpid());
  std::FILE* file = std::fopen(Partial(path).c_str(), "we");
  if (file == nullptr)
    return absl::InvalidArgumentError(Cannot("write", path, errno));
  std::unique_ptr<LatencyLog> log(
      new LatencyLog(std::move(path), file,
                     std::chrono::system_clock::now().time_since_epoch(),
                     options.rate.has_value()));
  hooks.on_transaction = std::bind_front(&LatencyLog::Add, log.get());
  return log;
}

LatencyLog::~LatencyLog() {
  std::fclose(file_);
  std::remove(Partial(path_).c_str());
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
  if (std::fputs(line.c_str(), file_) < 0) error_ = errno;
}

absl::Status LatencyLog::Finish() {
  if (error_ == 0 &&
      (std::fflush(file_) != 0 ||
       std::rename(Partial(path_).c_str(), path_.c_str()) != 0)) {
    error_ = errno;
  }
  if (error_ == 0) return absl::OkStatus();
  return absl::UnavailableError(Cannot("write", path_, error_));
}

}  // namespace lwsim::internal
