// The two promises: what release 1.0 stored still opens whole, and every name
// and flag that it had still exists.

#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "base/text_file.h"
#include "cli/command.h"
#include "formats/reader/json_reader.h"
#include "machine/machine_file.h"
#include "run/options.h"
#include "studies/validation/validation.h"

namespace lwsim::test {
namespace {

std::string StoredPath(const std::string& name) {
  return LWSIM_TEST_DATA "/releases/1.0/" + name;
}

std::string StoredText(const std::string& name) {
  return internal::ReadTextFile(StoredPath(name)).value();
}

std::vector<std::string> StoredLines(const std::string& name) {
  std::vector<std::string> lines = LinesOf(StoredText(name));
  EXPECT_FALSE(lines.empty()) << name;
  return lines;
}

// Later releases may add to a file, but neither lose nor change a value.
void ExpectKept(const std::string& then, const std::string& now) {
  const nlohmann::json before = nlohmann::json::parse(then);
  for (const auto& change :
       nlohmann::json::diff(before, nlohmann::json::parse(now))) {
    EXPECT_EQ(change.at("op"), "add") << change;
  }
}

TEST(Release1, ResultsOpenWhole) {
  for (const char* name :
       {"native.json", "simulated.json", "log.json", "sweep.jsonl"}) {
    for (const std::string& line : StoredLines(name)) {
      const absl::StatusOr<Result> result = internal::ParseResult(line);
      ASSERT_OK(result) << name;
      ExpectKept(line, ToJson(*result));
    }
    EXPECT_EQ(Lwsim("report -o - " + StoredPath(name)).status, 0) << name;
  }
}

TEST(Release1, MachinesOpenWhole) {
  for (const char* name : {"opteron-32.json", "host.json"}) {
    const auto machine = internal::LoadMachine(StoredPath(name));
    ASSERT_OK(machine);
    ExpectKept(StoredText(name), internal::FormatMachine(*machine));
  }
}

TEST(Release1, EachConfigRunsAgainWithTheSameSettings) {
  for (const char* name : {"native.json", "simulated.json", "sweep.jsonl"}) {
    for (const std::string& line : StoredLines(name)) {
      const RunOptions config = internal::ParseResult(line).value().config;
      const auto run = internal::Resolve(config);
      ASSERT_OK(run) << name;
      EXPECT_THAT(run->config.settings,
                  ::testing::IsSupersetOf(config.settings));
      const absl::StatusOr<Result> again = lwsim::Run(config);
      ASSERT_OK(again) << name;
      EXPECT_GT(again->transactions, 0);
    }
  }
}

void ExpectNothingToRun(const std::string& results) {
  const std::string path = WriteFile("release.jsonl", results);
  const Output output = Lwsim(
      "sweep --on xeon-64 -s 1 -t 2 -c 1 --server pg2011,pg18 "
      "--set group_clear=off,on -o " +
      path);
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.err, HasSubstr("already has 4 of the 4 points"));
  EXPECT_EQ(internal::ReadTextFile(path).value(), results);
}

TEST(Release1, ItsSweepResumesWithNothingRerun) {
  ExpectNothingToRun(StoredText("sweep.jsonl"));
}

TEST(Release1, ItsSweepResumesThoughSettingsHaveBeenAddedSince) {
  std::string older;
  for (const std::string& line : StoredLines("sweep.jsonl")) {
    Result result = internal::ParseResult(line).value();
    // Defaults of lwsim, of the version, of the machine, and one worked out.
    for (const char* name : {"hot", "slru_banks", "client_cost", "wal_buffers"})
      ASSERT_EQ(result.config.settings.erase(name), 1);
    older += ToJson(result);
  }
  ExpectNothingToRun(older);
}

TEST(Release1, ItsSweepGoesOnWithItsOwnMachine) {
  std::vector<std::string> lines = StoredLines("sweep.jsonl");
  const Result dropped = internal::ParseResult(lines.back()).value();
  lines.pop_back();
  const std::string path =
      WriteFile("release.jsonl", absl::StrJoin(lines, "\n") + "\n");
  const Output output = Lwsim(
      "sweep --on xeon-64 -s 1 -t 2 -c 1 --server pg2011,pg18 "
      "--set group_clear=off,on -o " +
      path);
  EXPECT_THAT(output.err, AllOf(HasSubstr("keeps the earlier figures"),
                                HasSubstr("already has 3 of the 4 points")));
  lines = LinesOf(internal::ReadTextFile(path).value());
  ASSERT_EQ(lines.size(), 4);
  EXPECT_THAT(internal::ParseResult(lines.back()).value().machine,
              ::testing::IsSupersetOf(dropped.machine));
}

TEST(Release1, EveryNameStillExists) {
  const auto settings = internal::Resolve({}).value().config.settings;
  for (const std::string& name : StoredLines("settings.txt"))
    EXPECT_TRUE(settings.contains(name)) << name;
  for (const std::string& name : StoredLines("servers.txt"))
    EXPECT_OK(internal::Resolve({.server = name}));
  for (const std::string& name : StoredLines("machines.txt"))
    EXPECT_OK(internal::Resolve({.on = name}));
  for (const std::string& name : StoredLines("locks.txt"))
    EXPECT_OK(internal::Resolve({.locks = {{name, "SpinLWLock"}}}));
  for (const std::string& name : StoredLines("designs.txt"))
    EXPECT_OK(internal::Resolve({.locks = {{"XidGen", name}}}));
  EXPECT_OK(internal::SelectCases(StoredLines("cases.txt")));
}

TEST(Release1, EveryFlagStillExists) {
  std::map<std::string, std::string> helps;
  for (const std::string& line : StoredLines("flags.txt")) {
    const std::pair<std::string, std::string> words = absl::StrSplit(line, ' ');
    std::string& help = helps[words.first];
    if (help.empty()) help = Lwsim(words.first + " --help").out;
    EXPECT_THAT(help, ::testing::ContainsRegex("\n +(-[^ ]+, *)*" +
                                               words.second + "[ ,\n]"))
        << line;
  }
}

}  // namespace
}  // namespace lwsim::test
