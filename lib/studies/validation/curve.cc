#include "studies/validation/curve.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/statistics.h"
#include "base/status_macros.h"
#include "run/one_client.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

class Predictor {
 public:
  Predictor(const Curve& curve, bool is_brief, const RunHooks& hooks,
            const std::optional<Machine>& machine)
      : options_(curve.options), hooks_(hooks), machine_(machine) {
    options_.steady = true;
    if (!is_brief) return;
    options_.settings["brief_settling"] = "on";
    options_.settings.emplace("presumed_past", "on");
  }

  // With several clients, their rate each is only a first guess at one's.
  absl::StatusOr<double> AnchorAt(const CurvePoint& point) {
    double one_client = point.tps / point.clients;
    LWSIM_ASSIGN_OR_RETURN(const double cost, SolveFor(one_client));
    if (point.clients == 1) return cost;
    LWSIM_ASSIGN_OR_RETURN(const Result result, Run(point));
    one_client *= point.tps / std::max(result.tps.value_or(0), 1e-3);
    return SolveFor(one_client);
  }

  absl::StatusOr<Result> Run(const CurvePoint& point) const {
    RunOptions run = options_;
    run.clients = point.clients;
    if (point.jobs > 0) run.settings["client_jobs"] = absl::StrCat(point.jobs);
    return RunWhole(run, hooks_, machine_);
  }

 private:
  absl::StatusOr<double> SolveFor(double one_client_tps) {
    RunOptions pilot = options_;
    pilot.one_client_tps = one_client_tps;
    LWSIM_ASSIGN_OR_RETURN(ResolvedRun run, Resolve(pilot, machine_));
    LWSIM_ASSIGN_OR_RETURN(run, WithOneClientCost(run, hooks_));
    options_.settings["statement_cost"] =
        run.config.settings.at("statement_cost");
    return static_cast<double>(run.workload.settings.statement_cost.count());
  }

  RunOptions options_;
  const RunHooks& hooks_;
  const std::optional<Machine>& machine_;
};

}  // namespace

absl::StatusOr<CurvePrediction> Predict(const Curve& curve, bool is_brief,
                                        const RunHooks& hooks,
                                        const std::optional<Machine>& machine) {
  Predictor predictor(curve, is_brief, hooks, machine);
  CurvePrediction prediction;
  LWSIM_ASSIGN_OR_RETURN(prediction.statement_ns,
                         predictor.AnchorAt(curve.points.front()));
  for (const CurvePoint& point : std::span(curve.points).subspan(1)) {
    LWSIM_ASSIGN_OR_RETURN(const Result result, predictor.Run(point));
    prediction.tps.push_back(result.tps.value_or(0));
    prediction.writes |= result.Lock("XidGen").exacq > 0;
  }
  return prediction;
}

ErrorSummary ErrorSummary::Of(std::span<const double> errors) {
  if (errors.empty()) return {};
  std::vector<double> sizes;
  for (const double error : errors) sizes.push_back(std::abs(error));
  return {Median(sizes), *std::max_element(sizes.begin(), sizes.end())};
}

}  // namespace lwsim::internal
