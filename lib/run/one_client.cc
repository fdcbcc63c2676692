#include "run/one_client.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "config/setting_parser.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

constexpr double kMostCost = 1e9;  // The setting's limit, in ns.
constexpr uint64_t kShortPilot = 1000;
constexpr uint64_t kLongestPilot = 20'000;

// A transaction's time is nearly a straight line in the cost. Two short runs
// give its slope, and runs like the user's then give its height.
class Solver {
 public:
  Solver(const ResolvedRun& run, const RunHooks& hooks, double tps)
      : pilot_(run), hooks_(hooks), tps_(tps) {
    pilot_.config.one_client_tps.reset();
    pilot_.config.clients = pilot_.workload.clients = 1;
    pilot_.workload.rate.reset();
    pilot_.workload.what_ifs = {};
    pilot_.workload.duration.reset();
    pilot_.workload.seed = 1;  // So that every seed of a sweep has one cost.
    if (!run.workload.is_steady()) {
      length_ = std::clamp(
          run.config.seconds ? static_cast<uint64_t>(*run.config.seconds * tps)
                             : run.workload.transactions_per_client.value_or(0),
          kShortPilot, kLongestPilot);
    }
  }

  absl::StatusOr<double> Solve() {
    const double wanted = 1e9 / tps_;
    // Few enough that a slow client's pilots take seconds on real threads.
    const auto brief =
        std::clamp<uint64_t>(static_cast<uint64_t>(tps_ / 2), 20, kShortPilot);
    const double guess = std::min(wanted / 8, kMostCost);
    LWSIM_ASSIGN_OR_RETURN(const double least, TimeAt(0, brief));
    LWSIM_ASSIGN_OR_RETURN(const double more, TimeAt(guess, brief));
    const double slope = (more - least) / guess;
    if (!(slope > 0.05))
      return Unreachable("statement_cost hardly changes its rate");
    double cost = (wanted - least) / slope;
    for (int round = length_ ? 4 : 2; round > 0; --round) {
      cost = std::clamp(cost, 0.0, kMostCost);
      LWSIM_ASSIGN_OR_RETURN(const double time, TimeAt(cost, length_));
      const double error = time / wanted - 1;
      if ((cost == 0 && error > 0.02) || (cost == kMostCost && error < -0.02)) {
        return Unreachable(
            absl::StrFormat("with a statement_cost of %s it makes %.4g tps",
                            cost == 0 ? "0" : "1s", 1e9 / time));
      }
      cost += (wanted - time) / slope;
      if (std::abs(error) < (length_ ? 0.005 : 0.1)) break;
    }
    return std::clamp(cost, 0.0, kMostCost);
  }

 private:
  absl::Status Unreachable(const std::string& why) const {
    return absl::InvalidArgumentError(absl::StrFormat(
        "one client cannot make %g tps here: %s. Do the server's settings, "
        "such "
        "as synchronous_commit, and the machine's disk match the real ones?",
        tps_, why));
  }

  // Of a transaction, in ns. With no length, the run is steady.
  absl::StatusOr<double> TimeAt(double cost, std::optional<uint64_t> length) {
    pilot_.workload.settings.statement_cost = Duration(std::llround(cost));
    pilot_.workload.transactions_per_client = length;
    RunHooks hooks;
    hooks.on_progress = [&](const Progress& progress) {
      return !hooks_.on_progress ||
             hooks_.on_progress(
                 {{},
                  0,
                  progress.transactions + progress.unmeasured_transactions});
    };
    LWSIM_ASSIGN_OR_RETURN(const Result result, RunResolved(pilot_, hooks));
    if (result.interrupted) return absl::CancelledError("interrupted");
    if (result.tps.value_or(0) == 0)
      return Unreachable("none of its transactions commits");
    return 1e9 / result.tps.value_or(1);
  }

  ResolvedRun pilot_;
  const RunHooks& hooks_;
  const double tps_;
  std::optional<uint64_t> length_;
};

}  // namespace

absl::StatusOr<ResolvedRun> WithOneClientCost(ResolvedRun run,
                                              const RunHooks& hooks) {
  const double tps = run.config.one_client_tps.value_or(1);
  LWSIM_ASSIGN_OR_RETURN(const double cost, Solver(run, hooks, tps).Solve());
  Settings& settings = run.workload.settings;
  settings.statement_cost = Duration(std::llround(cost));
  run.config.settings["statement_cost"] =
      SpellOut(settings).at("statement_cost");
  run.notes.push_back(absl::StrFormat(
      "statement_cost is fitted, as %.1f us, so that one client makes %g tps.",
      cost / 1000, tps));
  return run;
}

}  // namespace lwsim::internal
