#include "platform/text_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "platform/line_reader.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

std::string TemporaryFor(const std::string& path) {
  return absl::StrCat(path, ".", getpid(), ".partial");
}

}  // namespace

std::string Cannot(const char* verb, const std::string& path, int error) {
  return absl::StrCat("cannot ", verb, " ", Quoted(path), ": ",
                      std::generic_category().message(error));
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  constexpr size_t kMostMegabytes = 64;
  absl::StatusOr<ByteSource> source = OpenFile(path);
  if (!source.ok()) return source.status();
  LineReader reader(*std::move(source), path, kMostMegabytes);
  std::string text;
  std::string scratch;
  for (std::string_view line; reader.Next(line);) {
    text += WithPlainSpaces(line, scratch);
    if (reader.line_was_ended()) text += '\n';
    if (text.size() > kMostMegabytes << 20) {
      return absl::InvalidArgumentError(Quoted(path) + " is larger than 64 MB");
    }
  }
  if (!reader.status().ok()) return reader.status();
  return text;
}

absl::Status WriteTextFile(const std::string& path, std::string_view text) {
  const std::string temporary = TemporaryFor(path);
  const File file(std::fopen(temporary.c_str(), "we"));
  if (file &&
      std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
      std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const int error = errno;
  std::remove(temporary.c_str());
  return absl::UnavailableError(Cannot("write", path, error));
}

absl::Status CheckWritable(const std::string& path) {
  std::error_code ignored;
  const auto existing = std::filesystem::status(path, ignored);
  if (exists(existing) && !is_regular_file(existing)) {
    return absl::InvalidArgumentError(Quoted(path) + " is not a regular file");
  }
  const std::string temporary = TemporaryFor(path);
  if (!File(std::fopen(temporary.c_str(), "we"))) {
    return absl::InvalidArgumentError(Cannot("write", path, errno));
  }
  std::remove(temporary.c_str());
  return absl::OkStatus();
}

}  // namespace lwsim::internal
