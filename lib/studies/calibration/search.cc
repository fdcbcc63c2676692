#include "studies/calibration/search.h"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "base/status_macros.h"
#include "lwsim/internal/random.h"
#include "run/parallel.h"

namespace lwsim::internal {
namespace {

using Evaluate = std::function<absl::StatusOr<Errors>(const Point&)>;

// A Latin hypercube: along each axis, every start has a slice to itself.
std::vector<Point> SpreadStarts(const SearchPlan& plan) {
  std::vector<Point> starts(plan.chains, plan.start);
  Random random(1, 0);
  std::vector<double> slices(plan.chains - 1);
  std::iota(slices.begin(), slices.end(), 0.5);
  for (size_t axis = 0; axis < plan.start.size(); ++axis) {
    for (size_t i = slices.size(); i > 0; --i) {
      std::swap(slices[i - 1], slices[random.Below(static_cast<uint32_t>(i))]);
      starts[i][axis] =
          std::lerp(plan.least[axis], plan.most[axis],
                    slices[i - 1] / static_cast<double>(slices.size()));
    }
  }
  return starts;
}

// The worst error has corners, so it is minimised as one more variable, the
// last, which must lie above each error and its negative.
class Chain {
 public:
  Chain(const SearchPlan& plan, const Evaluate& evaluate)
      : plan_(plan), evaluate_(evaluate) {}

  absl::StatusOr<Sample> RunFrom(Point at) {
    LWSIM_ASSIGN_OR_RETURN(const Errors errors, evaluate_(at));
    best_ = {at, errors};
    at.push_back(best_.WorstError());
    optimiser_.reset(
        nlopt_create(NLOPT_LN_COBYLA, static_cast<unsigned>(at.size())),
        nlopt_destroy);
    nlopt_opt search = optimiser_.get();
    Point least = plan_.least;
    Point most = plan_.most;
    Point steps(least.size(), kFirstStep);
    least.push_back(0);
    most.push_back(HUGE_VAL);
    // Its steps must be long, or it would hold the others back.
    steps.push_back(4 * std::max(1.0, at.back()));
    nlopt_set_lower_bounds(search, least.data());
    nlopt_set_upper_bounds(search, most.data());
    nlopt_set_initial_step(search, steps.data());
    nlopt_set_maxeval(search, plan_.evaluations);
    nlopt_set_xtol_abs1(search, kFirstStep / 100);
    nlopt_set_min_objective(
        search,
        [](unsigned size, const double* x, double*, void*) {
          return x[size - 1];
        },
        nullptr);
    nlopt_add_inequality_mconstraint(search,
                                     static_cast<unsigned>(2 * errors.size()),
                                     Excess, this, nullptr);
    double bound = 0;
    // However it ends, the best sample stands.
    nlopt_optimize(search, at.data(), &bound);
    LWSIM_RETURN_IF_ERROR(status_);
    return best_;
  }

 private:
  static constexpr double kFirstStep = 0.3;

  static void Excess(unsigned count, double* excess, unsigned size,
                     const double* x, double* /*slopes*/, void* self) {
    const Errors errors =
        static_cast<Chain*>(self)->ErrorsAt({x, x + size - 1});
    for (size_t i = 0; i < count; ++i)
      excess[i] = (i % 2 == 0 ? 1 : -1) * errors[i / 2] - x[size - 1];
  }

  Errors ErrorsAt(const Point& point) {
    if (point == best_.point) return best_.errors;
    const absl::StatusOr<Errors> errors = evaluate_(point);
    if (!errors.ok()) {
      status_ = errors.status();
      nlopt_force_stop(optimiser_.get());
      return best_.errors;
    }
    const Sample sample = {point, *errors};
    if (sample.WorstError() < best_.WorstError()) best_ = sample;
    return *errors;
  }

  const SearchPlan& plan_;
  const Evaluate& evaluate_;
  std::shared_ptr<nlopt_opt_s> optimiser_;
  Sample best_;
  absl::Status status_;
};

}  // namespace

double Sample::WorstError() const {
  double worst = 0;
  for (const double error : errors) worst = std::max(worst, std::abs(error));
  return worst;
}

absl::StatusOr<std::vector<Sample>> Search(const SearchPlan& plan,
                                           const Evaluate& evaluate) {
  const std::vector<Point> starts = SpreadStarts(plan);
  std::vector<absl::StatusOr<Sample>> outcomes(starts.size());
  InParallel(starts.size(), [&](size_t i) {
    outcomes[i] = Chain(plan, evaluate).RunFrom(starts[i]);
  });
  std::vector<Sample> bests;
  for (const absl::StatusOr<Sample>& outcome : outcomes) {
    LWSIM_ASSIGN_OR_RETURN(bests.emplace_back(), outcome);
  }
  std::stable_sort(bests.begin(), bests.end(),
                   [](const Sample& a, const Sample& b) {
                     return a.WorstError() < b.WorstError();
                   });
  return bests;
}

}  // namespace lwsim::internal
