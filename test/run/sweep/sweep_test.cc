// ThreadSanitizer runs these too, so none simulates; test/cli/resume_test.sh
// does.

#include "run/sweep/sweep.h"

#include <atomic>
#include <latch>

#include "absl/strings/str_cat.h"
#include "base/text_file.h"
#include "cli/command.h"
#include "config/command_line.h"
#include "formats/reader/json_reader.h"
#include "report/text/sweep_summary.h"
#include "run/options.h"
#include "run/sweep/sweep_file.h"
#include "run/sweep/sweep_progress.h"

namespace lwsim::test {
namespace {

using internal::PlanSweep;
using internal::SweepFile;
using internal::SweepPoint;

// The arguments of each command, between "run" and the format.
std::vector<std::string> PointsOf(const std::string& arguments) {
  const Output output = Lwsim("sweep --print-commands " + arguments);
  EXPECT_EQ(output.status, 0) << output.err;
  std::vector<std::string> points = LinesOf(output.out);
  for (std::string& point : points) {
    point = point.substr(0, point.rfind(" --format json"))
                .substr(point.find(" run ") + 5);
  }
  return points;
}

std::string Contents(const std::string& path) {
  return internal::ReadTextFile(path).value();
}

Result RunOf(int clients, uint64_t seed, double tps) {
  Result result;
  result.source = "simulated";
  result.config = {
      .clients = clients, .seconds = 2, .random_seed = seed, .on = "m"};
  result.tps = tps;
  result.transactions = 1000;
  return result;
}

TEST(SweepLists, GiveEveryCombinationOnce) {
  EXPECT_THAT(
      PointsOf("-c 1,8,1 --set commit_record=on,TRUE,off --random-seed 7"),
      ElementsAre("-c 1 --random-seed 7 --set commit_record=on",
                  "-c 8 --random-seed 7 --set commit_record=on",
                  "-c 1 --random-seed 7 --set commit_record=off",
                  "-c 8 --random-seed 7 --set commit_record=off"));
  EXPECT_THAT(PointsOf("--tables permanent,unlogged --seeds 2 --random-seed 4"),
              ElementsAre("-c 1 --random-seed 4", "-c 1 --random-seed 5",
                          "-c 1 --unlogged-tables --random-seed 4",
                          "-c 1 --unlogged-tables --random-seed 5"));
  EXPECT_THAT(PointsOf("-b tpcb@1,tpcb@9 -b select -T 0.10000000000000002"),
              ElementsAre("-c 1 -T 0.10000000000000002 -b tpcb@1 -b select",
                          "-c 1 -T 0.10000000000000002 -b tpcb@9 -b select"));
}

TEST(SweepLists, ARepeatedOptionAddsToItsList) {
  EXPECT_THAT(PointsOf("-c 1 -c 2,3"), ElementsAre("-c 1", "-c 2", "-c 3"));
  EXPECT_THAT(PointsOf("--set hot=off --set HOT=on"),
              ElementsAre("-c 1 --set hot=off", "-c 1 --set hot=on"));
  EXPECT_THAT(
      PointsOf("--lock XidGen=SpinLock --lock XidGenLock=McsLock"),
      ElementsAre("-c 1 --lock XidGen=SpinLock", "-c 1 --lock XidGen=McsLock"));
}

TEST(SweepLists, FiguresApplyOnlyToSimulatedMachines) {
  EXPECT_THAT(PointsOf("--on native --on xeon-64 --set wake_ns=1,2"),
              ElementsAre("-c 1", "--on xeon-64 -c 1 --set wake_ns=1",
                          "--on xeon-64 -c 1 --set wake_ns=2"));
}

TEST(SweepLists, FitsAndCoresApplyToEachMachineThatHasThem) {
  const std::vector<std::string> points =
      PointsOf("--on native,xeon-64,opteron-32 --fits all --cores 8");
  ASSERT_GT(points.size(), 3);
  EXPECT_THAT(std::vector(points.begin(), points.begin() + 4),
              ElementsAre("-c 1", "--on xeon-64 --cores 8 -c 1",
                          "--on opteron-32 --cores 8 -c 1",
                          "--on opteron-32 --cores 8 --fits 2 -c 1"));
}

TEST(SweepLists, AFilesNameMayHaveACommaButNoLineBreak) {
  const std::string machine = Contents(kRoundMachine);
  const std::string path = WriteFile("a,b.json", machine);
  EXPECT_THAT(PointsOf("--on " + path), ElementsAre("--on " + path + " -c 1"));
  std::string escaped = path;
  EXPECT_EQ(
      PointsOf("--on xeon-64," + escaped.insert(path.rfind(','), "\\")).size(),
      2);
  EXPECT_EQ(
      Lwsim("sweep --print-commands --on " + WriteFile("a\nb.json", machine))
          .status,
      2);
}

TEST(Sweep, RunsSimulationsTogetherAndThenEachNativePointAlone) {
  const std::vector<RunOptions> options = {{.clients = 1, .random_seed = 2},
                                           {.scale = 1, .on = "xeon-64"},
                                           {.clients = 2},
                                           {.scale = 2, .on = "xeon-64"}};
  std::latch both_simulations(2);
  std::atomic<int> running = 0;
  std::vector<size_t> natives;
  internal::ForEachPoint(*PlanSweep(options), {0, 1, 2, 3}, 4, [&](size_t i) {
    const int others = running++;
    if (i % 2 == 1) {
      both_simulations.arrive_and_wait();
    } else {
      EXPECT_TRUE(others == 0 && both_simulations.try_wait());
      natives.push_back(i);
    }
    --running;
  });
  EXPECT_THAT(natives, ElementsAre(2, 0));  // A seed at a time.
}

TEST(Sweep, ResumesWithOnlyWhatTheFileLacks) {
  const std::string path = WriteFile("resumed.jsonl", "");
  const std::string sweep = "sweep -s 1 -t 1 --format json -o " + path;
  ASSERT_EQ(Lwsim(sweep + " --set shared_buffers=1GB").status, 0);
  const std::string first = Contents(path);
  const Output output = Lwsim(sweep + " --set Shared_Buffers=1024MB -c 1,2");
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.err, HasSubstr("already has 1 of the 2 points"));
  EXPECT_THAT(Contents(path), ::testing::StartsWith(first));
  EXPECT_EQ(Contents(path), output.out);
  EXPECT_EQ(LinesOf(output.out).size(), 2);

