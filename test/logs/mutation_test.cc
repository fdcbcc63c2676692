// Whatever is done to a file, its readers give figures that can be stored and
// read again, or an error. fuzz.sh searches further.

#include <filesystem>
#include <set>

#include "formats/reader/json_reader.h"
#include "logs/log_samples.h"
#include "machine/latency_matrix.h"
#include "machine/machine_file.h"

namespace lwsim::test {
namespace {

std::string Mutated(std::string text, internal::Random& random) {
  const std::vector<std::string> insertions = {
      "\n", "|", ",", "\"", " ", "0", "-", "nan", "1e300", "99999999999"};
  for (uint64_t edits = 1 + random.Below(4); edits > 0; --edits) {
    const size_t at = random.Below(text.size() + 1);
    const size_t length = random.Below(60);
    const uint64_t how = random.Below(3);
    if (how == 0) {
      text.erase(at, length);
    } else if (how == 1) {
      text.insert(random.Below(text.size() + 1), text.substr(at, length));
    } else {
      text.insert(at, insertions[random.Below(insertions.size())]);
    }
  }
  return text;
}

std::vector<std::string> MutationsOf(const char* folder) {
  const std::filesystem::directory_iterator files(folder);
  internal::Random random(1, 0);
  std::vector<std::string> texts;
  for (const auto& file : std::set(begin(files), end(files))) {
    if (file.path().extension() == ".tgz") continue;
    const std::string clean = internal::ReadTextFile(file.path()).value();
    for (int i = 0; i < 40; ++i) texts.push_back(Mutated(clean, random));
  }
  return texts;
}

TEST(MutatedFiles, GiveResultsThatSurviveARoundTrip) {
  for (const std::string& text : MutationsOf(LWSIM_TEST_DATA "/logs")) {
    const Reading reading = ReadLog(text);
    ASSERT_EQ(reading.results.empty(), absl::IsInvalidArgument(reading.status))
        << text;
    for (const Result& result : reading.results) {
      const auto back = internal::ParseResult(ToJson(result));
      ASSERT_OK(back) << text;
      ASSERT_EQ(std::pair(back->tps, back->transactions),
                std::pair(result.tps, result.transactions))
          << text;
    }
  }
}

TEST(MutatedFiles, GiveAMachineThatSurvivesARoundTrip) {
  const internal::Machine base = internal::LoadMachine("epyc-2").value();
  for (const std::string& text : MutationsOf(LWSIM_TEST_DATA "/latencies")) {
    const auto machine = internal::ParseLatencyMatrix(text, base);
    if (absl::IsInvalidArgument(machine.status())) continue;
    ASSERT_OK(internal::ParseMachine(internal::FormatMachine(*machine)))
        << text;
  }
}

}  // namespace
}  // namespace lwsim::test
