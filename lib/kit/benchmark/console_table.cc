#include "kit/benchmark/console_table.h"

#include <algorithm>
#include <array>
#include <ostream>
#include <string>

#include "absl/strings/str_format.h"
#include "kit/benchmark/library_version.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

constexpr size_t kWidestName = 81;

// Time, the three counts for a step, and fairness.
using Cells = std::array<std::string, 5>;

std::string Row(const std::string& name, size_t width, const Cells& cells) {
  // A longer name has a line to itself.
  const bool fits = name.size() <= width;
  return (fits ? "" : name + "\n") +
         absl::StrFormat("%-*s %8s %6s %6s %6s %8s\n", static_cast<int>(width),
                         fits ? name : "", cells[0], cells[1], cells[2],
                         cells[3], cells[4]);
}

std::string ThreeDigits(double value) {
  const int decimals = value == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return absl::StrFormat("%.*f", value > 0 && value < 0.1 ? 3 : decimals,
                         value);
}

std::string TimeOf(const ReportedRun& run) {
  double time = run.GetAdjustedRealTime() /
                benchmark::GetTimeUnitMultiplier(run.time_unit) * 1e9;
  for (const char* unit : {" ns", " us", " ms"}) {
    if (time < 1000) return ThreeDigits(time) + unit;
    time /= 1000;
  }
  return ThreeDigits(time) + " s";
}

Cells CellsOf(const ReportedRun& run) {
  const bool is_ratio = run.run_type == ReportedRun::RT_Aggregate &&
                        run.aggregate_unit == benchmark::kPercentage;
  const auto percent = [](double ratio) {
    return absl::StrFormat("%.1f%%", 100 * ratio);
  };
  const auto counter = [&](const char* name) {
    const double value = run.counters.at(name);
    return is_ratio ? percent(value) : ThreeDigits(value);
  };
  return {is_ratio ? percent(run.real_accumulated_time) : TimeOf(run),
          counter("shacq_per_txn"), counter("exacq_per_txn"),
          counter("blk_per_txn"), counter("fairness")};
}

}  // namespace

bool ConsoleTable::ReportContext(const Context& context) {
  name_width_ = std::clamp<size_t>(context.name_field_width, 32, kWidestName);
  return standard_.ReportContext(context);
}

void ConsoleTable::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (HasFailed(run)) {
      GetOutputStream() << run.benchmark_name() << "\n"
                        << Wrapped("  ERROR OCCURRED: ", FailureOf(run));
    } else if (run.counters.contains("blk_per_txn")) {
      PrintRow(run);
    } else {
      standard_.ReportRuns({run});
      has_header_ = false;
    }
  }
}

void ConsoleTable::PrintRow(const Run& run) {
  std::ostream& out = GetOutputStream();
  if (!has_header_) {
    const std::string header =
        Row("Benchmark (figures for one step)", name_width_,
            {"Time", "shacq", "exacq", "blk", "fairness"});
    out << header << std::string(header.size() - 1, '-') << "\n";
    has_header_ = true;
  }
  out << Row(run.benchmark_name(), name_width_, CellsOf(run));
  if (!run.report_label.empty()) out << Wrapped("  ", run.report_label);
}

}  // namespace lwsim::internal
