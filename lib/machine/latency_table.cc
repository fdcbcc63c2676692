// Tools disagree about separators, labels and what stands on the diagonal, and
// a paste loses the alignment. So only the numbers of each line are kept, and
// the layout is told from how many each has.

#include "machine/latency_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "machine/latency_rows.h"

namespace lwsim::internal {
namespace {

// Takes the CPUs' numbers off the top and the left. Says how many CPUs they
// name, or 0.
size_t RemoveLabels(NumberRows& rows) {
  const std::vector<double> top = rows[0].numbers;
  std::vector<double> left;
  for (const NumberRow& row : rows) left.push_back(row.numbers[0]);
  const bool labels_rows =
      rows.size() > 2 &&
      std::mismatch(left.begin() + 1, left.end(), top.begin(), top.end())
              .first == left.end();
  const bool has_header = top.size() > 1 && AreCpuNumbers(top) &&
                          (labels_rows || (top[0] == 0 && top[1] == 1));
  if (has_header) {
    rows.erase(rows.begin());
    left.erase(left.begin());
  }
  if ((has_header && labels_rows) ||
      (left.size() > 1 && left[0] <= 1 && left[1] == left[0] + 1 &&
       AreCpuNumbers(left))) {
    for (NumberRow& row : rows) row.numbers.erase(row.numbers.begin());
  }
  return has_header ? top.size() : 0;
}

// The latencies by pair of CPUs, the higher first, once for each direction.
class PairLatencies {
 public:
  absl::Status Add(double a, double b, double ns, size_t line) {
    if (a == b) return absl::OkStatus();
    if (!(ns >= 1 && ns <= 1e5)) {
      return BadLine(
          line,
          absl::StrCat(": ", ns, " is not a latency from 1 to 100000 ns"));
    }
    auto& [sum, count] = rows_[std::max(a, b)][std::min(a, b)];
    rows_[std::min(a, b)];
    sum += ns;
    ++count;
    return absl::OkStatus();
  }

  absl::StatusOr<LatencyMatrix> Means() const {
    LatencyMatrix matrix;
    for (const auto& [cpu, peers] : rows_) {
      if (peers.size() != matrix.size()) {
        return absl::InvalidArgumentError(
            absl::StrCat("some of CPU ", cpu, "'s latencies are missing"));
      }
      std::vector<double>& row = matrix.emplace_back();
      for (const auto& [peer, ns] : peers) row.push_back(ns.first / ns.second);
    }
    if (matrix.size() > 1) return matrix;
    return absl::InvalidArgumentError(
        "there are no latencies: it is neither JSON nor a latency matrix");
  }

 private:
  std::map<double, std::map<double, std::pair<double, double>>> rows_;
};

// "CPU, CPU, latency". A square of three CPUs has no more than four rows.
bool IsListOfPairs(const NumberRows& rows) {
  return rows.size() > 4 &&
         std::all_of(rows.begin(), rows.end(), [](auto& row) {
           return row.numbers.size() == 3 &&
                  std::isfinite(row.numbers[0] + row.numbers[1]);
         });
}

absl::Status AddGrid(NumberRows rows, PairLatencies& pairs) {
  const size_t labelled = RemoveLabels(rows);
  size_t zeros = 0;
  for (NumberRow& row : rows) zeros += std::erase(row.numbers, 0);
  // A triangle has an empty row, which is easily lost.
  std::erase_if(rows, [](const NumberRow& row) { return row.numbers.empty(); });
  if (rows.empty()) return absl::OkStatus();
  const size_t first = rows[0].numbers.size();
  const size_t second = rows.size() > 1 ? rows[1].numbers.size() : 2;
  const bool is_lower = first == 1 && second > 1;
  const bool is_square = first == second;
  size_t cpus = is_square ? rows.size() : rows.size() + 1;
  if (labelled > 0) cpus = labelled;
  // Some tools time a CPU against itself.
  const size_t diagonal =
      zeros == 0 && rows.size() == cpus && (!is_square || first == cpus) ? 1
                                                                         : 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t cpu = is_lower ? i + 1 - diagonal : i;
    const size_t from = is_lower || is_square ? 0 : cpu + 1 - diagonal;
    const size_t to = is_lower ? cpu + diagonal : cpus;
    const size_t wanted =
        to - std::min(to, from + (is_square ? 1 - diagonal : 0));
    if (rows[i].numbers.size() != wanted || cpu >= cpus) {
      return BadLine(
          rows[i].line,
          absl::StrCat(
              " has ", rows[i].numbers.size(),
              " latencies, which fits neither a square nor a triangle of ",
              cpus, " CPUs"));
    }
    size_t peer = from;
    for (const double ns : rows[i].numbers) {
      if (peer == cpu && diagonal == 0) ++peer;
      LWSIM_RETURN_IF_ERROR(pairs.Add(static_cast<double>(cpu),
                                      static_cast<double>(peer++), ns,
                                      rows[i].line));
    }
  }
  if (rows.size() + (is_square ? 0 : 1) >= cpus) return absl::OkStatus();
  return BadLine(
      rows.back().line,
      absl::StrCat(": the table ends before the last of its ", cpus, " CPUs"));
}

absl::StatusOr<LatencyMatrix> ReadTable(const NumberRows& rows) {
  PairLatencies pairs;
  if (IsListOfPairs(rows)) {
    for (const NumberRow& row : rows) {
      const std::vector<double>& cells = row.numbers;
      LWSIM_RETURN_IF_ERROR(pairs.Add(cells[0], cells[1], cells[2], row.line));
    }
  } else if (!rows.empty()) {
    LWSIM_RETURN_IF_ERROR(AddGrid(rows, pairs));
  }
  return pairs.Means();
}

}  // namespace

absl::StatusOr<std::vector<LatencyMatrix>> ReadLatencyTables(
    std::string_view text) {
  LWSIM_ASSIGN_OR_RETURN(const NumberRows rows, RowsOfNumbers(text));
  const absl::StatusOr<LatencyMatrix> whole = ReadTable(rows);
  if (whole.ok()) return std::vector<LatencyMatrix>(1, *whole);
  std::vector<LatencyMatrix> tables;
  for (auto begin = rows.begin(); begin != rows.end();) {
    const auto end = std::find_if(begin + 1, rows.end(),
                                  [](auto& row) { return row.follows_text; });
    const absl::StatusOr<LatencyMatrix> table = ReadTable({begin, end});
    // Tables of one machine are of one size; pieces of a table are not.
    if (!table.ok() || (!tables.empty() && table->size() != tables[0].size())) {
      return whole.status();
    }
    tables.push_back(*table);
    begin = end;
  }
  if (tables.empty()) return whole.status();
  return tables;
}

}  // namespace lwsim::internal
