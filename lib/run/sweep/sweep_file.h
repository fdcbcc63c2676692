#ifndef LWSIM_LIB_RUN_SWEEP_SWEEP_FILE_H_
#define LWSIM_LIB_RUN_SWEEP_SWEEP_FILE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "lwsim/result.h"

namespace lwsim::internal {

// The results of sweeps, one to a line, and the only record of what is done.
//
// A result is there once its line is whole. A kill or a full disk can leave no
// more than the start of a last line, which the next Open removes. The lock is
// the kernel's, so it cannot outlive a killed owner.
class SweepFile {
 public:
  // Creates or locks the file, and gives each result in it to `each`. If one of
  // them fails, or the file holds anything else, it is left as it was.
  static absl::StatusOr<std::unique_ptr<SweepFile>> Open(
      const std::string& path, const std::function<absl::Status(Result)>& each);
  SweepFile(const SweepFile&) = delete;
  SweepFile& operator=(const SweepFile&) = delete;
  ~SweepFile();

  // Durable once it returns. A failure leaves the file as it was.
  absl::Status Append(std::string_view line);

  // Gives each result again.
  absl::Status Read(const std::function<absl::Status(Result)>& each);

  bool had_torn_line() const { return had_torn_line_; }

 private:
  SweepFile(std::string path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  absl::Status Lock();

  const std::string path_;
  const int descriptor_;
  bool had_torn_line_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_SWEEP_SWEEP_FILE_H_
