// `lwsim stats` beside the awk one-liner that people sum a log with, each as a
// process that reads the same file from the page cache.
//
// awk sums by the printed key and does nothing else. In the old format every
// buffer has an id, which makes awk's table large, so the logs here have only
// 128MB of buffers, in awk's favour.

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "formats/reader/json_reader.h"
#include "lwsim/internal/random.h"
#include "stats/dialect.h"
#include "stats/lock_table.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

constexpr int kBuffers = 16384;

struct Shape {
  const char* name;
  const char* server;
  int messages;  // Ordinary lines after each process's 200.
  const char* awk;
};

constexpr const char* kSumById =
    R"($3 == "lwlock" {s[$4] += $6; x[$4] += $8; b[$4] += $10}
       END {for (k in b) t += b[k]; printf "%.0f\n", t})";
constexpr const char* kSumByName =
    R"($3 == "lwlock" {s[$4] += $7; x[$4] += $9; b[$4] += $11}
       END {for (k in b) t += b[k]; printf "%.0f\n", t})";

constexpr Shape kShapes[] = {{"pg2011", "pg2011", 2, kSumById},
                             {"pg9.6", "pg9.6", 2, kSumByName},
                             {"pg18", "pg18", 2, kSumByName},
                             {"pg18-verbose", "pg18", 800, kSumByName}};

// A process's lines: each lock once, and then buffers at random.
std::vector<std::string> LinesOfAProcess(const Shape& shape, Random& random) {
  Result result;
  std::vector<LockLine>& lines = result.lines_by_client.emplace_back(200);
  for (size_t i = 0; i < lines.size(); ++i) {
    const bool is_buffer = i >= LockKinds().size();
    const uint32_t scale = is_buffer ? 100 : 1'000'000;
    lines[i] = {
        .shacq = random.Below(scale),
        .exacq = random.Below(scale),
        .blk = random.Below(scale / 20),
        .part = is_buffer ? static_cast<int>(random.Below(kBuffers)) : 0,
        .lock = (is_buffer ? kBufferContentLock : LockKinds()[i]).name};
  }
  NameLocksAs({shape.server, kBuffers}, result);
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const LockLine& line : lines) {
    texts.push_back(
        FormatLockLine(line, ReleaseOrDefault(shape.server).Format()));
  }
  return texts;
}

bool WriteLog(const Shape& shape, int64_t bytes, const std::string& path) {
  Random random(1, 0);
  std::ofstream file(path);
  for (int pid = 1000; file && file.tellp() < bytes; ++pid) {
    std::string text;
    for (const std::string& line : LinesOfAProcess(shape, random)) {
      absl::StrAppend(&text, "PID ", pid, " ", line);
    }
    for (int i = 0; i < shape.messages; ++i) {
      absl::StrAppend(&text, "2025-10-01 09:00:00.120 UTC [", pid,
                      "] LOG:  statement: SELECT abalance FROM "
                      "pgbench_accounts WHERE aid = ",
                      random.Below(100'000), ";\n");
    }
    file << text;
  }
  return file.flush().good();
}

struct Cost {
  double seconds;  // Of CPU, so that other work on the machine matters little.
  double megabytes;
};

std::optional<Cost> Spawn(std::vector<const char*> words,
                          const std::string& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
                                   O_WRONLY, 0);
  words.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr,
                                 const_cast<char**>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage = {};
  if (error != 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
    return std::nullopt;
  }
  timeval time = {};
  timeradd(&usage.ru_utime, &usage.ru_stime, &time);
  return Cost{static_cast<double>(time.tv_sec) +
                  static_cast<double>(time.tv_usec) / 1e6,
              static_cast<double>(usage.ru_maxrss) / 1024};
}

// Null, or what went wrong.
const char* Measure(benchmark::State& state, const Shape& shape,
                    int64_t megabytes, const std::string& folder) {
  const std::string log = folder + "/server.log";
  const std::string sum = folder + "/sum";
  const std::string json = folder + "/json";
  if (!WriteLog(shape, megabytes << 20, log)) return "cannot write the log";
  const auto awk = Spawn({"awk", shape.awk, log.c_str()}, sum);
  const auto ours =
      Spawn({LWSIM_PROGRAM, "stats", "--format", "json", log.c_str()}, json);
  const auto results = ReadResults(json);
  if (!awk || !ours || !results.ok()) return "awk or lwsim failed";
  uint64_t blk = 0;
  std::ifstream(sum) >> blk;
  if (TotalOf(results->front()).blk != blk) return "the two sums differ";
  state.SetIterationTime(ours->seconds);
  state.counters = {{"awk_s", awk->seconds},
                    {"of_awk", ours->seconds / awk->seconds},
                    {"peak_MB", ours->megabytes}};
  return nullptr;
}

void Run(benchmark::State& state, const Shape& shape, int64_t megabytes) {
  std::string folder = std::filesystem::temp_directory_path() / "lwsim-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return state.SkipWithError("cannot make a temporary folder");
  }
  while (state.KeepRunning()) {
    if (const char* error = Measure(state, shape, megabytes, folder)) {
      state.SkipWithError(error);
    }
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace lwsim::internal

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  int64_t megabytes = 64;
  if (argc > 2 || (argc == 2 && (!absl::SimpleAtoi(argv[1], &megabytes) ||
                                 megabytes < 1 || megabytes > 100'000))) {
    std::fputs("usage: bench_stats [--benchmark_...] [MEGABYTES]\n", stderr);
    return 2;
  }
  for (const auto& shape : lwsim::internal::kShapes) {
    benchmark::RegisterBenchmark(
        absl::StrCat("Stats/", shape.name, "/", megabytes, "MB").c_str(),
        lwsim::internal::Run, shape, megabytes)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kSecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
