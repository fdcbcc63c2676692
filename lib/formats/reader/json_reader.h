// Reads back what ToJson writes. Unknown keys are ignored, a later format is
// refused, and every failure is kInvalidArgument.

#ifndef LWSIM_LIB_FORMATS_READER_JSON_READER_H_
#define LWSIM_LIB_FORMATS_READER_JSON_READER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/line_reader.h"
#include "lwsim/result.h"

namespace lwsim::internal {

// One JSON object. It has no `lines_by_client`.
absl::StatusOr<Result> ParseResult(std::string_view json);

// One result or more: one to a line, or indented, run together or in an array
// as jq leaves them. "-" is standard input. Errors name the file and the line.
absl::StatusOr<std::vector<Result>> ReadResults(const std::string& path);
absl::StatusOr<std::vector<Result>> ReadResults(LineReader& reader);

// The same, but of an archive only the file that the reader is at.
absl::StatusOr<std::vector<Result>> ReadResultsOfOneFile(LineReader& reader);

// Whether a file that begins so holds results, and not a server's log.
bool LooksLikeResults(std::string_view head);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_FORMATS_READER_JSON_READER_H_
