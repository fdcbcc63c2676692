#include "sim/latency_matrix.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "platform/statistics.h"
#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

// A step in latency as large as this is a boundary in the hardware.
constexpr double kBoundary = 1.35;

struct Level {
  size_t cpus;  // As near as this or nearer, oneself included.
  double ns;
};

// Sorts each CPU's peers by distance. One quantile over the CPUs, rank by rank,
// is a typical CPU's view, free of outliers and of how CPUs are numbered.
std::vector<Level> FindLevels(const LatencyMatrix& matrix) {
  LatencyMatrix peers = matrix;
  for (const std::vector<double>& row : matrix) {
    for (size_t other = 0; other < row.size(); ++other) {
      peers[other].push_back(row[other]);
    }
  }
  for (std::vector<double>& row : peers) std::sort(row.begin(), row.end());
  std::vector<double> typical;
  for (size_t rank = 0; rank + 1 < matrix.size(); ++rank) {
    std::vector<double> column;
    for (const std::vector<double>& row : peers) column.push_back(row[rank]);
    // The lower quartile, as some sockets are slow for no structural reason.
    std::sort(column.begin(), column.end());
    typical.push_back(column[column.size() / 4]);
  }
  std::vector<Level> levels;
  for (auto first = typical.begin(); first != typical.end();) {
    auto last = first + 1;
    while (last != typical.end() && *last < kBoundary * last[-1]) ++last;
    levels.push_back({static_cast<size_t>(last - typical.begin()) + 1,
                      Median({first, last})});
    first = last;
  }
  return levels;
}

absl::Status BadCell(size_t line, size_t column, const std::string& fault) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", line, ", column ", column + 1, ": ", fault));
}

// Spreadsheets quote cells, and may use semicolons with decimal commas.
std::vector<std::string> Cells(std::string_view line, char separator) {
  std::vector<std::string> cells = absl::StrSplit(std::string(line), separator);
  for (std::string& cell : cells) {
    cell = Trimmed(absl::StrReplaceAll(cell, {{"\"", ""}, {",", "."}}));
  }
  return cells;
}

absl::StatusOr<LatencyMatrix> ReadMatrix(std::string_view csv) {
  const char separator = csv.find(';') != std::string_view::npos   ? ';'
                         : csv.find(',') != std::string_view::npos ? ','
                                                                   : '\t';
  // CPU 0 has no CPU before it, and its empty row is easily lost.
  LatencyMatrix matrix(1);
  size_t line_number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(csv.data(), csv.size()), '\n')) {
    ++line_number;
    const std::vector<std::string> cells =
        Cells({line.data(), line.size()}, separator);
    if (std::all_of(cells.begin(), cells.end(),
                    [](const std::string& cell) { return cell.empty(); })) {
      continue;
    }
    // The program's own messages, or a title, may stand before it and after.
    if (double first = 0; !absl::SimpleAtod(cells.front(), &first) &&
                          (matrix.size() == 1 || cells.size() == 1)) {
      continue;
    }
    std::vector<double> row(matrix.size());
    for (size_t i = 0; i < std::max(cells.size(), row.size()); ++i) {
      const std::string cell = i < cells.size() ? cells[i] : "";
      if (i >= row.size()) {
        if (cell.empty()) continue;
        return BadCell(
            line_number, i,
            "should be empty: the matrix is lower-triangular, with no header");
      }
      if (!absl::SimpleAtod(cell, &row[i]) || !(row[i] >= 1 && row[i] <= 1e5)) {
        return BadCell(line_number, i,
                       Quoted(cell.substr(0, 40)) +
                           " is not a latency from 1 to 100000 ns");
      }
    }
    matrix.push_back(std::move(row));
  }
  if (matrix.size() < 2)
    return absl::InvalidArgumentError(
        "there are no latencies: it is neither JSON nor a latency matrix");
  return matrix;
}

}  // namespace

Machine WithLatencies(Machine machine, const LatencyMatrix& matrix,
                      std::string_view source) {
  std::vector<Level> levels = FindLevels(matrix);
  size_t per_core = 1;
  // Hardware threads share an L1 cache; no two cores are nearly so close.
  constexpr double kSiblingNs = 15;
  if (levels.size() > 1 && levels.front().cpus <= 8 &&
      levels.front().ns < kSiblingNs) {
    per_core = levels.front().cpus;
    levels.erase(levels.begin());
  }
  const Level& die = levels.front();
  const Level& socket = levels.size() > 2 ? levels[1] : die;
  const auto groups = [](size_t whole, size_t part) {
    return std::max(1.0, std::round(static_cast<double>(whole) /
                                    static_cast<double>(part)));
  };
  machine.cores = groups(matrix.size(), per_core);
  machine.cores_per_die = groups(die.cpus, per_core);
  machine.dies_per_socket = groups(socket.cpus, die.cpus);
  const auto tenths = [](double ns) { return std::round(10 * ns) / 10; };
  const double far = tenths(levels.back().ns);
  machine.write_ns = {tenths(die.ns), tenths(socket.ns), far, far};
  machine.read_ns = machine.invalidate_ns = machine.write_ns;
  for (const char* figure :
       {"cores", "cores_per_die", "dies_per_socket", "write_ns"}) {
    machine.evidence[figure] = "measured: " + std::string(source);
  }
  for (const char* figure : {"read_ns", "invalidate_ns"}) {
    machine.evidence[figure] = "assumed: as write_ns";
  }
  return machine;
}

absl::StatusOr<Machine> ParseLatencyMatrix(std::string_view csv,
                                           const Machine& base) {
  const absl::StatusOr<LatencyMatrix> matrix = ReadMatrix(csv);
  if (!matrix.ok()) return matrix.status();
  Machine machine =
      WithLatencies(Borrowing(base), *matrix, "the latency matrix");
  LWSIM_RETURN_IF_ERROR(CheckRange("cores", machine.Cores(), 1, kMaxCores));
  machine.name.clear();
  machine.description =
      "A latency matrix, with the other figures of " + base.name;
  return machine;
}

}  // namespace lwsim::internal
