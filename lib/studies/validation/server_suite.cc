// The suites servers-fitted and servers-predicted.

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "studies/validation/server_curves.h"
#include "studies/validation/server_workloads.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

constexpr double kMedianError = 0.15;
constexpr double kWorstError = 0.35;
// A curve falls if it ends so far below its peak. Ours must fall half as far.
constexpr double kFall = 0.1;

Curve CurveOf(const PublishedCurve& published) {
  Curve curve = {
      absl::StrCat(published.set, "-", published.workload, "-",
                   published.protocol, "-", published.server),
      PublishedRun(published.set, published.workload, published.protocol),
      published.points};
  curve.options.server = published.server;
  return curve;
}

class Servers {
 public:
  absl::StatusOr<CaseOutcome> Compare(const PublishedCurve& published,
                                      const ValidationOptions& options) {
    const Curve curve = CurveOf(published);
    LWSIM_ASSIGN_OR_RETURN(const std::vector<double> ours,
                           RatesOf(curve, options));
    RunOptions shown = curve.options;
    shown.steady = true;
    const CurvePoint& anchor = curve.points.front();
    if (anchor.clients == 1) shown.one_client_tps = anchor.tps;
    CaseOutcome outcome = {CommandLineFor(shown), {}};
    const char* basis = published.is_fitted ? "fitted" : "predicted";
    double real_peak = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
      const CurvePoint& point = curve.points[i + 1];
      real_peak = std::max(real_peak, point.tps);
      outcome.comparisons.push_back(
          {.measure = absl::StrCat("tps at ", point.clients),
           .recorded = point.tps,
           .ours = ours[i],
           .basis = basis,
           .tolerance = kWorstError,
           .pool = absl::StrCat("servers, ", basis),
           .pool_tolerance = kMedianError});
    }
    if (const double end = curve.points.back().tps / real_peak;
        end < 1 - kFall) {
      outcome.comparisons.push_back(
          {.measure = "last / peak",
           .recorded = end,
           .ours = ours.back() / *std::max_element(ours.begin(), ours.end()),
           .basis = basis,
           .ceiling = 1 - kFall / 2});
    }
    return outcome;
  }

  // The two have the same clients.
  absl::StatusOr<CaseOutcome> Gain(const PublishedCurve& before,
                                   const PublishedCurve& after,
                                   const ValidationOptions& options) {
    LWSIM_ASSIGN_OR_RETURN(const auto without,
                           RatesOf(CurveOf(before), options));
    LWSIM_ASSIGN_OR_RETURN(const auto with, RatesOf(CurveOf(after), options));
    CaseOutcome outcome = {
        absl::StrCat(CurveOf(after).name, " / ", CurveOf(before).name), {}};
    for (size_t i = 0; i < with.size(); ++i) {
      const double gain = after.points[i + 1].tps / before.points[i + 1].tps;
      outcome.comparisons.push_back(
          {.measure = absl::StrCat("ratio at ", after.points[i + 1].clients),
           .recorded = gain,
           .ours = with[i] / without[i],
           .ceiling = gain * (1 + kWorstError),
           .floor = std::max(1.0, gain * (1 - kWorstError))});
    }
    return outcome;
  }

 private:
  struct Slot {
    std::once_flag once;
    absl::StatusOr<CurvePrediction> prediction;
  };

  absl::StatusOr<std::vector<double>> RatesOf(
      Curve curve, const ValidationOptions& options) {
    std::unique_lock guard(mutex_);
    Slot& slot = slots_[curve.name];
    guard.unlock();
    std::call_once(slot.once, [&] {
      options.ApplyTo(curve.options);
      slot.prediction = Predict(curve, options.quick, options.hooks, {});
    });
    LWSIM_RETURN_IF_ERROR(slot.prediction.status());
    return slot.prediction->tps;
  }

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace

std::vector<ValidationCase> ServerCases() {
  const auto servers = std::make_shared<Servers>();
  std::vector<ValidationCase> cases;
  std::map<std::string, PublishedCurve> by_name;
  for (const PublishedCurve& one : PublishedCurves()) {
    cases.push_back({one.is_fitted ? "servers-fitted" : "servers-predicted",
                     CurveOf(one).name,
                     [servers, one](const ValidationOptions& options) {
                       return servers->Compare(one, options);
                     },
                     /*is_simulated=*/true});
    by_name.emplace(cases.back().name, one);
  }
  const auto add_gain = [&](const char* name, const char* from,
                            const char* to) {
    cases.push_back(
        {"servers-predicted", name,
         [servers, before = by_name.at(from),
          after = by_name.at(to)](const ValidationOptions& options) {
           return servers->Gain(before, after, options);
         },
         /*is_simulated=*/true});
  };
  add_gain("vondra-locks-gain", "vondra-wide-100-simple-pg17",
           "vondra-locks-wide-100-simple-pg17");
  add_gain("callaghan-pg14-gain",
           "callaghan-sysbench-point-select-prepared-pg13.23",
           "callaghan-sysbench-point-select-prepared-pg14.20");
  return cases;
}

}  // namespace lwsim::internal