  Result cut_short = internal::ParseResult(first).value();
  cut_short.interrupted = true;
  EXPECT_EQ(PointsOf("-s 1 -t 1 --set shared_buffers=1GB -o " +
                     WriteFile("interrupted.jsonl", ToJson(cut_short)))
                .size(),
            1);
}

TEST(Sweep, RefusesToResumeOnAMachineThatHasChanged) {
  Result result = RunOf(1, 1, 1);
  result.config = internal::Resolve({.on = "xeon-64"})->config;
  result.machine["statement_ns"] = {1};
  const Output output =
      Lwsim("sweep --on xeon-64 -o " + WriteFile("changed", ToJson(result)));
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err, HasSubstr("line 1: the statement_ns of"));
}

absl::StatusOr<std::unique_ptr<SweepFile>> Open(const std::string& path,
                                                int* results = nullptr) {
  return SweepFile::Open(path, [results](const Result&) {
    if (results != nullptr) ++*results;
    return absl::OkStatus();
  });
}

TEST(SweepFile, KeepsWholeResultsWhereverTheLastWasCut) {
  const std::string line = ToJson(RunOf(1, 1, 5));
  for (const size_t size : {size_t{0}, size_t{1}, size_t{12}, line.size() / 2,
                            line.size() - 2, line.size() - 1}) {
    const std::string path = WriteFile("torn", line + line.substr(0, size));
    const bool is_whole = size == line.size() - 1;
    int results = 0;
    const auto file = Open(path, &results);
    ASSERT_OK(file);
    EXPECT_OK((*file)->Append("new\n"));
    EXPECT_EQ(results, is_whole ? 2 : 1);
    EXPECT_EQ(Contents(path), line + (is_whole ? line : "") + "new\n");
  }
  const std::string zeros = WriteFile("zeros", line + std::string(9, '\0'));
  EXPECT_OK(Open(zeros));
  EXPECT_EQ(Contents(zeros), line);
}

