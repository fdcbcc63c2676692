#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"

namespace lwsim::internal {
namespace {

namespace fs = std::filesystem;

// Every draft that was ever begun. A signal handler may walk the list at any
// moment, so an entry is never freed; unlinking a finished draft does nothing.
struct Draft {
  std::string path;
  const Draft* next;
};
std::atomic<const Draft*> newest_draft{nullptr};

void RememberDraft(const std::string& path) {
  auto* draft = new Draft{path, newest_draft.load()};
  while (!newest_draft.compare_exchange_weak(draft->next, draft)) {
  }
}

// Where a chain of links ends, though no file may be there yet.
absl::StatusOr<fs::path> EndOfLinks(const std::string& name) {
  constexpr int kMostLinks = 40;  // As in Linux.
  fs::path path = name;
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  return absl::InvalidArgumentError(Cannot("write", name, ELOOP));
}

absl::Status CheckReplaceable(const std::string& path, FileKind kind,
                              std::span<const std::string> inputs) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    return absl::InvalidArgumentError(Quoted(path) + " is not a regular file");
  }
  for (const std::string& input : inputs) {
    if (!fs::equivalent(input, path, ignored)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(path), " is an input, and ", NameOfKind(kind),
                     " would replace it"));
  }
  if (access(path.c_str(), W_OK) != 0) {
    return absl::InvalidArgumentError(Cannot("write", path, errno));
  }
  const std::optional<FileKind> old = KindOfFile(fs::canonical(path, ignored));
  if (old == kind || fs::is_empty(path, ignored)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(path), " holds ", old ? NameOfKind(*old) : "something else",
      ", and ", NameOfKind(kind),
      " would replace that; name another file, or remove it first"));
}

}  // namespace

absl::Status CheckOutput(const std::string& path, FileKind kind,
                         std::span<const std::string> inputs) {
  if (path.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the name for ", NameOfKind(kind), " is empty"));
  }
  if (std::error_code ignored; fs::exists(path, ignored)) {
    LWSIM_RETURN_IF_ERROR(CheckReplaceable(path, kind, inputs));
  }
  return OutputFile::Create(path).status();
}

absl::Status CheckNotRedirectedTo(const std::string& path) {
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) return absl::OkStatus();
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream = {};
    if (fstat(descriptor, &stream) == 0 && S_ISREG(stream.st_mode) &&
        stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) {
      return absl::InvalidArgumentError(absl::StrCat(
          "standard ", descriptor == STDOUT_FILENO ? "output" : "error",
          " also goes to ", Quoted(path), "; give each a file of its own"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(
    const std::string& path) {
  LWSIM_ASSIGN_OR_RETURN(const fs::path target, EndOfLinks(path));
  // Beside the target, so that renaming it is one step. The name is hidden from
  // a pattern such as pgbench_log.*, and "x" opens no file that already exists.
  for (int attempt = 0;; ++attempt) {
    std::string draft =
        target.parent_path() /
        absl::StrCat(".", target.filename().string().substr(0, 200), ".",
                     getpid(), "-", attempt, ".partial");
    if (std::FILE* file = std::fopen(draft.c_str(), "wxe")) {
      RememberDraft(draft);
      return std::unique_ptr<OutputFile>(
          new OutputFile(path, target, std::move(draft), file));
    }
    if (errno != EEXIST) {
      return absl::InvalidArgumentError(Cannot("write", path, errno));
    }
  }
}

OutputFile::~OutputFile() {
  std::fclose(file_);
  std::remove(draft_.c_str());
}

void OutputFile::Append(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_) < text.size()) {
    error_ = errno;
  }
}

absl::Status OutputFile::Commit() {
  if (error_ == 0 && (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0)) {
    error_ = errno;
  }
  if (error_ != 0)
    return absl::UnavailableError(Cannot("write", name_, error_));

  struct stat old = {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  if (replaces) fchmod(fileno(file_), old.st_mode);
  std::error_code error;
  if (replaces && old.st_nlink > 1) {
    // Renaming would leave the file's other hard links with the old text.
    fs::copy_file(draft_, target_, fs::copy_options::overwrite_existing, error);
  } else {
    fs::rename(draft_, target_, error);
  }
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(Cannot("write", name_, error.value()));
}

absl::Status WriteTextFile(const std::string& path, std::string_view text) {
  const auto file = OutputFile::Create(path);
  if (!file.ok()) return absl::UnavailableError(file.status().message());
  (*file)->Append(text);
  return (*file)->Commit();
}

void RemoveDraftsFromSignalHandler() {
  for (const Draft* draft = newest_draft.load(); draft != nullptr;
       draft = draft->next) {
    unlink(draft->path.c_str());
  }
}

void ReserveStandardStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Each open takes the lowest descriptor that is free. One with O_PATH can
    // be neither read nor written.
    if (fcntl(descriptor, F_GETFD) < 0) open("/", O_PATH);
  }
}

}  // namespace lwsim::internal
