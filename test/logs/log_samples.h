#ifndef LWSIM_TEST_LOGS_LOG_SAMPLES_H_
#define LWSIM_TEST_LOGS_LOG_SAMPLES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text_file.h"
#include "logs/log_support.h"
#include "test_support.h"

namespace lwsim::test {

using ::testing::Contains;
using ::testing::IsEmpty;

// Output is wrapped, so a path's length must not depend on the checkout.
inline std::string SamplePath(const std::string& name) {
  const std::string link = TemporaryPath("logs");
  std::filesystem::remove(link);
  std::filesystem::create_directory_symlink(LWSIM_TEST_DATA "/logs", link);
  return link + "/" + name;
}

inline std::string Sample(const std::string& name) {
  return internal::ReadTextFile(SamplePath(name)).value();
}

// "TITLE: CLIENTS TRANSACTIONS" for each result, or else the error.
inline std::vector<std::string> RunsIn(const Reading& reading) {
  if (!reading.status.ok()) return {std::string(reading.status.message())};
  std::vector<std::string> runs;
  for (const Result& one : reading.results) {
    runs.push_back(absl::StrCat(one.title, ": ", one.config.clients, " ",
                                one.transactions.value_or(0)));
  }
  return runs;
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_LOGS_LOG_SAMPLES_H_
