#include "studies/calibration/fit_curves.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "config/versions.h"
#include "report/text/text_table.h"
#include "run/options.h"
#include "run/parallel.h"

namespace lwsim::internal {
namespace {

constexpr double kAcceptable = 0.1;  // An error of 1 to the search.
constexpr size_t kLeastPoints = 3;

absl::StatusOr<std::vector<FittedFigure>> FiguresFor(
    const Machine& machine, const std::vector<Curve>& curves) {
  // clang-format off
  std::vector<FittedFigure> figures = {
      {"wake_ns", 500, 30e3, "from a polling CPU to a halted virtual one"},
      {"deep_wake_ns", 5e3, 250e3, "up to the deepest published idle state"},
      {"full_load_slowdown", 1, 1.6, "up to a fall from the turbo to the base clock"},
      {"directory_ns", 1, 300, "up to two more transfers"},
      {"code_slowdown", 0.4, 4, "against the CPU on which the server's sections were timed"}};
  if (machine.threads_per_core > 1)
    figures.push_back({"sibling_slowdown", 1.1, 2.2, "up to no gain from a second thread"});
  // clang-format on
  bool waits_for_disk = false;
  bool shares_cores = false;
  for (const Curve& curve : curves) {
    RunOptions options = curve.options;
    options.steady = true;
    options.clients = curve.points.back().clients;
    const absl::StatusOr<ResolvedRun> run = Resolve(options, machine);
    if (!run.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(curve.name), ": ", run.status().message()));
    }
    const Settings& settings = run->workload.settings;
    waits_for_disk |= settings.synchronous_commit && settings.fsync;
    shares_cores |= options.clients > machine.Cpus();
  }
  // Backends that take turns on a CPU push each other's data out of its cache.
  if (shares_cores && machine.backend_kb > 0) {
    figures.push_back({"backend_kb", 10, 500,
                       "from one short statement's data to a whole L2 cache"});
  }
  if (waits_for_disk)
    figures.push_back({"wal_sync_ns", 5e3, 20e6, "from NVMe to a bare disk"});
  // Or the search would seem to choose what --set has fixed.
  std::erase_if(figures, [&](const FittedFigure& one) {
    return curves.front().options.settings.contains(one.figure);
  });
  return figures;
}

class CurveFitter {
 public:
  CurveFitter(const Machine& base, const std::vector<Curve>& curves,
              const FitOptions& options)
      : base_(base), curves_(curves), options_(options) {
    size_t number = 0;
    for (const Curve& curve : curves) {
      Curve& seen = seen_.emplace_back(curve);
      seen.points.resize(1);
      std::vector<bool>& is_left_out = is_left_out_.emplace_back();
      for (const CurvePoint& point : std::span(curve.points).subspan(1)) {
        is_left_out.push_back(number++ % 3 == 1);
        if (!is_left_out.back()) seen.points.push_back(point);
      }
    }
  }

  // A point that the machine cannot reach at all only turns the search away.
  absl::StatusOr<Errors> Try(const Fit& fit) const {
    constexpr double kHopeless = 100;
    Sample sample;
    for (const Curve& curve : seen_) {
      const absl::StatusOr<CurvePrediction> ours = Predict(
          curve, /*is_brief=*/true, options_.hooks, WithFit(base_, fit));
      if (!absl::IsInvalidArgument(ours.status()))
        LWSIM_RETURN_IF_ERROR(ours.status());
      for (size_t i = 1; i < curve.points.size(); ++i) {
        sample.errors.push_back(
            ours.ok() && ours->tps[i - 1] > 0
                ? std::log(ours->tps[i - 1] / curve.points[i].tps) / kAcceptable
                : kHopeless);
      }
    }
    options_.log(absl::StrFormat("%s: the worst is off by a factor of %.3g",
                                 DescribeFit(fit),
                                 std::exp(kAcceptable * sample.WorstError())));
    return sample.errors;
  }

