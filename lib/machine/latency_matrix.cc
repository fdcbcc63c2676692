#include "machine/latency_matrix.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/statistics.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// A step in latency as large as this is a boundary in the hardware.
constexpr double kBoundary = 1.35;

struct Level {
  size_t cpus;  // As near as this or nearer, oneself included.
  double ns;
};

using Core = std::vector<size_t>;  // Its CPUs.

double Between(const LatencyMatrix& matrix, size_t a, size_t b) {
  return matrix[std::max(a, b)][std::min(a, b)];
}

// Hardware threads share an L1 cache; no two cores are nearly so close.
Core SiblingsOf(const LatencyMatrix& matrix, size_t cpu) {
  constexpr size_t kMostThreads = 8;
  constexpr double kSiblingNs = 15;
  constexpr double kSlowSiblingNs = 25;  // If no other is within twice that.
  std::vector<std::pair<double, size_t>> peers;
  for (size_t other = 0; other < matrix.size(); ++other) {
    if (other != cpu) peers.emplace_back(Between(matrix, cpu, other), other);
  }
  std::sort(peers.begin(), peers.end());
  Core core = {cpu};
  for (size_t i = 0; i + 1 < std::min(peers.size(), kMostThreads + 1); ++i) {
    core.push_back(peers[i].second);
    const double ns = peers[i].first;
    const double next = peers[i + 1].first;
    if (next < kBoundary * ns) continue;
    if (core.size() <= kMostThreads &&
        (ns < kSiblingNs ||
         (i == 0 && ns < kSlowSiblingNs && next >= 2 * ns))) {
      return core;
    }
    break;
  }
  return {cpu};
}

// Each CPU is judged alone, as only some cores of a hybrid have two threads.
std::vector<Core> FindCores(const LatencyMatrix& matrix) {
  std::vector<Core> cores;
  std::vector<bool> is_placed(matrix.size());
  for (size_t cpu = 0; cpu < matrix.size(); ++cpu) {
    if (is_placed[cpu]) continue;
    Core& core = cores.emplace_back(SiblingsOf(matrix, cpu));
    std::erase_if(core, [&](size_t one) { return is_placed[one]; });
    for (const size_t one : core) is_placed[one] = true;
  }
  return cores;
}

// Sorts each CPU's peers on other cores by distance. One quantile over the
// CPUs, rank by rank, is a typical CPU's view, free of outliers and of how CPUs
// are numbered. A core with fewer than `threads` repeats its own, so that all
// cores weigh the same.
std::vector<double> TypicalView(const LatencyMatrix& matrix,
                                const std::vector<Core>& cores,
                                size_t threads) {
  const auto cpu_at = [&](size_t place) {
    const Core& core = cores[place / threads];
    return core[place % threads % core.size()];
  };
  LatencyMatrix peers(cores.size() * threads);
  for (size_t a = 0; a < peers.size(); ++a) {
    for (size_t b = 0; b < peers.size(); ++b) {
      if (a / threads == b / threads) continue;
      peers[a].push_back(Between(matrix, cpu_at(a), cpu_at(b)));
    }
    std::sort(peers[a].begin(), peers[a].end());
  }
  std::vector<double> typical;
  for (size_t rank = 0; rank < peers[0].size(); ++rank) {
    std::vector<double> column;
    for (const std::vector<double>& row : peers) column.push_back(row[rank]);
    // The lower quartile, as some sockets are slow for no structural reason.
    std::sort(column.begin(), column.end());
    typical.push_back(column[column.size() / 4]);
  }
  return typical;
}

std::vector<Level> FindLevels(const std::vector<double>& typical,
                              size_t threads) {
  std::vector<Level> levels;
  for (auto first = typical.begin(); first != typical.end();) {
    auto last = first + 1;
    while (last != typical.end() && *last < kBoundary * last[-1]) ++last;
    levels.push_back({static_cast<size_t>(last - typical.begin()) + threads,
                      Median({first, last})});
    first = last;
  }
  return levels;
}

}  // namespace

Machine WithLatencies(Machine machine, const LatencyMatrix& matrix,
                      std::string_view source) {
  const std::vector<Core> cores = FindCores(matrix);
  size_t per_core = 1;
  for (const Core& core : cores) per_core = std::max(per_core, core.size());
  const std::vector<Level> levels =
      FindLevels(TypicalView(matrix, cores, per_core), per_core);
  const Level& die = levels.front();
  const Level& socket = levels.size() > 2 ? levels[1] : die;
  const auto groups = [](size_t whole, size_t part) {
    return std::max(1.0, std::round(static_cast<double>(whole) /
                                    static_cast<double>(part)));
  };
  machine.cores = static_cast<double>(cores.size());
  // A hybrid's cores are all taken for those that have fewer threads.
  size_t fewest = per_core;
  for (const Core& core : cores) fewest = std::min(fewest, core.size());
  machine.threads_per_core =
      std::min<double>(static_cast<double>(fewest), kMaxThreadsPerCore);
  machine.cores_per_die = groups(die.cpus, per_core);
  machine.dies_per_socket = groups(socket.cpus, die.cpus);
  const auto tenths = [](double ns) { return std::round(10 * ns) / 10; };
  const double far = tenths(levels.back().ns);
  machine.write_ns = {tenths(die.ns), tenths(socket.ns), far, far};
  machine.read_ns = machine.invalidate_ns = machine.write_ns;
  for (const char* figure : {"cores", "threads_per_core", "cores_per_die",
                             "dies_per_socket", "write_ns"}) {
    machine.evidence[figure] = "measured: " + std::string(source);
  }
  for (size_t distance = 0; distance < kDistances; ++distance)
    machine.write_occupancy_ns[distance] =
        tenths(machine.write_ns[distance] / 2);
  machine.evidence["write_occupancy_ns"] =
      "assumed: half of write_ns, as on x86-2x22";
  for (const char* figure : {"read_ns", "invalidate_ns"}) {
    machine.evidence[figure] = "assumed: as write_ns";
  }
  return machine;
}

absl::StatusOr<Machine> ParseLatencyMatrix(std::string_view text,
                                           const Machine& base) {
  LWSIM_ASSIGN_OR_RETURN(const auto tables, ReadLatencyTables(text));
  const std::string source =
      tables.size() == 1
          ? "the latency matrix"
          : absl::StrCat("the first of ", tables.size(), " latency matrices");
  Machine machine = WithLatencies(Borrowing(base), tables.front(), source);
  LWSIM_RETURN_IF_ERROR(CheckRange("cores", machine.Cores(), 1, kMaxCores));
  machine.name.clear();
  machine.description =
      "A latency matrix, with the other figures of " + base.name;
  return machine;
}

}  // namespace lwsim::internal
