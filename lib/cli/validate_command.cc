#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "report/text/text_table.h"
#include "run/options.h"
#include "studies/validation/comparison_text.h"
#include "studies/validation/curve.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

struct Score {
  int targets = 0;
  int misses = 0;
  int faults = 0;
  struct Pool {
    std::vector<double> errors;
    double tolerance = 0;
  };
  std::map<std::string, Pool> pools;
};

std::string Tabulate(const ValidationCase& one, const CaseOutcome& outcome,
                     Score& score) {
  if (outcome.comparisons.empty() && outcome.table.empty()) return "";
  TextRows rows = {{"", "", "recorded", "ours", "error", "within"}};
  for (const Comparison& comparison : outcome.comparisons) {
    rows.push_back({"  " + comparison.measure});
    AppendComparison(comparison, rows.back());
    score.targets += comparison.HasTarget() ? 1 : 0;
    score.misses += comparison.Misses() ? 1 : 0;
    score.faults += comparison.Misses() && comparison.is_repeatable ? 1 : 0;
    if (comparison.pool.empty()) continue;
    Score::Pool& pool = score.pools[comparison.pool];
    pool.errors.push_back(comparison.Error().value_or(0));
    pool.tolerance = comparison.pool_tolerance;
  }
  return absl::StrCat(one.name, one.is_simulated ? " (simulated): " : ": ",
                      outcome.command, "\n", outcome.table,
                      rows.size() > 1 ? FormatTable(rows, 2) : "", "\n");
}

std::string TabulatePools(Score& score) {
  if (score.pools.empty()) return "";
  TextRows rows = {{"", "points", "worst error", "median", "within"}};
  const auto percent = [](double share) {
    return absl::StrFormat("%.1f%%", 100 * share);
  };
  for (const auto& [name, pool] : score.pools) {
    const ErrorSummary errors = ErrorSummary::Of(pool.errors);
    rows.push_back({name, absl::StrCat(pool.errors.size()),
                    percent(errors.worst), percent(errors.median),
                    percent(pool.tolerance)});
    ++score.targets;
    if (errors.median <= pool.tolerance) continue;
    ++score.misses;
    rows.back().emplace_back("MISS");
  }
  return FormatTable(rows, 1) + "\n";
}

struct ValidateArguments {
  std::vector<std::string> settings;
  std::vector<std::string> cases;
  std::optional<std::string> fit;
  bool quick = false;
};

void DeclareValidate(Grammar& grammar, ValidateArguments& arguments) {
  grammar.Footer(
      "All the cases take hours, and want an idle machine. The exit\n"
      "status is 1 only for a miss that does not depend on timing.\n\n"
      "Example:\n  lwsim validate pg2011-p-c8-N");
  grammar.Operands("cases", arguments.cases,
                   "Suites or cases; see `lwsim list cases` [all]");
  grammar.Flag("--quick", arguments.quick,
               "Short runs, and only what those can decide");
  grammar.Value("--fits", "N", arguments.fit, "Which fit of opteron-32 [1]");
  grammar.Values("--set", "NAME=VALUE", arguments.settings,
                 "A figure or setting to try in the simulated studies");
}

absl::Status ExecuteValidate(const ValidateArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const auto cases, SelectCases(arguments.cases));
  ValidationOptions options = {.quick = arguments.quick, .hooks = {}};
  LWSIM_RETURN_IF_ERROR(ReadNumber<int>("--fits", arguments.fit, options.fit));

  RunArguments given;
  given[&RunOptions::settings].values = arguments.settings;
  LWSIM_ASSIGN_OR_RETURN(const RunOptions tried, ToRunOptions(given));
  options.settings = tried.settings;
  LWSIM_RETURN_IF_ERROR(Resolve({.on = "opteron-32",
                                 .settings = options.settings,
                                 .fit = options.fit})
                            .status());

  std::mutex terminal;
  StatusLine line;
  size_t done = 0;
  options.hooks.on_progress = [&](const Progress& /*progress*/) {
    const std::lock_guard guard(terminal);
    line.Show(absl::StrCat("Running ", cases[done].name, " (", done + 1, " of ",
                           cases.size(), ")"));
    return !Interrupted();
  };
  Score score;
  const auto report = [&](const ValidationCase& one,
                          const CaseOutcome& outcome) {
    const std::lock_guard guard(terminal);
    line.Clear();
    ++done;
    LWSIM_RETURN_IF_ERROR(Print(Tabulate(one, outcome, score)));
    return Interrupted() ? absl::CancelledError("interrupted")
                         : absl::OkStatus();
  };
  LWSIM_RETURN_IF_ERROR(RunCases(cases, options, report));
  LWSIM_RETURN_IF_ERROR(Print(TabulatePools(score)));
  LWSIM_RETURN_IF_ERROR(Print(absl::StrCat(
      "Counts are per transaction. ", score.targets - score.misses, " of ",
      score.targets, " targets met; ", score.misses, " missed.\n")));
  if (score.faults == 0) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat(score.faults, " of the misses do not depend on timing"));
}

}  // namespace

Action ValidateCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareValidate, ExecuteValidate);
}

}  // namespace lwsim::internal
