#include <filesystem>

#include "absl/strings/str_format.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/curve_files.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "config/command_line.h"
#include "config/machine_settings.h"
#include "machine/machine_file.h"
#include "studies/calibration/fit_curves.h"
#include "studies/calibration/fit_study.h"
#include "studies/host/measure_host.h"

namespace lwsim::internal {
namespace {

struct CalibrateArguments : RunArguments {
  const std::optional<std::string>& on() const {
    return (*this)[&RunOptions::on].value;
  }

  std::vector<std::string> files;
  std::optional<std::string> output;
  bool host = false;
  bool quick = false;
};

void DeclareCalibrate(Grammar& grammar, CalibrateArguments& arguments) {
  grammar.Footer(
      "With files, it fits the machine of --on to your own curves of tps "
      "against\n"
      "clients, in minutes; the options of `lwsim run` say what was run. With "
      "none\n"
      "it fits opteron-32, or --on, to Haas 2011, in about an hour of CPU "
      "time.\n\n"
      "Example:\n  lwsim calibrate --host -o host.json\n"
      "  lwsim calibrate --on host.json --server pg18 -S -M prepared curve.csv "
      "-o mine.json");
  // clang-format off
  grammar.Operands("files", arguments.files, "Tables of clients and tps, or pgbench's output");
  grammar.Flag("--host", arguments.host, "Measure this machine");
  grammar.Flag("--quick", arguments.quick, "Search briefly, and confirm nothing");
  grammar.Value("-o,--output", "FILE", arguments.output, "The file to write, or - [host.json or fitted.json]");
  DeclareRunOptions(grammar, arguments, /*are_lists=*/false);
  grammar.Values("--config", "FILE", arguments.configs, "A postgresql.conf; --set wins over it");
  // clang-format on
}

constexpr std::string_view kStandardOutput = "-";

absl::Status CheckMachineOutput(const std::string& path,
                                const CalibrateArguments& arguments) {
  if (path == kStandardOutput) return absl::OkStatus();
  std::error_code ignored;
  if (!arguments.output && std::filesystem::exists(path, ignored)) {
    return absl::InvalidArgumentError(Quoted(path) +
                                      " exists; name it with -o to replace it");
  }
  LWSIM_RETURN_IF_ERROR(CheckNotRedirectedTo(path));
  std::vector<std::string> inputs = arguments.files;
  inputs.push_back(arguments.on().value_or(""));
  return CheckOutput(path, FileKind::kMachine, inputs);
}

absl::StatusOr<CurveFit> FitToFiles(const CalibrateArguments& arguments,
                                    const FitOptions& how) {
  LWSIM_ASSIGN_OR_RETURN(RunOptions options, ToRunOptions(arguments));
  if (SameName(options.on, "native")) {
    return absl::InvalidArgumentError(
        "--on must give a machine of the right shape to start from: a built-in "
        "one, or the file of `lwsim calibrate --host`");
  }
  if (options.one_client_tps || !options.what_if.empty()) {
    return absl::InvalidArgumentError(
        "the curves are of a real server, and give its one-client rate, so "
        "give "
        "neither --one-client-tps nor --what-if");
  }
  // The file that comes of this has the size and the figures that were given.
  LWSIM_ASSIGN_OR_RETURN(Machine base, MachineFor(options, {}));
  base.fits.clear();
  options.cores.reset();
  options.seconds.reset();
  options.transactions.reset();
  options.fit = 1;
  LWSIM_ASSIGN_OR_RETURN(const std::vector<Curve> curves,
                         ReadCurves(options, arguments.files));
  LWSIM_ASSIGN_OR_RETURN(CurveFit fit, FitToCurves(base, curves, how));
  fit.machine.description = "Fitted to curves of tps, from " + base.name;
  fit.machine.name = base.name + "-fitted";
  return fit;
}

absl::StatusOr<CurveFit> Calibrate(const CalibrateArguments& arguments) {
  const FitOptions how = {.quick = arguments.quick,
                          .hooks = {.on_progress =
                                        [](const Progress& /*progress*/) {
                                          return !Interrupted();
                                        }},
                          .log = [](const std::string& line) {
                            absl::FPrintF(stderr, "%s\n", line);
                          }};
  if (!arguments.files.empty()) return FitToFiles(arguments, how);
  LWSIM_ASSIGN_OR_RETURN(RunOptions options, ToRunOptions(arguments));
  options.on = RunOptions().on;
  if (CommandLineFor(options) != CommandLineFor({})) {
    return absl::InvalidArgumentError(
        "the options of a run describe curves, and no file of them is given");
  }
  CurveFit fit;
  if (arguments.host) {
    DieIfInterrupted();
    LWSIM_ASSIGN_OR_RETURN(fit.machine, MeasureHost());
    return fit;
  }
  LWSIM_ASSIGN_OR_RETURN(fit.machine,
                         LoadMachine(arguments.on().value_or("opteron-32")));
  LWSIM_ASSIGN_OR_RETURN(fit.machine, FitToStudy(fit.machine, how));
  return fit;
}

absl::Status ExecuteCalibrate(const CalibrateArguments& arguments) {
  if (arguments.host && (arguments.on() || !arguments.files.empty())) {
    return absl::InvalidArgumentError(
        arguments.on() ? "give either --host or --on, not both"
                       : "run --host first, and then give its file to --on "
                         "with the curves");
  }
  const std::string path =
      arguments.output.value_or(arguments.host ? "host.json" : "fitted.json");
  LWSIM_RETURN_IF_ERROR(CheckMachineOutput(path, arguments));
  LWSIM_ASSIGN_OR_RETURN(const CurveFit fit, Calibrate(arguments));
  if (Interrupted()) return absl::CancelledError("interrupted");
  if (path == kStandardOutput) {
    absl::FPrintF(stderr, "%s", fit.report);
    return Print(FormatMachine(fit.machine));
  }
  LWSIM_RETURN_IF_ERROR(WriteTextFile(path, FormatMachine(fit.machine)));
  return Print(absl::StrFormat("%sWrote %s; --on takes it.\n", fit.report,
                               Quoted(path)));
}

}  // namespace

Action CalibrateCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareCalibrate, ExecuteCalibrate);
}

}  // namespace lwsim::internal
