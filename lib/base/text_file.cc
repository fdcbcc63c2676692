#include "base/text_file.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "base/line_reader.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostMegabytes = 64;

}  // namespace

std::string Cannot(const char* verb, const std::string& path, int error) {
  return absl::StrCat("cannot ", verb, " ", Quoted(path), ": ",
                      std::generic_category().message(error));
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  LWSIM_ASSIGN_OR_RETURN(ByteSource source, OpenFile(path));
  LineReader reader(std::move(source), path, kMostMegabytes);
  return RestOfText(reader);
}

absl::StatusOr<std::string> RestOfText(LineReader& reader) {
  std::string text;
  std::string scratch;
  for (std::string_view line; reader.Next(line);) {
    text += WithPlainSpaces(line, scratch);
    if (reader.line_was_ended()) text += '\n';
    if (text.size() > kMostMegabytes << 20) {
      return absl::InvalidArgumentError(Quoted(reader.name()) +
                                        " is larger than 64 MB");
    }
  }
  if (!reader.status().ok()) return reader.status();
  return text;
}

}  // namespace lwsim::internal
