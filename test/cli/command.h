#ifndef LWSIM_TEST_CLI_COMMAND_H_
#define LWSIM_TEST_CLI_COMMAND_H_

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "lwsim/cli.h"
#include "test_support.h"

namespace lwsim::test {

struct Output {
  int status;
  std::string out;
  std::string err;
};

// Runs the command in this process. Its words are split at spaces.
inline Output Lwsim(const std::string& line) {
  const std::vector<std::string> words =
      absl::StrSplit(line, ' ', absl::SkipEmpty());
  std::vector<const char*> argv = {"lwsim"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const int status = Main(static_cast<int>(argv.size()), argv.data());
  return {status, ::testing::internal::GetCapturedStdout(),
          ::testing::internal::GetCapturedStderr()};
}

inline std::vector<std::string> LinesOf(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_CLI_COMMAND_H_
