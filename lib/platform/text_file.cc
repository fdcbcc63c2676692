#include "platform/text_file.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <codecvt>
#include <cstdio>
#include <filesystem>
#include <locale>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

// Our files begin with ASCII, so a zero byte shows UTF-16 even without a mark.
std::string AsUtf8(const std::string& bytes) {
  if (bytes.size() < 2) return bytes;
  const bool is_big = bytes.starts_with("\xFE\xFF") || bytes[0] == 0;
  if (!is_big && !bytes.starts_with("\xFF\xFE") && bytes[1] != 0) return bytes;
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[is_big ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[is_big ? i + 1 : i]);
    units.push_back(static_cast<char16_t>(high << 8 | low));
  }
  std::string text(3 * units.size(), '\0');
  std::mbstate_t state{};
  const char16_t* read_to = nullptr;
  char* written_to = nullptr;
  std::codecvt_utf8_utf16<char16_t>().out(
      state, units.data(), units.data() + units.size(), read_to, text.data(),
      text.data() + text.size(), written_to);
  text.resize(static_cast<size_t>(written_to - text.data()));
  return text;
}

std::string TemporaryFor(const std::string& path) {
  return absl::StrCat(path, ".", getpid(), ".partial");
}

}  // namespace

std::string Cannot(const char* verb, const std::string& path, int error) {
  return absl::StrCat("cannot ", verb, " ", Quoted(path), ": ",
                      std::generic_category().message(error));
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  const File file(std::fopen(path.c_str(), "re"));
  if (!file) return absl::InvalidArgumentError(Cannot("read", path, errno));
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (const size_t size =
             std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), size);
    if (bytes.size() > kMostBytes) {
      return absl::InvalidArgumentError(Quoted(path) + " is larger than 64 MB");
    }
  }
  if (std::ferror(file.get()) != 0) {
    return absl::InvalidArgumentError(Cannot("read", path, errno));
  }
  return absl::StrReplaceAll(
      AsUtf8(bytes),
      {{"\xEF\xBB\xBF", ""}, {"\r\n", "\n"}, {"\r", "\n"}, {"\xC2\xA0", " "}});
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
