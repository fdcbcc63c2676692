#include "cli/curve_files.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"
#include "cli/log_arguments.h"
#include "run/workload_options.h"
#include "studies/calibration/curve_table.h"

namespace lwsim::internal {
namespace {

absl::StatusOr<CurveRun> CurveRunOf(const PgbenchFigures& run,
                                    const RunOptions& usual) {
  const RunOptions& said = run.config;
  if (said.clients == 0 || run.tps.value_or(0) <= 0 || run.was_aborted) {
    return absl::InvalidArgumentError(
        "one of pgbench's runs was aborted, or lacks its summary of clients "
        "and tps");
  }
  CurveRun one = {"", usual, {said.clients, run.tps.value_or(0), run.jobs}};
  if (!said.protocol.empty()) one.options.protocol = said.protocol;
  const bool is_built_in =
      !said.scripts.empty() &&
      std::all_of(said.scripts.begin(), said.scripts.end(), [](auto& script) {
        return FindBuiltInScript(script.substr(0, script.find('@'))).ok();
      });
  if (is_built_in) {
    one.options.scripts = said.scripts;
    one.options.files.clear();
    if (said.scale > 0) one.options.scale = said.scale;
  } else if (!said.scripts.empty() && usual.files.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "pgbench ran ", Quoted(said.scripts.front()),
        "; give that script with -f, and its tables with --schema"));
  } else if (!said.scripts.empty()) {
    one.label = said.scripts.front();
  }
  return one;
}

}  // namespace

absl::StatusOr<std::vector<Curve>> ReadCurves(
    const RunOptions& usual, const std::vector<std::string>& paths) {
  std::vector<CurveRun> all;
  LogReader log({});
  const auto read = [&](auto& /*path*/, LineReader& lines) -> absl::Status {
    const std::string name = lines.name();
    if (!LooksLikeCurveTable(lines.Head())) {
      const size_t before = log.files_of_pgbench();
      LWSIM_RETURN_IF_ERROR(log.ReadOneFile(lines));
      if (log.files_of_pgbench() > before) return absl::OkStatus();
      return absl::InvalidArgumentError(
          Quoted(name) +
          " is neither pgbench's output, nor a table whose first row names "
          "the columns clients and tps");
    }
    LWSIM_ASSIGN_OR_RETURN(const std::string text, RestOfText(lines));
    LWSIM_ASSIGN_OR_RETURN(const auto rows, ReadCurveTable(text, name, usual));
    all.insert(all.end(), rows.begin(), rows.end());
    return absl::OkStatus();
  };
  LWSIM_RETURN_IF_ERROR(ForEachInput(paths, read));
  for (const PgbenchFigures& run : log.PgbenchRuns()) {
    LWSIM_ASSIGN_OR_RETURN(all.emplace_back(), CurveRunOf(run, usual));
  }
  return GatherCurves(all);
}

}  // namespace lwsim::internal
