#include "base/file_kind.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <string_view>

#include "base/text.h"

namespace lwsim::internal {
namespace {

std::string FirstBytesOf(const std::filesystem::path& path) {
  std::string head(4096, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), std::ssize(head));
  head.resize(static_cast<size_t>(file.gcount()));
  return head;
}

std::optional<FileKind> KindOfJson(std::string_view head) {
  const auto has = [&](std::string_view key) {
    return head.find(key) != std::string_view::npos;
  };
  if (has(R"("traceEvents")")) return FileKind::kTrace;
  if (has(R"("source")")) return FileKind::kResults;
  if (has(R"("figures")")) return FileKind::kMachine;
  return std::nullopt;
}

// Six columns of whole numbers, or seven with a rate.
bool IsLatencyLine(std::string_view line) {
  const auto spaces = std::count(line.begin(), line.end(), ' ');
  return (spaces == 5 || spaces == 6) &&
         line.find_first_not_of("0123456789 ") == std::string_view::npos;
}

}  // namespace

std::optional<FileKind> KindOfFile(const std::filesystem::path& path) {
  const std::string bytes = FirstBytesOf(path);
  std::string scratch;
  const std::string_view head = Trimmed(WithPlainSpaces(bytes, scratch));
  if (head.starts_with('{') || head.starts_with('[')) return KindOfJson(head);
  if (head.starts_with("result,")) return FileKind::kCsv;
  if (IsLatencyLine(head.substr(0, head.find('\n')))) {
    return FileKind::kLatencyLog;
  }
  // A page that was edited or minified can begin in any way.
  if (SameName(head.substr(0, 14), "<!DOCTYPE html") ||
      SameName(path.extension().string(), ".html")) {
    return FileKind::kHtml;
  }
  return std::nullopt;
}

const char* NameOfKind(FileKind kind) {
  constexpr std::array kNames = {"results",        "a machine",
                                 "a trace",        "a web page",
                                 "a report's CSV", "a log of latencies"};
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace lwsim::internal
