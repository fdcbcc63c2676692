#include "cli/trace_file.h"

#include "absl/strings/str_format.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "base/units.h"
#include "config/command_line.h"
#include "formats/chrome_trace.h"

namespace lwsim::internal {
namespace {

// Seconds, as for -T, unless it has a unit.
absl::Status ReadTime(const char* flag, const std::string& text, int64_t least,
                      std::chrono::nanoseconds& time) {
  constexpr int64_t kSecond = std::nano::den;
  const absl::StatusOr<int64_t> ns = ParseQuantity(text, kTimeUnits, kSecond);
  if (!ns.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, ": ", ns.status().message()));
  }
  if (*ns < least || *ns > 10'000'000 * kSecond) {
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " must be from ", FormatQuantity(least, kTimeUnits),
                     " to 10000000s, not ", Quoted(text)));
  }
  time = std::chrono::nanoseconds(*ns);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<TraceFile>> TraceFile::Create(
    const RunArguments& arguments, ResolvedRun& run, RunHooks& hooks) {
  if (!arguments.trace) {
    if (!arguments.trace_start && !arguments.trace_length) return nullptr;
    return absl::InvalidArgumentError(
        "--trace-start and --trace-length need --trace FILE");
  }
  if (run.config.steady) {
    return absl::InvalidArgumentError(
        "a steady run is partly fast-forwarded, and cannot be traced; give -T, "
        "and --trace-start or aged_transactions");
  }
  RunTrace::Window window;
  LWSIM_RETURN_IF_ERROR(ReadTime(
      "--trace-start", arguments.trace_start.value_or("0"), 0, window.start));
  LWSIM_RETURN_IF_ERROR(ReadTime("--trace-length",
                                 arguments.trace_length.value_or("50ms"), 1000,
                                 window.length));
  if (run.workload.duration && window.start >= *run.workload.duration) {
    return absl::InvalidArgumentError(
        "--trace-start must be before the end of the run (-T)");
  }
  LWSIM_RETURN_IF_ERROR(CheckOutput(*arguments.trace, FileKind::kTrace));
  LWSIM_RETURN_IF_ERROR(CheckNotRedirectedTo(*arguments.trace));
  auto file = std::make_unique<TraceFile>(*arguments.trace, run, window);
  run.workload.settings.track_lock_timing = true;
  file->trace_.Watch(hooks);
  return file;
}

void TraceFile::Amend(Result& result) const {
  for (LockCounts& lock : result.locks) {
    if (!was_timed_) lock.times.reset();
  }
  if (result.source == "native") {
    result.notes.emplace_back(
        "This run was traced, which lengthens each hold by reading the clock.");
  }
}

absl::Status TraceFile::Write(const Result& result) const {
  const std::string title =
      absl::StrCat(result.source == "native" ? "Measured: " : "Simulated: ",
                   CommandLineFor(WithoutDefaults(result.config)));
  LWSIM_RETURN_IF_ERROR(WriteTextFile(path_, ToChromeTrace(trace_, title)));
  if (trace_.is_cut_short()) {
    absl::FPrintF(
        stderr,
        "Note: The trace reached its million events after %.3f ms, "
        "and ends there.\n",
        static_cast<double>(trace_.end_ns() - trace_.begin_ns()) / 1e6);
  } else if (static_cast<double>(trace_.begin_ns()) / 1e9 >= result.seconds) {
    absl::FPrintF(stderr,
                  "Note: The trace is empty: the run ended before "
                  "--trace-start.\n");
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal
