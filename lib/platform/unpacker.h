#ifndef LWSIM_LIB_PLATFORM_UNPACKER_H_
#define LWSIM_LIB_PLATFORM_UNPACKER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "platform/line_reader.h"

namespace lwsim::internal {

// Streams the files of a tar or zip archive, and of the archives within it,
// decompressed. What is not an archive is its own only file. Nothing is written
// to disk. Every failure is kInvalidArgument.
class Unpacker {
 public:
  struct File {
    std::string name;  // A member's is "ARCHIVE:PATH".
    ByteSource bytes;  // Valid until the next call of Next.
    bool is_member = false;
  };

  Unpacker(ByteSource bytes, std::string name);
  ~Unpacker();

  // Empty after the last.
  absl::StatusOr<std::optional<File>> Next();

 private:
  class Layer;

  std::vector<std::unique_ptr<Layer>> layers_;  // Each reads the one before.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_UNPACKER_H_
