#include "config/setting_parser.h"

#include "base/units.h"
#include "cli/command.h"
#include "config/command_line.h"
#include "config/setting_names.h"
#include "config/unmodelled_settings.h"
#include "formats/reader/json_reader.h"
#include "run/options.h"

namespace lwsim::test {
namespace {

using internal::Resolve;
using internal::SettingTexts;

TEST(Settings, TakeEveryValueThatPostgresqlTakes) {
  for (const auto& [name, text, spelled] :
       std::vector<std::array<std::string, 3>>{
           {"shared_buffers", "0x4000", "128MB"},
           {"shared_buffers", "040000", "128MB"},
           {"shared_buffers", "+.5GB", "512MB"},
           {"shared_buffers", "1e3MB", "1000MB"},
           {"shared_buffers", "1073741823", "8589934584kB"},
           {"wal_buffers", "0", "32kB"},
           {"wal_writer_flush_after", "4GB", "4GB"},
           {"bgwriter_lru_maxpages", "99.6", "100"},
           {"bgwriter_lru_maxpages", "1073741823", "1073741823"},
           {"synchronous_commit", "local", "on"},
           {"synchronous_commit", "Remote_Write", "on"},
           {"full_page_writes", "n", "off"},
           {"full_page_writes", "of", "off"},
           {"full_page_writes", "TR", "on"},
           {"statement_cost", "010us", "10us"}}) {  // Ours are never octal.
    const auto run = Resolve({.settings = {{name, text}}});
    ASSERT_OK(run) << name << "=" << text;
    EXPECT_EQ(run->config.settings.at(name), spelled);
  }
  for (const char* text : {"o", "", "onn", "2"})
    EXPECT_FALSE(Resolve({.settings = {{"hot", text}}}).ok()) << text;
  for (const char* text : {"", "0x", "089", "1e", "nan", "1e999", "GB"})
    EXPECT_FALSE(Resolve({.settings = {{"shared_buffers", text}}}).ok())
        << text;
}

TEST(Settings, MaxWalSizeSpacesCheckpointsByTheVersionsRule) {
  for (const auto& [server, size, segments] :
       std::vector<std::array<std::string, 3>>{
           {"pg18", "10GB", "336"},   // 640 / 1.9
           {"pg18", "10240", "336"},  // In MB,
           {"pg9.6", "640", "220"},   // or in segments: 640 / 2.9
           {"pg14", "2MB", "1"}}) {
    const auto run =
        Resolve({.server = server, .settings = {{"max_wal_size", size}}});
    ASSERT_OK(run);
    EXPECT_EQ(std::to_string(run->workload.settings.checkpoint_segments),
              segments);
    const auto again = Resolve(run->config);
    EXPECT_EQ(again.value().config.settings, run->config.settings);
    EXPECT_TRUE(again->notes.empty());
    EXPECT_THAT(internal::WithoutDefaults(run->config).settings,
                ElementsAre(::testing::Key("max_wal_size")));
  }
  EXPECT_THAT(Resolve({.settings = {{"checkpoint_segments", "3"},
                                    {"max_wal_size", "1GB"}}})
                  .value()
                  .notes,
              ElementsAre(HasSubstr("overrides checkpoint_segments")));
}

TEST(Settings, ThoseNotModelledChangeNothingAndAreNamedInOneNote) {
  const auto run = Resolve({.settings = {{"Max-Connections", "100"},
                                         {"wal_files", "8"},
                                         {"io_method", "worker"},
                                         {"auto_explain.log_analyze", "on"}}});
  ASSERT_OK(run);
  EXPECT_EQ(run->config.settings, Resolve({})->config.settings);
  EXPECT_THAT(run->notes,
              ElementsAre(HasSubstr("auto_explain.log_analyze, io_method, "
                                    "max_connections, wal_files.")));
  for (const std::string& name : internal::UnmodelledSettings()) {
    EXPECT_EQ(internal::KindOfSetting(name), internal::SettingKind::kUnmodelled)
        << name << " is modelled now, and should leave the list";
  }
}

TEST(Settings, MayBeFiguresOfTheMachine) {
  const auto run = Resolve({.on = "opteron-32",
                            .settings = {{"Wake_NS", "2us"},
                                         {"statement_ns", "1e4"},
                                         {"cores", "8"},
                                         {"read_ns", "[1, 2, 3, 4.5]"},
                                         {"write_ns", "70"}},
                            .fit = 2});
  ASSERT_OK(run);
  EXPECT_EQ(run->machine->wake_ns, 2000);  // Not the fit's.
  EXPECT_EQ(run->machine->Cores(), 8);
  EXPECT_THAT(run->machine->read_ns, ElementsAre(1, 2, 3, 4.5));
  EXPECT_THAT(run->machine->write_ns, ElementsAre(70, 70, 70, 70));
  EXPECT_EQ(run->workload.settings.statement_cost, 10us);
  EXPECT_EQ(internal::CommandLineFor(internal::WithoutDefaults(run->config)),
            "lwsim run --on opteron-32 --cores 8 --fits 2 -c 1 -t 10 "
            "--set read_ns=1/2/3/4.5 --set statement_ns=10000 "
            "--set wake_ns=2000 --set write_ns=70");
  for (const internal::Figure& figure : internal::Figures()) {
    const auto least = Resolve(
        {.on = "xeon-64",
         .settings = {{figure.name, internal::ExactNumber(figure.least)}}});
    ASSERT_OK(least) << figure.name;
    EXPECT_EQ(Resolve(least->config).value().config.settings,
              least->config.settings);
  }
}

TEST(Settings, ASweepOfAFigureNamesItRepeatsAndResumes) {
  const std::string path = WriteFile("figures.jsonl", "");
  const std::string sweep =
      "sweep --on xeon-64 -s 1 -t 3 --set wake_ns=2000,50000 -o " + path;
  EXPECT_THAT(Lwsim(sweep).out,
              AllOf(HasSubstr("wake_ns=2000"), HasSubstr("wake_ns=50000")));
  EXPECT_THAT(Lwsim(sweep).err, HasSubstr("already has 2 of the 2"));
  const std::vector<Result> results = internal::ReadResults(path).value();
  ASSERT_EQ(results.size(), 2);
  EXPECT_NE(results[0].tps, results[1].tps);
  EXPECT_EQ(ToJson(lwsim::Run(results[1].config).value()), ToJson(results[1]));
  EXPECT_THAT(ToText(results[1]), HasSubstr("wake_ns="));
}

TEST(Settings, OnlyTheChangedAreShownThoughTheRunCannotBeRepeatedHere) {
  const SettingTexts changed = {{"shared_buffers", "64MB"}};
  RunOptions config = Resolve({.on = "xeon-64", .settings = changed})->config;
  config.locks = {{"ProcArray", "TicketLock"}, {"NewLock", "SpinLock"}};
  config.scripts = {"mine.sql"};
  EXPECT_EQ(internal::WithoutDefaults(config).settings, changed);
  config.settings["of_a_later_release"] = "on";
  EXPECT_EQ(internal::WithoutDefaults(config).settings.size(), 2);
  config.on = "gone.json";
  const SettingTexts shown = internal::WithoutDefaults(config).settings;
  EXPECT_TRUE(shown.contains("shared_buffers"));
  EXPECT_FALSE(shown.contains("hot") || shown.contains("client_threads"));
}

TEST(Versions, AreSpelledAsForStats) {
  for (const char* name :
       {"18", "PG18", "18.1", "18beta1", "v18", "PostgreSQL 18.1"})
    EXPECT_EQ(Resolve({.server = name}).value().config.server, "pg18");
  EXPECT_EQ(Resolve({.server = "9.6.24"}).value().config.server, "pg9.6");
  for (int major = 10; major <= 18; ++major) {
    EXPECT_EQ(Resolve({.server = absl::StrCat(major)}).value().config.server,
              absl::StrCat("pg", major));
  }
  EXPECT_THAT(ErrorOf(Resolve({.server = "9.5"})),
              HasSubstr("between pg9.4 and pg9.6"));
  EXPECT_THAT(ErrorOf(Resolve({.server = "pg9.2"})),
              HasSubstr("between pg2012 and pg9.4"));
}

}  // namespace
}  // namespace lwsim::test