TEST(SweepFile, LeavesWhatItDidNotWrite) {
  const std::string line = ToJson(RunOf(1, 1, 5));
  for (const std::string& text :
       {"\nmy notes" + std::string(), line + R"({"format": 1, "figures")",
        absl::StrCat(line, line.substr(0, 40), "\n", line)}) {
    const std::string path = WriteFile("foreign", text);
    EXPECT_THAT(ErrorOf(Open(path)),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("line 2")));
    EXPECT_EQ(Contents(path), text);
  }
}

TEST(SweepFile, HasOneWriterAtATime) {
  const std::string path = WriteFile("shared", "");
  auto first = Open(path);
  EXPECT_THAT(ErrorOf(Open(path)), HasSubstr("another sweep is writing"));
  first->reset();
  EXPECT_OK(Open(path));
}

TEST(SweepProgress, ReckonsEachPlatformByItsOwnPace) {
  const std::vector<SweepPoint> points = {{{}, "", true, 1},
                                          {{}, "", true, 2},
                                          {{}, "", true, 4},
                                          {{.seconds = 20}, "", false, 20}};
  internal::SweepProgress progress(points, std::vector<size_t>{0, 1, 3}, 100);
  EXPECT_EQ(progress.Describe(), "1 of 4 points done, at least 20 s left");
  progress.Advance(0, 0.5, 105);
  EXPECT_EQ(progress.Describe(), "1 of 4 points done, about 45 s left");
  progress.Finish(0, 400);
  EXPECT_EQ(progress.Describe(), "2 of 4 points done, about 10 min left");
}

TEST(SweepSummary, NamesWhatVariesAndGivesEachRange) {
  std::vector<Result> results = {RunOf(8, 1, 100), RunOf(1, 1, 20),
                                 RunOf(8, 2, 110), RunOf(8, 1, 90)};
  for (Result& result : results)
    result.config.settings = {{"a", "on"}, {"b", "1"}};
  results[3].config.settings = {{"a", "off"}, {"b", "2"}};
  results[3].locks = {{.lock = "A", .label = "ALock", .wait_ns = 1'000'000},
                      {.lock = "B", .label = "BLock", .wait_ns = 2'500'000}};
  EXPECT_EQ(
      internal::FormatSweep(internal::GroupIntoCases(results, {"a"})),
      R"(Simulated: pg2011, m, tpcb-like, permanent, scale 100, simple protocol, 2 s

       clients  runs  mean tps  least  greatest  most waited for  us/txn
a=on         1     1      20.0   20.0      20.0                -     0.0
             8     2     105.0  100.0     110.0                -     0.0
a=off        8     1      90.0   90.0      90.0            BLock     2.5
)");
  results[3].config.settings["a"] = std::string(40, 'x');
  for (const std::string& line : LinesOf(
           internal::FormatSweep(internal::GroupIntoCases(results, {"a"})))) {
    EXPECT_LT(line.size(), 80) << line;
  }
}

TEST(CommandLine, LeavesOutTheSettingsThatFollowFromTheRest) {
  const RunOptions given = {.on = "xeon-64",
                            .server = "pg18",
                            .settings = {{"shared_buffers", "64MB"}}};
  EXPECT_EQ(
      internal::WithoutDefaults(internal::Resolve(given)->config).settings,
      given.settings);
}

}  // namespace
}  // namespace lwsim::test
