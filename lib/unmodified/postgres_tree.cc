#include "unmodified/postgres_tree.h"

#include <filesystem>

#include "base/text.h"
#include "base/text_file.h"

namespace lwsim::internal::unmodified {
namespace {

constexpr const char* kLockFolder = "/src/backend/storage/lmgr";

bool Exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// It is elsewhere if configure was run in a folder of its own.
std::string SourceOf(const std::string& folder) {
  if (Exists(folder + kLockFolder + "/lwlock.c")) return folder;
  const std::string text =
      ReadTextFile(folder + "/src/Makefile.global").value_or("");
  const std::string key = "\nabs_top_srcdir = ";
  const size_t at = text.find(key);
  if (at == text.npos) return folder;
  const size_t start = at + key.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

absl::StatusOr<PostgresTree> ReadPostgresTree(const std::string& folder) {
  const auto bad = [&](const char* why) {
    return absl::InvalidArgumentError(Quoted(folder) + why);
  };
  if (!Exists(folder)) return bad(" does not exist");
  const std::string source = SourceOf(folder);
  if (!Exists(source + kLockFolder + "/lwlock.c")) {
    return bad(
        " is no PostgreSQL source tree: it has no "
        "src/backend/storage/lmgr/lwlock.c");
  }
  if (!Exists(folder + "/src/include/pg_config.h")) {
    return bad(
        " is not configured; there, run ./configure and then `make -C "
        "src/backend generated-headers`");
  }
  if (!Exists(folder + "/src/include/storage/lwlocknames.h") ||
      !Exists(folder + "/src/include/utils/errcodes.h")) {
    return bad(
        " lacks its generated headers; there, run `make -C src/backend "
        "generated-headers`");
  }
  PostgresTree tree = {
      {source + kLockFolder + "/lwlock.c", source + kLockFolder + "/s_lock.c"},
      {"-I" + folder + "/src/include", "-I" + source + "/src/include",
       "-I" + folder + kLockFolder, "-D_GNU_SOURCE", "-fno-strict-aliasing",
       "-fwrapv"}};
  // Generated, up to 16.
  if (const std::string names = folder + kLockFolder + "/lwlocknames.c";
      Exists(names))
    tree.files.push_back(names);
  return tree;
}

}  // namespace lwsim::internal::unmodified
