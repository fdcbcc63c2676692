#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/command.h"
#include "cli/curve_files.h"
#include "machine/machine_file.h"
#include "workload/own_files.h"

namespace lwsim::test {
namespace {

// Each curve's points, or the error.
std::string PointsIn(const std::string& text) {
  const auto curves = internal::ReadCurves({}, {WriteFile("curve.txt", text)});
  if (!curves.ok()) return ErrorOf(curves);
  std::string points;
  for (const internal::Curve& curve : *curves) {
    for (const internal::CurvePoint& point : curve.points)
      absl::StrAppend(&points, point.clients, ":", point.tps, " ");
    points += "|";
  }
  return points;
}

TEST(Curves, ReadAlikeHoweverTheyWereSaved) {
  for (const char* text :
       {"clients,tps\n1,950.5\n8,7200\n", "1,950.5\n8,7200",
        "\uFEFFClients;TPS\r\n8;7200\r\n1;950,5\r\n;\r\n",
        "# host a\nthreads\tqps\n1\t950.5\n8\t7200\n",
        "tps,clients,note\n950.5,1,cold\n\"7,200\",8,\n",
        "| clients | tps |\n|---|---|\n| 1 | 950.5 |\n| 8 | 7200 |\n",
        "tps by clients\nHost 2, March\n\nclients,tps\n1,950.5\n8,7200\n",
        "```csv\nclients,tps\n1,950.5\n8,7200\n```\n",
        "clients,tps\n1,950.5\n8,7100\n8,7200\n8,9000\n"}) {
    EXPECT_EQ(PointsIn(text), "1:950.5 8:7200 |") << text;
  }
}

TEST(Curves, AreToldApartByWhatWasRun) {
  EXPECT_EQ(PointsIn("workload,clients,tps\nselect-only,1,10\ntpcb-like,1,2\n"
                     "select-only,2,19\ntpcb-like,2,3\n"),
            "1:10 2:19 |1:2 2:3 |");
}

TEST(Curves, ComeFromPgbenchsOwnOutput) {
  std::string text;
  for (const int clients : {1, 4}) {
    absl::StrAppend(
        &text,
        "transaction type: <builtin: select only>\nscaling factor: 10\n"
        "query mode: prepared\nnumber of clients: ",
        clients,
        "\nnumber of threads: 1\nduration: 10 s\n"
        "number of transactions actually processed: ",
        clients * 1000, "\ntps = ", clients * 100,
        ".0 (without initial connection time)\n");
  }
  EXPECT_EQ(PointsIn(text), "1:100 4:400 |");
}

TEST(Curves, AFaultNamesItsCause) {
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {"clients,tps\n1,10\n2,fast\n", "line 3: tps must be a number"},
           {"clients,tps\n1.5,10\n", "clients must be a whole number"},
           {"clients,tps\n1,10\n2,1,900\n", "a comma in a number"},
           {"clients;tps\n1;1,900\n", "ambiguous"},
           {"clients,tps,qps\n1,2,3\n", "exactly one column"},
           {"clients,tps\n1,10\n", "needs two or more"},
           {"clients,tps\n", "no rows"},
           {"users,latency\n1,10\n", "neither pgbench's output"}}) {
    EXPECT_THAT(PointsIn(text), HasSubstr(message));
  }
}

// Simulates a select-only curve of `real`, then fits its machine to that curve
// without being told its settings.
Output CalibrateOnOwnCurve(RunOptions real, const std::vector<int>& clients,
                           const std::string& path) {
  real.scale = 1;
  real.scripts = {"select-only"};
  real.steady = true;
  std::string csv = "clients,tps\n";
  for (const int count : clients) {
    real.clients = count;
    absl::StrAppend(&csv, count, ",", TpsOf(real), "\n");
  }
  return Lwsim(absl::StrCat("calibrate --quick -S -s 1 --cores ",
                            real.cores.value_or(1), " --on ", real.on, " ",
                            WriteFile("curve.csv", csv), " -o ", path));
}

// The "real" server is the same machine with a clock that falls under load.
TEST(Calibrate, FindsAHiddenFigureAndTestsItOnPointsLeftOut) {
  const std::string path = TemporaryPath("fitted.json");
  const Output output =
      CalibrateOnOwnCurve({.on = kRoundMachine,
                           .settings = {{"full_load_slowdown", "1.4"}},
                           .cores = 4},
                          {1, 2, 3, 4, 5}, path);
  ASSERT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(output.out, HasSubstr("Points left out (1)"));
  const internal::Machine machine = internal::LoadMachine(path).value();
  EXPECT_NEAR(machine.fits.at(0).at("full_load_slowdown"), 1.4, 0.2);
  EXPECT_LT(machine.validation.reads.worst_error, 0.05);

  const auto notes = [&](int clients, const char* script) {
    return absl::StrJoin(MustRun({.clients = clients,
                                  .scale = 1,
                                  .transactions = 5,
                                  .scripts = {script},
                                  .on = path})
                             .notes,
                         " ");
  };
  EXPECT_THAT(notes(5, "select-only"),
              AllOf(HasSubstr("its median error was"),
                    ::testing::Not(HasSubstr("outside"))));
  EXPECT_THAT(notes(6, "select-only"), HasSubstr("more than 5 clients"));
  EXPECT_THAT(notes(5, "tpcb-like"),
              HasSubstr("not been compared with a real one on workloads that"));
}

// Here the backends of the "real" server have five times the data.
TEST(Calibrate, FollowsARateThatFallsFarPastTheCores) {
  const std::string path = TemporaryPath("fitted.json");
  const Output output = CalibrateOnOwnCurve(
      {.on = "x86-server", .settings = {{"backend_kb", "200"}}, .cores = 2},
      {1, 2, 8, 24, 48}, path);
  ASSERT_EQ(output.status, 0) << output.err;
  const internal::Machine machine = internal::LoadMachine(path).value();
  EXPECT_NEAR(machine.fits.at(0).at("backend_kb"), 200, 80);
  EXPECT_LT(machine.validation.reads.worst_error, 0.1) << output.out;
}

}  // namespace
}  // namespace lwsim::test
