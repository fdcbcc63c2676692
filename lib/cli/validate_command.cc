#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "platform/status_macros.h"
#include "platform/text.h"
#include "report/text_table.h"
#include "run/validation/validation.h"

namespace lwsim::internal {
namespace {

std::string Figure(double value) {
  const double size = std::abs(value);
  return absl::StrFormat("%.*f", size >= 1000 ? 0 : size >= 10 ? 2 : 3, value);
}

std::vector<std::string> RowOf(const Comparison& one) {
  const std::optional<double> error = one.Error();
  std::vector<std::string> row = {
      "  " + one.measure, one.basis, Figure(one.recorded), Figure(one.ours),
      error ? absl::StrFormat("%+.1f%%", 100 * *error) : "-"};
  if (one.HasTarget()) {
    row.push_back(one.tolerance > 0 ? absl::StrCat(100 * one.tolerance, "%")
                                    : absl::StrCat(one.slack));
    row.emplace_back(one.Misses() ? "MISS" : "ok");
  }
  return row;
}

absl::StatusOr<CaseOutcome> RunCase(const ValidationCase& one,
                                    const std::string& place, bool quick) {
  StatusLine line;
  ValidationOptions options = {.quick = quick, .hooks = {}};
  options.hooks.on_progress = [&](const Progress& progress) {
    line.Show(absl::StrCat(one.name, " (", place, "): ",
                           WithCommas(progress.transactions), " transactions"));
    return !Interrupted();
  };
  return one.run(options);
}

}  // namespace

absl::Status ValidateCommand(const ValidateArguments& arguments) {
  const auto cases = SelectCases(arguments.cases);
  if (!cases.ok()) return cases.status();
  int begun = 0;
  int targets = 0;
  int misses = 0;
  int faults = 0;
  for (const ValidationCase& one : *cases) {
    const absl::StatusOr<CaseOutcome> outcome = RunCase(
        one, absl::StrCat(++begun, " of ", cases->size()), arguments.quick);
    if (!outcome.ok()) return outcome.status();
    TextRows rows = {{"", "", "recorded", "ours", "error", "within"}};
    for (const Comparison& comparison : outcome->comparisons) {
      rows.push_back(RowOf(comparison));
      targets += comparison.HasTarget() ? 1 : 0;
      misses += comparison.Misses() ? 1 : 0;
      faults += comparison.Misses() && comparison.is_repeatable ? 1 : 0;
    }
    LWSIM_RETURN_IF_ERROR(Print(absl::StrCat(one.name, ": ", outcome->command,
                                             "\n", FormatTable(rows, 2), "\n")));
    if (Interrupted()) return absl::CancelledError("interrupted");
  }
  LWSIM_RETURN_IF_ERROR(Print(absl::StrCat(
      "Counts are per transaction. ", targets - misses, " of ", targets,
      " targets met; ", misses, " missed.\n")));
  if (faults == 0) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat(faults, " of the misses do not depend on timing"));
}

}  // namespace lwsim::internal
