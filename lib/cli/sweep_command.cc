#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/sweep_arguments.h"
#include "cli/sweep_session.h"
#include "native/host.h"

namespace lwsim::internal {
namespace {

absl::Status CheckSweepOutput(const std::string& path, Format format) {
  if (format == kLwlockStats) {
    return absl::InvalidArgumentError(
        "--format lwlock-stats cannot go with -o, whose results do not keep "
        "each client's lines");
  }
  if (path == "-" || absl::EndsWithIgnoreCase(path, ".csv")) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-o names a file of JSON to resume from, not ", Quoted(path),
        "; --format json or csv writes to standard output"));
  }
  return CheckNotRedirectedTo(path);
}

absl::StatusOr<SweepSession::Options> ReadOptions(
    const SweepArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const Format format, ReadFormat(arguments));
  LWSIM_ASSIGN_OR_RETURN(const auto interval, ReadInterval(arguments));
  LWSIM_ASSIGN_OR_RETURN(const auto prefix, ReadLogPrefix(arguments));
  if (prefix && !arguments.print_commands) {
    LWSIM_RETURN_IF_ERROR(OutputFile::Create(*prefix + "-1").status());
  }
  int64_t jobs = HostCores();
  LWSIM_RETURN_IF_ERROR(ReadNumber<int64_t>("jobs (-j)", arguments.jobs, jobs));
  LWSIM_RETURN_IF_ERROR(CheckRange("jobs (-j)", jobs, 1, 4096));
  // In a line copied from pgbench, -j counts client threads, and may be large.
  jobs = std::min<int64_t>(jobs, HostCores());
  if (arguments.output) {
    LWSIM_RETURN_IF_ERROR(CheckSweepOutput(*arguments.output, format));
  }
  return SweepSession::Options{format, static_cast<size_t>(jobs), interval,
                               prefix};
}

// It may not be on the PATH, and may have a user's own designs built in.
std::string ThisProgram() {
  std::error_code error;
  const auto path = std::filesystem::read_symlink("/proc/self/exe", error);
  return error ? "lwsim" : path.string();
}

absl::Status ExecuteSweep(const SweepArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const SweepSession::Options options,
                         ReadOptions(arguments));
  LWSIM_ASSIGN_OR_RETURN(const std::vector<RunOptions> runs,
                         ExpandLists(arguments));
  LWSIM_ASSIGN_OR_RETURN(std::vector<SweepPoint> points, PlanSweep(runs));

  SweepSession session(std::move(points), options);
  if (arguments.output)
    LWSIM_RETURN_IF_ERROR(session.Resume(*arguments.output));
  return arguments.print_commands ? session.PrintCommands(ThisProgram())
                                  : session.Run();
}

}  // namespace

Action SweepCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareSweep, ExecuteSweep);
}

}  // namespace lwsim::internal
