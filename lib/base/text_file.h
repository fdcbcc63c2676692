#ifndef LWSIM_LIB_BASE_TEXT_FILE_H_
#define LWSIM_LIB_BASE_TEXT_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/line_reader.h"

namespace lwsim::internal {

// The message for a file operation that failed with the errno `error`.
std::string Cannot(const char* verb, const std::string& path, int error);

// Up to 64 MB, as UTF-8 with "\n" line ends, however it was saved: UTF-16, a
// byte-order mark, CRLF and non-breaking spaces are undone. Every failure is
// kInvalidArgument.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);
// The same, of a file that is open.
absl::StatusOr<std::string> RestOfText(LineReader& reader);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_TEXT_FILE_H_
