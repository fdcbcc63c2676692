#ifndef LWSIM_LIB_UNMODIFIED_SUBPROCESS_H_
#define LWSIM_LIB_UNMODIFIED_SUBPROCESS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal::unmodified {

// Runs a program, with no shell, and returns what it wrote to either stream.
// If it fails the status is kInvalidArgument, with `failure` and then that.
absl::StatusOr<std::string> RunProgram(const std::vector<std::string>& words,
                                       const std::string& failure);

// A private folder under TMPDIR, which lasts as long as this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const absl::Status& status() const { return status_; }
  const std::string& path() const { return path_; }

  // Returns the file's path.
  absl::StatusOr<std::string> Write(const std::string& name,
                                    std::string_view bytes) const;

 private:
  absl::Status status_;
  std::string path_;
};

absl::StatusOr<std::string> ReadBytes(const std::string& path);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_SUBPROCESS_H_
