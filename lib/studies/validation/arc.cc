// Every version on one machine. Nothing is recorded to compare it with, and no
// figure of the machine differs from one version to the next.

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "config/versions.h"
#include "report/text/text_table.h"
#include "run/run_notes.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

constexpr std::array kClients = {1, 8, 32, 64, 128, 256};

RunOptions ArcRun(const ServerVersion& version, int clients) {
  constexpr int kTransactions = 25'600;
  return {.clients = clients,
          .scale = 300,
          .transactions = kTransactions / std::max(clients, 8),
          .on = "xeon-64",
          .server = version.name,
          .settings = {{"aged_transactions", "200000"}}};
}

std::string TopLock(const Result& result) {
  const auto top =
      std::max_element(result.locks.begin(), result.locks.end(),
                       [](const LockCounts& a, const LockCounts& b) {
                         return a.wait_ns < b.wait_ns;
                       });
  if (top == result.locks.end() || top->wait_ns == 0) return "-";
  return top->lock + (RowWaitNote(result).empty() ? "" : "*");
}

absl::StatusOr<CaseOutcome> Tabulate(const ValidationOptions& options) {
  if (options.quick) return CaseOutcome();
  std::vector<RunOptions> runs;
  for (const ServerVersion& version : ServerVersions()) {
    for (const int clients : kClients) runs.push_back(ArcRun(version, clients));
  }
  for (RunOptions& run : runs) options.ApplyTo(run);
  LWSIM_ASSIGN_OR_RETURN(const std::vector<Result> results,
                         RunAll(runs, options.hooks));
  TextRows rows = {{"  clients"}};
  for (const int clients : kClients)
    rows.front().push_back(absl::StrCat(clients));
  for (const Result& result : results) {
    if (result.config.clients == kClients.front()) {
      rows.insert(rows.end(), {{"  " + result.config.server}, {""}});
    }
    rows[rows.size() - 2].push_back(
        absl::StrFormat("%.0f", result.tps.value_or(0)));
    rows.back().push_back(TopLock(result));
  }
  return CaseOutcome{CommandLineFor(runs.back()) + ", and so on",
                     {},
                     FormatTable(rows) +
                         "  tps, and the LWLock with the most wait time; * "
                         "where row waits take more.\n"};
}

}  // namespace

std::vector<ValidationCase> ArcCases() {
  return {{"arc", "arc", Tabulate, /*is_simulated=*/true}};
}

}  // namespace lwsim::internal
