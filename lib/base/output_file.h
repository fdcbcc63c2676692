// Writing the files that a user names, without harming any other.

#ifndef LWSIM_LIB_BASE_OUTPUT_FILE_H_
#define LWSIM_LIB_BASE_OUTPUT_FILE_H_

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_kind.h"

namespace lwsim::internal {

// To ask before the work starts. Fails with kInvalidArgument unless a file of
// this kind can be written at `path`, and would replace nothing but an empty
// file or another of its kind that is not among the `inputs`.
absl::Status CheckOutput(const std::string& path, FileKind kind,
                         std::span<const std::string> inputs = {});

// For a command that also prints: fails if `path` is the file that standard
// output or standard error was sent to.
absl::Status CheckNotRedirectedTo(const std::string& path);

// Replaces a file only once its successor is complete. If the name is a link,
// the link stays and the file behind it changes.
class OutputFile {
 public:
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(
      const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without a Commit that succeeded, it leaves nothing.
  ~OutputFile();

  // A failure is reported by Commit.
  void Append(std::string_view text);
  absl::Status Commit();

 private:
  OutputFile(std::string name, std::filesystem::path target, std::string draft,
             std::FILE* file)
      : name_(std::move(name)),
        target_(std::move(target)),
        draft_(std::move(draft)),
        file_(file) {}

  const std::string name_;  // As the user gave it.
  const std::filesystem::path target_;
  const std::string draft_;
  std::FILE* const file_;
  int error_ = 0;
};

// All of `text` through an OutputFile.
absl::Status WriteTextFile(const std::string& path, std::string_view text);

// Deletes what every OutputFile has written so far, for a signal handler that
// is about to end the process.
void RemoveDraftsFromSignalHandler();

// A file opened while a standard stream is closed takes its descriptor, and
// then receives what is printed. This fills each gap with a descriptor on which
// the stream's own use still fails.
void ReserveStandardStreams();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_OUTPUT_FILE_H_
