#include "unmodified/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.h"
#include "base/text_file.h"

namespace lwsim::internal::unmodified {

absl::StatusOr<std::string> RunProgram(const std::vector<std::string>& words,
                                       const std::string& failure) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return absl::InvalidArgumentError(Cannot("run", words.front(), errno));
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &actions, nullptr,
                                 arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t count;
       (count = read(ends[0], buffer.data(), buffer.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) output.append(buffer.data(), static_cast<size_t>(count));
  }
  close(ends[0]);
  if (error != 0)
    return absl::InvalidArgumentError(Cannot("run", words.front(), error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return output;
  return absl::InvalidArgumentError(failure + ":\n" +
                                    std::string(Trimmed(output)));
}

ScratchFolder::ScratchFolder() {
  const char* root = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe)
  const std::string parent = root != nullptr && *root != 0 ? root : "/tmp";
  std::error_code ignored;
  path_ = std::filesystem::absolute(parent, ignored) / "lwsim-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr)
    status_ = absl::InvalidArgumentError(Cannot("write in", parent, errno));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (status_.ok()) std::filesystem::remove_all(path_, ignored);
}

absl::StatusOr<std::string> ScratchFolder::Write(const std::string& name,
                                                 std::string_view bytes) const {
  if (!status_.ok()) return status_;
  const std::filesystem::path path = std::filesystem::path(path_) / name;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  if (file << bytes << std::flush) return path.string();
  return absl::InvalidArgumentError(Cannot("write", path, errno));
}

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return absl::InvalidArgumentError(Cannot("read", path, errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

}  // namespace lwsim::internal::unmodified
