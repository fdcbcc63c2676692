#include <filesystem>

#include "absl/strings/str_format.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "machine/machine_file.h"
#include "studies/calibration/fit_study.h"
#include "studies/host/measure_host.h"

namespace lwsim::internal {
namespace {

struct CalibrateArguments {
  std::optional<std::string> on;
  std::optional<std::string> output;
  bool host = false;
  bool quick = false;
};

void DeclareCalibrate(Grammar& grammar, CalibrateArguments& arguments) {
  grammar.Footer(
      "Measuring takes seconds. Fitting takes about an hour of CPU time.\n\n"
      "Example:\n  lwsim calibrate --host -o mine.json");
  grammar.Flag("--host", arguments.host, "Measure this machine");
  grammar.Value("--on", "MACHINE", arguments.on,
                "The machine to fit [opteron-32]");
  grammar.Flag("--quick", arguments.quick,
               "Search briefly, and confirm nothing");
  grammar.Value("-o,--output", "FILE", arguments.output,
                "The file to write, or - [host.json or fitted.json]");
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
  return CheckOutput(path, FileKind::kMachine, {{arguments.on.value_or("")}});
}

absl::StatusOr<Machine> Calibrate(const CalibrateArguments& arguments) {
  if (arguments.host) {
    DieIfInterrupted();
    return MeasureHost();
  }
  LWSIM_ASSIGN_OR_RETURN(Machine machine,
                         LoadMachine(arguments.on.value_or("opteron-32")));
  return FitToStudy(machine, {.quick = arguments.quick,
                              .hooks = {.on_progress =
                                            [](const Progress& /*progress*/) {
                                              return !Interrupted();
                                            }},
                              .log = [](const std::string& line) {
                                absl::FPrintF(stderr, "%s\n", line);
                              }});
}

absl::Status ExecuteCalibrate(const CalibrateArguments& arguments) {
  if (arguments.host && arguments.on) {
    return absl::InvalidArgumentError("give either --host or --on, not both");
  }
  const std::string path =
      arguments.output.value_or(arguments.host ? "host.json" : "fitted.json");
  LWSIM_RETURN_IF_ERROR(CheckMachineOutput(path, arguments));
  LWSIM_ASSIGN_OR_RETURN(const Machine machine, Calibrate(arguments));
  if (Interrupted()) return absl::CancelledError("interrupted");
  if (path == kStandardOutput) return Print(FormatMachine(machine));
  LWSIM_RETURN_IF_ERROR(WriteTextFile(path, FormatMachine(machine)));
  return Print(absl::StrFormat("Wrote %s; --on takes it.\n", Quoted(path)));
}

}  // namespace

Action CalibrateCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareCalibrate, ExecuteCalibrate);
}

}  // namespace lwsim::internal
