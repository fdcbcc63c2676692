#include <algorithm>

#include "base/text_file.h"
#include "cli/command.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(Cli, BadInputExitsTwoAndNamesTheCause) {
  for (const auto& [line, message] :
       std::vector<std::pair<std::string, std::string>>{
           {"", "Subcommands"},
           {"rnu", R"(did you mean "run")"},
           {"run --clints 2", "--clints"},
           {"run -c 0", "clients (-c) must be from 1 to 8000, not 0"},
           {"run -c -3", "not -3"},
           {"run -c 8001", "8000"},
           {"run -c 99999999999", "clients (-c)"},
           {"run -c two", R"("two")"},
           {"run -s 10001", "scale (-s) must be from 1 to 10000"},
           {"run -T 0", "seconds (-T)"},
           {"run -T nan", "seconds (-T)"},
           {"run -t -1", "transactions (-t)"},
           {"run -T 1 -t 1", "not both"},
           {"run -R 0", "rate (-R)"},
           {"run -P 0", "progress (-P)"},
           {"run -b s", "unknown script"},
           {"run -b tpcb@0", "weight"},
           {"run -M prepard", R"(did you mean "prepared")"},
           {"run --random-seed -1", "--random-seed"},
           {"run --server pg2101", R"(did you mean "pg2011")"},
           {"run --on opteron32", R"(did you mean "opteron-32")"},
           {"run --cores 4", "simulated machine"},
           {"run --fits all", "simulated machine"},
           {"run --on xeon-64 --cores 1025", "1024"},
           {"run --on xeon-64 --fits 2", "the fit of xeon-64"},
           {"run --format jsn", R"(did you mean "json")"},
           {"run --set shared_buffers", "NAME=VALUE"},
           {"run --set shared_bufers=1GB", R"(did you mean "shared_buffers")"},
           {"run --set shared_buffers=1gig", "use one of B, kB, MB, GB, TB"},
           {"run --set shared_buffers=0", "128kB to 8TB"},
           {"run --set shared_buffers=1MB -c 100", "for 100 clients"},
           {"run --set wal_writer_delay=-5ms",
            "wal_writer_delay: must be from"},
           {"run --set statement_cost=5", "no unit"},
           {"run --set statement_repeats=1.5", "whole number"},
           {"run --set commit_record=maybe", "off, on"},
           {"run --set wake_ns=5", "figure of a simulated machine"},
           {"run --on xeon-64 --set wake_sn=5", R"(did you mean "wake_ns")"},
           {"run --on xeon-64 --set wake_ns=-5", "wake_ns must be from 0"},
           {"run --on xeon-64 --set read_ns=1/2", "one for each distance"},
           {"run --on xeon-64 --set cores=2 --cores 4", "not both"},
           {"run --config /no/such/file", "cannot read"},
           {"help rnu", R"(did you mean "run")"},
           {"run --lock ProcAray=SpinLock", R"(did you mean "ProcArray")"},
           {"run --lock all=SpinLck", R"(did you mean "SpinLock")"},
           {"run -l --log-prefix /no/such/log", "cannot write"},
           {"run --trace /no/such/file", "cannot write"},
           {"run --trace-length 1ms", "need --trace"},
           {"run --trace t --trace-length 0", "--trace-length must be from"},
           {"run --trace t --trace-start 5parsecs", "unknown unit"},
           {"run --trace t --trace-start 2 -T 1", "before the end"},
           {"sweep -c 1,,2", R"(-c has an empty value in "1,,2")"},
           {"sweep -c 1,two", R"("two")"},
           {"sweep -c 1,0", "not 0\n  in the point: lwsim run -c 0"},
           {"sweep --set shared_buffers=1GB,1gig", "unknown unit"},
           {"sweep --set shared_buffers", "NAME=VALUE"},
           {"sweep --on xeon-64,opteron32 --fits all", "did you mean"},
           {"sweep --fits all", "simulated machine"},
           {"sweep --cores 2,4", "simulated machine"},
           {"sweep --tables unloged", R"(did you mean "unlogged")"},
           {"sweep --random-seed time", "--random-seed"},
           {"sweep --seeds 0", "--seeds must be from 1"},
           {"sweep --seeds 1,2", "--random-seed 4,5,6"},
           {"sweep --seeds 100001", "100000"},
           {"sweep -j 0", "jobs (-j)"},
           {"sweep -o /no/such/file", "cannot write"},
           {"sweep -o /", "not a regular file"},
           {"sweep -o results.csv", "--format json or csv"},
           {"sweep -l --log-prefix /no/such/log", "cannot write"},
           {"report", "name a file"},
           {"report /no/such/file -o -", "cannot read"},
           {"report /dev/null -o -", "holds no results"},
           {"report x -o /no/such/file", "cannot write"},
           {"report x --format pdf", "html, csv"},
           {"report x --rows timeline", "--format csv"},
           {"validate pg2011-p-c9", "unknown case"},
           {"calibrate --host -o /no/such/file", "cannot write"},
           {"list setings", R"(did you mean "settings")"}}) {
    const Output output = Lwsim(line);
    EXPECT_EQ(output.status, 2) << line;
    EXPECT_EQ(output.out, "") << line;
    EXPECT_THAT(output.err, HasSubstr(message)) << line;
  }
}

