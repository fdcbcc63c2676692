#include "config/config_file.h"

#include <filesystem>
#include <random>

#include "cli/command.h"
#include "config/config_line.h"
#include "config/config_settings.h"
#include "config/versions.h"
#include "formats/reader/json_reader.h"
#include "run/options.h"

namespace lwsim::test {
namespace {

using internal::SettingTexts;
using ::testing::IsSupersetOf;

// Writes the files in a new folder, and reads the first.
absl::StatusOr<internal::ServerConfig> ReadTree(
    const std::vector<std::pair<std::string, std::string>>& files) {
  const std::filesystem::path folder =
      ::testing::TempDir() + std::to_string(getpid()) + "-config";
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }
  const std::string first = folder / files.front().first;
  auto config = internal::ReadConfigFiles({&first, 1});
  std::filesystem::remove_all(folder);
  return config;
}

absl::StatusOr<SettingTexts> Configured(const std::string& text,
                                        RunOptions options = {}) {
  const auto config = ReadTree({{"a.conf", text}});
  if (!config.ok()) return config.status();
  const absl::Status added = internal::AddServerConfig(*config, options);
  if (!added.ok()) return added;
  return internal::Resolve(options).value().config.settings;
}

TEST(ConfigFile, ATunedServersFileIsReadAsTheServerReadsIt) {
  const Output output =
      Lwsim("run -s 1 --format json --server pg9.6 --config " LWSIM_TEST_DATA
            "/options/postgresql.conf");
  ASSERT_EQ(output.status, 0) << output.err;
  const Result result = internal::ParseResult(output.out).value();
  EXPECT_THAT(result.config.settings,
              IsSupersetOf(SettingTexts{{"shared_buffers", "4GB"},
                                        {"bgwriter_delay", "10ms"},
                                        {"bgwriter_lru_maxpages", "1000"},
                                        {"checkpoint_timeout", "30min"},
                                        {"wal_writer_delay", "50ms"},
                                        {"max_wal_size", "64GB"},
                                        {"checkpoint_segments", "1638"},
                                        {"checkpoint_completion_target", "0.5"},
                                        {"synchronous_commit", "on"}}));
  EXPECT_THAT(result.notes,
              ::testing::Contains(AllOf(
                  HasSubstr("max_connections"), HasSubstr("min_wal_size"),
                  ::testing::Not(HasSubstr("pg_stat_statements.track")))));
}

TEST(ConfigLine, UndoesQuotesAndEscapes) {
  for (const auto& [line, value] :
       std::vector<std::pair<std::string, std::string>>{
           {"Name=1", "1"},
           {"\tNAME\t1#c", "1"},
           {"name'a b'", "a b"},
           {"name = ''", ""},
           {"name = 'it''s # = ' # it's", "it's # = "},
           {R"(name = '\'\\\t\101\608\q')", "'\\\tA08q"},
           {"name = en_US.UTF-8", "en_US.UTF-8"}}) {
    const auto parsed = internal::ParseConfigLine(line);
    ASSERT_OK(parsed) << line;
    EXPECT_EQ(parsed->name, "name");
    EXPECT_EQ(parsed->value, value);
  }
}

TEST(ConfigLine, AnyTextReadsBackOnceQuoted) {
  constexpr std::string_view kLetters = "'\\#= \t07n";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    std::string quoted;
    for (size_t length = random() % 8; length > 0; --length) {
      text += kLetters[random() % kLetters.size()];
      if (text.back() == '\\') quoted += '\\';
      if (text.back() == '\'') quoted += random() % 2 == 0 ? '\\' : '\'';
      quoted += text.back();
    }
    EXPECT_EQ(internal::ParseConfigLine("a '" + quoted + "'#'").value().value,
              text);
  }
}