  // Sets the machine's validation, and its cost of a statement.
  absl::StatusOr<std::string> Judge(Machine& machine) const {
    const std::vector<Machine> machines = {
        base_, WithFit(base_, machine.fits.front())};
    std::vector<absl::StatusOr<CurvePrediction>> all(2 * curves_.size());
    InParallel(all.size(), [&](size_t i) {
      all[i] = Predict(curves_[i / 2], options_.quick, options_.hooks,
                       machines[i % 2]);
    });
    std::string report;
    Tally tally;
    for (size_t i = 0; i < curves_.size(); ++i) {
      LWSIM_RETURN_IF_ERROR(all[2 * i + 1].status());
      report += Tabulate(i, all[2 * i], *all[2 * i + 1], tally);
    }
    machine.statement_ns = std::round(all[1]->statement_ns);
    machine.evidence["statement_ns"] =
        "fitted to the first point of the first curve";
    for (Side* side : {&tally.reads, &tally.writes}) {
      const ErrorSummary errors = ErrorSummary::Of(side->errors);
      side->range.points = static_cast<int>(side->errors.size());
      side->range.median_error = std::round(1000 * errors.median) / 1000;
      side->range.worst_error = std::round(1000 * errors.worst) / 1000;
    }
    machine.validation = {tally.reads.range, tally.writes.range, {}};
    const auto line = [](const char* what, const std::vector<double>& errors) {
      const ErrorSummary summary = ErrorSummary::Of(errors);
      return errors.empty()
                 ? ""
                 : absl::StrFormat(
                       "%s (%d): median error %.1f%%, worst %.1f%%\n", what,
                       errors.size(), 100 * summary.median,
                       100 * summary.worst);
    };
    return report + line("Fitted points", tally.fitted) +
           line("Points left out", tally.left_out) +
           line("The same, before fitting", tally.before);
  }

 private:
  struct Side {
    Validation::Range range;
    std::vector<double> errors;
  };
  struct Tally {
    Side reads;
    Side writes;
    std::vector<double> fitted;
    std::vector<double> left_out;
    std::vector<double> before;
  };

  std::string Tabulate(size_t index,
                       const absl::StatusOr<CurvePrediction>& before,
                       const CurvePrediction& after, Tally& tally) const {
    const Curve& curve = curves_[index];
    const auto whole = [](double tps) { return absl::StrFormat("%.0f", tps); };
    const auto percent = [](double error) {
      return absl::StrFormat("%+.1f%%", 100 * error);
    };
    Side& side = after.writes ? tally.writes : tally.reads;
    TextRows rows = {
        {"", "clients", "measured", "simulated", "error", "before fitting"},
        {"  input", absl::StrCat(curve.points[0].clients),
         whole(curve.points[0].tps)}};
    for (size_t i = 0; i < after.tps.size(); ++i) {
      const CurvePoint& point = curve.points[i + 1];
      const bool is_left_out = is_left_out_[index][i];
      const double error = after.tps[i] / point.tps - 1;
      rows.push_back({is_left_out ? "  left out" : "  fitted",
                      absl::StrCat(point.clients), whole(point.tps),
                      whole(after.tps[i]), percent(error)});
      (is_left_out ? tally.left_out : tally.fitted).push_back(error);
      if (is_left_out) side.errors.push_back(error);
      if (!before.ok()) continue;
      rows.back().push_back(percent(before->tps[i] / point.tps - 1));
      if (is_left_out) tally.before.push_back(before->tps[i] / point.tps - 1);
    }
    Validation::Range& range = side.range;
    range.most_clients =
        std::max(range.most_clients, curve.points.back().clients);
    const std::string server = FindVersion(curve.options.server).value()->name;
    if (std::count(range.servers.begin(), range.servers.end(), server) == 0)
      range.servers.push_back(server);
    return absl::StrCat(curve.name, "\n", FormatTable(rows, 1), "\n");
  }

  const Machine& base_;
  const std::vector<Curve>& curves_;
  const FitOptions& options_;
  std::vector<Curve> seen_;
  std::vector<std::vector<bool>> is_left_out_;  // But for the first points.
};

}  // namespace

absl::StatusOr<CurveFit> FitToCurves(const Machine& base,
                                     const std::vector<Curve>& curves,
                                     const FitOptions& options) {
  size_t points = 0;
  for (const Curve& curve : curves) points += curve.points.size() - 1;
  if (points < kLeastPoints) {
    return absl::InvalidArgumentError(
        absl::StrCat("beyond each curve's first point, it takes ", kLeastPoints,
                     " to fit some and leave one out, and there are ", points));
  }
  LWSIM_ASSIGN_OR_RETURN(const auto figures, FiguresFor(base, curves));
  const CurveFitter fitter(base, curves, options);
  LWSIM_ASSIGN_OR_RETURN(const std::vector<Sample> bests,
                         Search(PlanSearch(figures, base, options.quick ? 1 : 4,
                                           options.quick ? 12 : 24),
                                [&](const Point& point) {
                                  return fitter.Try(FitAt(figures, point));
                                }));
  CurveFit fit = {base, ""};
  // Others that are nearly as good show what the curves leave open.
  for (const Sample& one : bests) {
    if (one.WorstError() <= bests.front().WorstError() + 0.5)
      fit.machine.fits.push_back(FitAt(figures, one.point));
  }
  for (const FittedFigure& figure : figures) figure.NoteIn(fit.machine);
  LWSIM_ASSIGN_OR_RETURN(fit.report, fitter.Judge(fit.machine));
  return fit;
}

}  // namespace lwsim::internal