TEST(Cli, SuggestsNothingThatIsFarOrOpposite) {
  for (const char* line :
       {"frobnicate", "run --set synchronous_commit=async", "run --set hot=o",
        "run --set fast_path=on", "run --set wal_turbo=1", "run --server pg19",
        "run --server pg9.2", "run --on xeon-32", "run --format xml",
        "run --lock all=Mutex", "run --fast", "sweep --tables logged"}) {
    const Output output = Lwsim(line);
    EXPECT_EQ(output.status, 2) << line;
    EXPECT_THAT(output.err, ::testing::Not(HasSubstr("did you mean")));
  }
}

TEST(Cli, EveryHelpHasAnExample) {
  for (const std::string command : {"run", "sweep", "explain", "plan", "report",
                                    "validate", "calibrate", "list"}) {
    const Output output = Lwsim(command + " --help");
    EXPECT_EQ(output.status, 0);
    EXPECT_THAT(output.out, HasSubstr("Example:\n  lwsim " + command));
  }
}

TEST(Cli, ListsWhatCanBeChosen) {
  EXPECT_THAT(Lwsim("list").out,
              AllOf(HasSubstr("pg2011"), HasSubstr("wal_writer_delay"),
                    HasSubstr("SpinLWLock"), HasSubstr("CLogControlLock"),
                    HasSubstr("xeon-64")));
}

TEST(Cli, RunsWithPgbenchsOptionsAndTheLastOfASettingCounts) {
  const std::string prefix = ::testing::TempDir() + "latencies";
  const Output output = Lwsim(
      "run -c3 -s 1 --transactions=7 -N -M extended --format json --set "
      "shared_buffers=1GB "
      "--set Shared_Buffers=64MB -l --log-prefix " +
      prefix);
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.out, AllOf(HasSubstr(R"("transactions":21)"),
                                HasSubstr(R"(["simple-update"])"),
                                HasSubstr(R"("shared_buffers":"64MB")")));
  const std::string log =
      internal::ReadTextFile(prefix + "." + std::to_string(getpid())).value();
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 21);
  EXPECT_THAT(log, ::testing::ContainsRegex("2 7 [0-9]+ 0 [0-9]{10} [0-9]+\n"));
}

TEST(Cli, SaysWhenThreadsOutnumberCores) {
  const std::string run = "run -s 1 -t 1 -S --set shared_buffers=1GB -c ";
  EXPECT_THAT(Lwsim(run + "1").out, ::testing::Not(HasSubstr("outnumber")));
  EXPECT_THAT(
      Lwsim(run + std::to_string(sysconf(_SC_NPROCESSORS_ONLN) + 1)).out,
      HasSubstr("outnumber"));
}

}  // namespace
}  // namespace lwsim::test
