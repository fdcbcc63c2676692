#include "config/option_table.h"

#include "cli/command.h"
#include "config/command_line.h"
#include "formats/reader/json_reader.h"
#include "run/options.h"

namespace lwsim::test {
namespace {

using internal::kRunOptions;
using internal::RunOption;

// Between them they change every option.
std::vector<RunOptions> ChangedOptions() {
  return {{.clients = 3,
           .scale = 2,
           .transactions = 7,
           .scripts = {"select-only@3", "simple-update"},
           .protocol = "prepared",
           .unlogged_tables = true,
           .random_seed = (uint64_t{1} << 63) + 1,
           .server = "pg18",
           .settings = {{"shared_buffers", "64MB"}, {"group_clear", "off"}},
           .locks = {{"ProcArray", "SpinLock"}, {"XidGen", "McsLock"}}},
          {.scale = 1,
           .seconds = 0.125,
           .rate = 100.5,
           .on = "opteron-32",
           .cores = 4,
           .fit = 2},
          {.scale = 100,
           .on = "smp-4",
           .schema = {WriteFile("option_schema.sql",
                                "CREATE TABLE t (id int PRIMARY KEY)")},
           .files = {WriteFile("option_script.sql",
                               "SELECT id FROM t WHERE id = :key") +
                     "@2"},
           .beside = {WriteFile("option_beside.sql", "BEGIN;")},
           .defines = {{"key", "3"}},
           .rows = {{"t", "5"}},
           .idle = 2},
          {.scale = 1,
           .on = "smp-4",
           .foreign_keys = true,
           .partitions = 2,
           .partition_method = "hash",
           .fillfactor = 90},
          {.scale = 1,
           .scripts = {"select-only"},
           .on = "smp-4",
           .steady = true,
           .what_if = {"free:ProcArray", "hold:XidGen=0.5"},
           .one_client_tps = 300}};
}

void ExpectSameOptions(const RunOptions& found, const RunOptions& wanted) {
  for (const RunOption& option : kRunOptions)
    EXPECT_EQ(option.ValuesIn(found), option.ValuesIn(wanted)) << option.key;
}

TEST(OptionTable, EveryRowHasASample) {
  for (const RunOption& option : kRunOptions) {
    EXPECT_THAT(ChangedOptions(),
                ::testing::Contains(::testing::Truly(
                    [&](auto& sample) { return option.IsChangedIn(sample); })))
        << "give " << option.key << " a value in ChangedOptions";
  }
}

TEST(OptionTable, EveryRowComesBackFromJson) {
  for (const RunOptions& options : ChangedOptions()) {
    Result result;
    result.source = "simulated";
    result.config = options;
    const auto read = internal::ParseResult(ToJson(result));
    ASSERT_OK(read);
    ExpectSameOptions(read->config, options);
  }
}

TEST(OptionTable, EveryRowComesBackFromTheCommandThatRepeatsIt) {
  for (const RunOptions& options : ChangedOptions()) {
    const Output output = Lwsim(
        internal::CommandLineFor(options, "x").substr(1) + " --format json");
    ASSERT_EQ(output.status, 0) << output.err;
    const auto read = internal::ParseResult(output.out);
    ASSERT_OK(read);
    RunOptions wanted = internal::Resolve(options).value().config;
    if (options.one_client_tps)  // Only a run finds it.
      wanted.settings["statement_cost"] =
          read->config.settings.at("statement_cost");
    ExpectSameOptions(read->config, wanted);
  }
}

TEST(CommandLine, QuotesAUsersText) {
  EXPECT_EQ(internal::CommandLineFor({.clients = 2, .on = "it's $(x).json"}),
            R"(lwsim run --on 'it'\''s $(x).json' -c 2)");
}

}  // namespace
}  // namespace lwsim::test
