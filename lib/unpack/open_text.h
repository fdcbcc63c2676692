#ifndef LWSIM_UNPACK_OPEN_TEXT_H_
#define LWSIM_UNPACK_OPEN_TEXT_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/line_reader.h"

namespace lwsim::internal {

// Opens a user's file; "-" is standard input. It may be compressed. If it is a
// tar or zip archive the reader is at its first file, and NextFile goes on,
// into archives within it too. Nothing is written to disk. Every failure is
// kInvalidArgument.
absl::StatusOr<LineReader> OpenText(const std::string& path,
                                    size_t most_megabytes);

}  // namespace lwsim::internal

#endif  // LWSIM_UNPACK_OPEN_TEXT_H_
