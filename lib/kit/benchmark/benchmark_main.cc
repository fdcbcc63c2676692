#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <iostream>

#include "absl/strings/str_format.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "kit/benchmark/console_table.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "kit/benchmark/reporter.h"
#include "lwsim/benchmark.h"
#include "native/host.h"

namespace lwsim {
namespace internal {
namespace {

class JsonFileReporter : public benchmark::JSONReporter {
 public:
  void ReportRuns(const std::vector<Run>& runs) override {
    JSONReporter::ReportRuns(WithoutNan(runs));
  }
};

// Google Benchmark would empty any file that it is given.
absl::Status CheckBenchmarkOutput(const std::string& path) {
  if (path.empty()) return absl::OkStatus();
  LWSIM_RETURN_IF_ERROR(CheckNotRedirectedTo(path));
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return absl::OkStatus();
  const bool is_input = std::filesystem::equivalent(
      path, BenchmarkFlags::Get().machine.value_or(""), ignored);
  const std::optional<FileKind> kind =
      is_input ? FileKind::kMachine : KindOfFile(path);
  if (!kind) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s holds %s, and --benchmark_out would replace that",
                      Quoted(path), NameOfKind(*kind)));
}

// Google Benchmark cannot unwind once it has failed to start a thread.
[[noreturn]] void ExitOnUncaughtException() {
  const absl::Status status = Guarded([] {
    if (const auto thrown = std::current_exception()) {
      std::rethrow_exception(thrown);
    }
    return absl::ResourceExhaustedError("a thread could not be started");
  });
  std::cout.flush();
  absl::FPrintF(stderr, "The benchmarks cannot go on: %s\n", status.message());
  _exit(1);
}

bool Initialize(std::vector<std::string>& arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size());
  for (std::string& one : arguments) argv.push_back(one.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data(), [] {
    benchmark::PrintDefaultHelp();
    std::fputs(kBenchmarkFlagsHelp, stdout);
  });
  benchmark::AddCustomContext(
      "lwsim", absl::StrFormat(
                   "with more than %d real threads, blk reflects preemption; "
                   "simulated cases are in virtual time",
                   HostCores()));
  if (const std::string& pacing = BenchmarkFlags::Get().pacing;
      !pacing.empty()) {
    benchmark::AddCustomContext("lwsim_pacing", pacing);
  }
  return !benchmark::ReportUnrecognizedArguments(argc, argv.data());
}

int RunBenchmarks(std::span<const std::string> arguments, bool has_file) {
  const auto flag = [&](const char* name, const char* otherwise) {
    return LibraryFlag(arguments, name).value_or(otherwise);
  };
  const bool is_console = flag("benchmark_format", "console") == "console";
  const bool wants_every_counter =
      flag("benchmark_counters_tabular", "false") != "false" ||
      std::count(arguments.begin(), arguments.end(),
                 "--benchmark_counters_tabular") > 0;
  const bool writes_json =
      has_file && flag("benchmark_out_format", "json") == "json";

  benchmark::BenchmarkReporter& standard =
      *benchmark::CreateDefaultDisplayReporter();
  ConsoleTable table(standard);
  Reporter reporter(is_console && !wants_every_counter ? table : standard,
                    is_console);
  JsonFileReporter file;
  const size_t matched = benchmark::RunSpecifiedBenchmarks(
      &reporter, writes_json ? &file : nullptr);
  benchmark::Shutdown();
  if (!std::cout.flush()) {
    std::fputs("cannot write to standard output\n", stderr);
    return 1;
  }
  return matched == 0 ? 2 : reporter.has_errors() ? 1 : 0;
}

}  // namespace
}  // namespace internal

int BenchmarkMain(int argc, char** argv) {
  internal::ReserveStandardStreams();
  std::set_terminate(internal::ExitOnUncaughtException);
  // Google Benchmark keeps a pointer to the program's name.
  static std::vector<std::string> arguments;
  arguments = internal::ArgumentsForLibrary(
      std::vector<std::string>(argv, argv + argc));
  const std::string file =
      internal::LibraryFlag(arguments, "benchmark_out").value_or("");
  absl::Status status = internal::BenchmarkFlags::Get().status;
  status.Update(internal::CheckBenchmarkOutput(file));
  if (!status.ok()) {
    absl::FPrintF(stderr, "%s: %s\n", argv[0], status.message());
    return 2;
  }
  if (!internal::Initialize(arguments)) return 2;
  return internal::RunBenchmarks(arguments, !file.empty());
}

}  // namespace lwsim