TEST(ConfigFile, AFaultNamesItsFileAndLine) {
  for (const auto& [line, message] :
       std::vector<std::pair<std::string, std::string>>{
           {"shared_buffers", "expected NAME = VALUE"},
           {"shared_buffers = # 1GB", "expected NAME = VALUE"},
           {"= 1GB", "expected NAME = VALUE"},
           {"shared_buffers = 4 GB", "needs single quotes"},
           {R"(datestyle = 'iso\')", "not closed"},
           {R"(shared_buffers = "4GB")", "plain single quotes"},
           {"datestyle = \u2018iso, mdy\u2019", "plain single quotes"},
           {"shared_buffers = 4gb", "unknown unit"},
           {"wrok_mem = 4MB", R"(did you mean "work_mem")"},
           {"include 'gone.conf'", "cannot read"},
           {"include_dir 'gone'", "cannot read"},
           {"include ''", "empty name"},
           {"include 'a.conf'", "include itself"},
           {"include_dir '.'", "include itself"}}) {
    EXPECT_THAT(ErrorOf(Configured("# first\n" + line)),
                AllOf(HasSubstr(R"(a.conf", line 2: )"), HasSubstr(message)));
  }
}

TEST(ConfigFile, IncludesAreReadInPlaceFromTheirOwnFolder) {
  const auto config =
      ReadTree({{"postgresql.conf",
                 "a 0\nb 0\nINCLUDE_DIR 'conf.d'\ninclude_if_exists gone\nc 0"},
                {"conf.d/b.conf", "a = b\nc = b\ninclude 'more/x'"},
                {"conf.d/Z.conf", "a = Z\nb = Z\nd = Z"},
                {"conf.d/more/x", "e = x"},
                {"conf.d/.hidden.conf", "bad"},
                {"conf.d/c.conf.bak", "bad"},
                {"conf.d/folder.conf/x.conf", "bad"},
                {"postgresql.auto.conf", "d = 'altered'"}});
  ASSERT_OK(config);
  std::vector<std::string> values;
  for (const auto& [name, value] : *config) values.push_back(value.text);
  EXPECT_THAT(values, ElementsAre("b", "Z", "0", "altered", "x"));
}

TEST(ConfigFile, IncludesNestTenDeep) {
  const auto chain = [](int depth) {
    std::vector<std::pair<std::string, std::string>> files;
    for (int i = 0; i <= depth; ++i) {
      files.emplace_back(std::to_string(i),
                         i < depth ? "include " + std::to_string(i + 1) : "");
    }
    return ReadTree(files);
  };
  EXPECT_OK(chain(10));
  EXPECT_THAT(ErrorOf(chain(11)), HasSubstr("10 deep"));
}

TEST(ConfigFile, ReadsAlikeAsWindowsSavesIt) {
  EXPECT_EQ(
      Configured("\xEF\xBB\xBFhot = off\r\n\r\nwal_buffers = 1MB\r\n").value(),
      Configured("hot = off\nwal_buffers = 1MB").value());
}

TEST(ConfigFile, WhatItOmitsIsTheRealServersDefault) {
  for (const auto& [server, buffers, segments] :
       std::vector<std::array<std::string, 3>>{{"pg7.2", "512kB", "3"},
                                               {"pg2011", "32MB", "3"},
                                               {"pg9.4", "128MB", "3"},
                                               {"pg9.6", "128MB", "25"},
                                               {"pg18", "128MB", "33"}}) {
    EXPECT_THAT(Configured("", {.server = server}).value(),
                IsSupersetOf(SettingTexts{{"shared_buffers", buffers},
                                          {"checkpoint_segments", segments},
                                          {"checkpoint_timeout", "5min"},
                                          {"synchronous_commit", "on"}}));
  }
}

TEST(ConfigFile, SetWinsOverItAndOnlyTheLastValueIsChecked) {
  EXPECT_THAT(
      Configured(
          "hot = maybe\nhot = n\nmax_wal_size = 8GB\nwal_buffers = 1MB",
          {.server = "pg18",
           .settings = {{"checkpoint_segments", "7"}, {"wal_buffers", "2MB"}}})
          .value(),
      IsSupersetOf(SettingTexts{{"hot", "off"},
                                {"checkpoint_segments", "7"},
                                {"wal_buffers", "2MB"}}));
}

TEST(ConfigFile, ASweepComparesFilesAndPrintsNoPassword) {
  const Output output = Lwsim(
      "sweep --print-commands --config " + WriteFile("a.conf", "hot = on") +
      " --config " +
      WriteFile("b.conf", "hot = off\nprimary_conninfo = 'password=secret'"));
  EXPECT_THAT(LinesOf(output.out),
              ElementsAre(HasSubstr("hot=on"),
                          HasSubstr("hot=off --set primary_conninfo= ")));
  EXPECT_THAT(output.err, HasSubstr("without effect: primary_conninfo."));
}

}  // namespace
}  // namespace lwsim::test
