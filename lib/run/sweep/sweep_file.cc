#include "run/sweep/sweep_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"
#include "formats/reader/json_reader.h"

namespace lwsim::internal {
namespace {

// After a crash, some file systems show zeros for what was not yet written.
bool IsStartOfResult(std::string_view line) {
  constexpr std::string_view kStart = R"({"format":1,"source":)";
  line = line.substr(0, line.find('\0'));
  return line.starts_with(kStart) || kStart.starts_with(line);
}

}  // namespace

absl::StatusOr<std::unique_ptr<SweepFile>> SweepFile::Open(
    const std::string& path, const std::function<absl::Status(Result)>& each) {
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return absl::InvalidArgumentError(Quoted(path) + " is not a regular file");
  }
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    return absl::InvalidArgumentError(Cannot("write", path, errno));
  }
  std::unique_ptr<SweepFile> file(new SweepFile(path, descriptor));
  LWSIM_RETURN_IF_ERROR(file->Lock());
  LWSIM_RETURN_IF_ERROR(file->Read(each));
  return file;
}

SweepFile::~SweepFile() { close(descriptor_); }

absl::Status SweepFile::Lock() {
  // Some cluster file systems have no locks, which is no reason to refuse.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      absl::StrCat("another sweep is writing to ", Quoted(path_),
                   "; wait for it, or give this one a file of its own"));
}

// By bytes, and not as text, since it must know where to cut.
absl::Status SweepFile::Read(const std::function<absl::Status(Result)>& each) {
  std::ifstream stream(path_, std::ios::binary);
  off_t whole_bytes = 0;
  std::string line;
  for (uint64_t number = 1; std::getline(stream, line); ++number) {
    const bool is_ended = !stream.eof();
    const auto bad_line = [&](const absl::Status& why, const char* advice) {
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(path_), ", line ", number, ": ", why.message(), advice));
    };
    if (absl::StatusOr<Result> result = ParseResult(line); result.ok()) {
      const absl::Status status = each(*std::move(result));
      if (!status.ok()) return bad_line(status, "");
    } else if (!is_ended && IsStartOfResult(line)) {
      had_torn_line_ = true;
      if (ftruncate(descriptor_, whole_bytes) == 0) return absl::OkStatus();
      return absl::UnavailableError(Cannot("write", path_, errno));
    } else if (!Trimmed(line).empty()) {
      return bad_line(result.status(),
                      "\n  A sweep adds only to a file with one result to a "
                      "line. Remove that line, or name another file.");
    }
    if (!is_ended) return Append("\n");
    whole_bytes += static_cast<off_t>(line.size()) + 1;
  }
  if (stream.eof()) return absl::OkStatus();
  return absl::UnavailableError(Cannot("read", path_, errno));
}

absl::Status SweepFile::Append(std::string_view line) {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  while (!line.empty()) {
    const ssize_t written = write(descriptor_, line.data(), line.size());
    if (written < 0) break;
    line.remove_prefix(static_cast<size_t>(written));
  }
  if (line.empty() && fdatasync(descriptor_) == 0) return absl::OkStatus();
  const int error = errno;
  // If this fails too, the next Open does it.
  [[maybe_unused]] const int ignored = ftruncate(descriptor_, size);
  return absl::UnavailableError(Cannot("write", path_, error));
}

}  // namespace lwsim::internal
