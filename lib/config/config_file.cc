#include "config/config_file.h"

#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"
#include "config/config_line.h"

namespace lwsim::internal {
namespace {

using std::filesystem::path;

constexpr int kMostIncludeDepth = 10;  // The server's limit.
// Ten levels of files that each include the next many times would never end.
constexpr int kMostConfigFiles = 10'000;

// `where` is the line at fault, or "" for the command line.
absl::Status FaultAt(const std::string& where, const absl::AlphaNum& fault) {
  return absl::InvalidArgumentError(
      absl::StrCat(where, where.empty() ? "" : ": ", fault));
}

bool IsPresent(const path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

class ConfigReader {
 public:
  // `from` is the line that asks for the file.
  absl::Status ReadFile(const path& file, const std::string& from, int depth) {
    if (depth > kMostIncludeDepth || ++files_ > kMostConfigFiles) {
      return FaultAt(
          from,
          absl::StrCat("includes may nest ", kMostIncludeDepth, " deep, with ",
                       kMostConfigFiles, " files in all; does ",
                       Quoted(file.string()), " include itself?"));
    }
    const absl::StatusOr<std::string> text = ReadTextFile(file);
    if (!text.ok()) return FaultAt(from, text.status().message());
    const std::string name = Quoted(file.string());
    int number = 0;
    for (const absl::string_view line : absl::StrSplit(*text, '\n')) {
      ++number;
      const auto parsed = ParseConfigLine({line.data(), line.size()});
      if (parsed.ok() && parsed->name.empty()) continue;
      const std::string where = absl::StrCat(name, ", line ", number);
      if (!parsed.ok()) return FaultAt(where, parsed.status().message());
      LWSIM_RETURN_IF_ERROR(Obey(*parsed, file, where, depth));
    }
    return absl::OkStatus();
  }

  ServerConfig& config() { return config_; }

 private:
  absl::Status Obey(const ConfigLine& line, const path& file,
                    const std::string& where, int depth) {
    if (line.name != "include" && line.name != "include_if_exists" &&
        line.name != "include_dir") {
      config_[line.name] = {line.value, where};
      return absl::OkStatus();
    }
    if (Trimmed(line.value).empty())
      return FaultAt(where, line.name + " has an empty name");
    const path target =
        (file.has_parent_path() ? file.parent_path() : ".") / line.value;
    if (line.name == "include_dir") return ReadFolder(target, where, depth + 1);
    if (line.name == "include_if_exists" && !IsPresent(target))
      return absl::OkStatus();
    return ReadFile(target, where, depth + 1);
  }

  // Its *.conf that are not hidden, in the order of their names' bytes.
  absl::Status ReadFolder(const path& folder, const std::string& from,
                          int depth) {
    std::set<path> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      std::error_code ignored;
      if (!name.starts_with('.') && name.ends_with(".conf") &&
          !entry->is_directory(ignored)) {
        files.insert(entry->path());
      }
    }
    if (error) return FaultAt(from, Cannot("read", folder, error.value()));
    for (const path& file : files)
      LWSIM_RETURN_IF_ERROR(ReadFile(file, from, depth));
    return absl::OkStatus();
  }

  ServerConfig config_;
  int files_ = 0;
};

}  // namespace

absl::StatusOr<ServerConfig> ReadConfigFiles(
    std::span<const std::string> paths) {
  ConfigReader reader;
  for (const path file : paths) {
    LWSIM_RETURN_IF_ERROR(reader.ReadFile(file, "", 0));
    const path altered = file.parent_path() / "postgresql.auto.conf";
    if (file.filename() == "postgresql.conf" && IsPresent(altered))
      LWSIM_RETURN_IF_ERROR(reader.ReadFile(altered, "", 0));
  }
  return std::move(reader.config());
}

}  // namespace lwsim::internal
