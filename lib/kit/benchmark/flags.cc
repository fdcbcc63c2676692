#include "kit/benchmark/flags.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "kit/benchmark/library_version.h"
#include "kit/mix_text.h"
#include "machine/machine_file.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

constexpr std::string_view kOurPrefix = "--lwsim_";
constexpr const char* kMinTime = "benchmark_min_time";

// "2" and "2s" are seconds. "2x" counts iterations, of which each of our cases
// has one, so it leaves the window alone.
absl::Status ReadWindow(const std::string& text, nanoseconds& window) {
  const bool has_unit = text.ends_with('s') || text.ends_with('x');
  double number = 0;
  if (!absl::SimpleAtod(text.substr(0, text.size() - (has_unit ? 1 : 0)),
                        &number) ||
      !(number >= 0 && number <= 1e6)) {
    return absl::InvalidArgumentError(
        "--benchmark_min_time must be seconds, such as 2 or 0.5s, not " +
        Quoted(text));
  }
  if (!text.ends_with('x')) {
    window = nanoseconds(std::llround(std::max(number, 1e-3) * 1e9));
  }
  return absl::OkStatus();
}

absl::Status ReadOurFlag(const std::string& argument, BenchmarkFlags& flags) {
  const std::pair<std::string, std::string> name_and_value =
      absl::StrSplit(argument, absl::MaxSplits('=', 1));
  const auto& [name, value] = name_and_value;
  LWSIM_ASSIGN_OR_RETURN(const size_t which,
                         FindName("flag", name,
                                  {"--lwsim_machine", "--lwsim_hold",
                                   "--lwsim_think", "--lwsim_writes"}));
  if (value.empty()) {
    return absl::InvalidArgumentError(name + " needs a value, after an =");
  }
  if (which == 0) {
    flags.machine = value;
    return absl::OkStatus();
  }
  absl::StrAppend(&flags.pacing, flags.pacing.empty() ? "" : " ", argument);
  absl::Status status =
      which == 3 ? ReadShare(value, flags.writes)
                 : ReadPause(value, which == 1 ? flags.hold : flags.think);
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(name, " ", status.message()));
}

absl::Status ReadInto(BenchmarkFlags& flags,
                      std::span<const std::string> arguments) {
  if (const auto min_time = LibraryFlag(arguments, kMinTime)) {
    LWSIM_RETURN_IF_ERROR(ReadWindow(*min_time, flags.window));
  }
  for (const std::string& one : arguments) {
    if (one.starts_with(kOurPrefix)) {
      LWSIM_RETURN_IF_ERROR(ReadOurFlag(one, flags));
    }
  }
  if (!flags.machine) return absl::OkStatus();
  const absl::StatusOr<Machine> machine = LoadMachine(*flags.machine);
  if (machine.ok()) flags.machine_name = machine->name;
  return machine.status();
}

}  // namespace

const char* const kBenchmarkFlagsHelp =
    "          [--lwsim_machine=<machine or file, for the simulated cases>]\n"
    "          [--lwsim_hold=<time inside a lock, such as 2us>]\n"
    "          [--lwsim_think=<time between its uses; 0 for a tight loop>]\n"
    "          [--lwsim_writes=<share of writes, such as 1/12 or 25%>]\n";

BenchmarkFlags BenchmarkFlags::Parse(std::span<const std::string> arguments) {
  BenchmarkFlags flags;
  flags.status = ReadInto(flags, arguments);
  return flags;
}

const BenchmarkFlags& BenchmarkFlags::Get() {
  static const BenchmarkFlags* const flags = [] {
    std::vector<std::string> arguments;
    std::ifstream file("/proc/self/cmdline");
    for (std::string one; std::getline(file, one, '\0');) {
      arguments.push_back(one);
    }
    return new BenchmarkFlags(Parse(arguments));
  }();
  return *flags;
}

std::optional<std::string> LibraryFlag(std::span<const std::string> arguments,
                                       const std::string& name) {
  std::optional<std::string> value;
  const std::string variable = absl::AsciiStrToUpper(name);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
  if (const char* inherited = std::getenv(variable.c_str())) value = inherited;
  const std::string prefix = "--" + name + "=";
  for (const std::string& one : arguments) {
    if (one.starts_with(prefix)) value = one.substr(prefix.size());
  }
  return value;
}

std::vector<std::string> ArgumentsForLibrary(
    std::span<const std::string> arguments) {
  const std::string min_time_flag = absl::StrCat("--", kMinTime, "=");
  std::vector<std::string> kept;
  for (const std::string& one : arguments) {
    if (!one.starts_with(kOurPrefix) && !one.starts_with(min_time_flag)) {
      kept.push_back(one);
    }
  }
  std::string time = LibraryFlag(arguments, kMinTime).value_or("");
  if (time.ends_with('s')) time.pop_back();
  const bool is_count = time.ends_with('x');
  if (time.empty() || (is_count && kLibraryIsBefore18<>)) return kept;
  kept.push_back(min_time_flag + time +
                 (is_count || kLibraryIsBefore18<> ? "" : "s"));
  return kept;
}

}  // namespace lwsim::internal
