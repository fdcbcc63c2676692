#include "run/calibration/search.h"

#include <algorithm>
#include <cmath>

#include "lwsim/internal/random.h"
#include "platform/status_macros.h"
#include "run/parallel.h"

namespace lwsim::internal {
namespace {

// Of a chain's first step, along each axis. Later steps are shorter.
constexpr double kReach = 0.3;
constexpr double kPinDistance = 0.47;

struct Chain {
  Point least;
  Point most;
  Sample best;  // Until it has tried a point, the start as the model moves it.
};

double SquaredDistance(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Nearly the worst error, but smooth.
double Cost(const Sample& sample) {
  double sum = 0;
  for (const double error : sample.errors) sum += std::pow(error, 8);
  return std::pow(sum, 1.0 / 8);
}

Point Jittered(Point point, double reach, const Chain& chain, Random& random) {
  for (size_t i = 0; i < point.size(); ++i) {
    point[i] = std::clamp(point[i] + reach * (2 * random.Fraction() - 1),
                          chain.least[i], chain.most[i]);
  }
  return point;
}

// A plane through `centre` for each error, by weighted least squares.
class LinearModel {
 public:
  LinearModel(const Sample& centre, const std::vector<Sample>& samples)
      : centre_(centre),
        slopes_(centre.errors.size(), Point(centre.point.size())) {
    for (int sweep = 0; sweep < 50; ++sweep) {
      for (size_t error = 0; error < slopes_.size(); ++error) {
        for (size_t axis = 0; axis < centre.point.size(); ++axis) {
          Relax(error, axis, samples);
        }
      }
    }
  }

  Sample At(const Point& point) const {
    Sample sample = {point, centre_.errors};
    for (size_t i = 0; i < slopes_.size(); ++i)
      sample.errors[i] = ErrorAt(i, point);
    return sample;
  }

 private:
  double ErrorAt(size_t error, const Point& point) const {
    double value = centre_.errors[error];
    for (size_t axis = 0; axis < point.size(); ++axis) {
      value += slopes_[error][axis] * (point[axis] - centre_.point[axis]);
    }
    return value;
  }

  void Relax(size_t error, size_t axis, const std::vector<Sample>& samples) {
    double moment = 0;
    double mass = 1e-6;
    for (const Sample& sample : samples) {
      const double weight =
          1 / (kReach * kReach + SquaredDistance(sample.point, centre_.point));
      const double offset = sample.point[axis] - centre_.point[axis];
      moment += weight * weight * offset *
                (sample.errors[error] - ErrorAt(error, sample.point));
      mass += weight * weight * offset * offset;
    }
    slopes_[error][axis] += moment / mass;
  }

  const Sample& centre_;
  std::vector<Point> slopes_;  // By error.
};

// The model's optimum near the chain's best. A step must promise more than its
// length, since the slopes are noisy.
Sample Propose(const Chain& chain, const std::vector<Sample>& samples,
               double reach, Random& random) {
  const LinearModel model(chain.best, samples);
  const auto cost = [&](const Sample& sample) {
    return Cost(sample) + 0.05 *
                              SquaredDistance(sample.point, chain.best.point) /
                              (reach * reach);
  };
  Sample best = chain.best;
  for (int attempt = 0; attempt < 20'000; ++attempt) {
    const Sample sample = model.At(
        Jittered(best.point, reach / (1 << attempt % 7), chain, random));
    if (cost(sample) < cost(best)) best = sample;
  }
  return best;
}

// Requires that the first sample is of the start.
std::vector<Chain> ChooseChains(const SearchPlan& plan,
                                const std::vector<Sample>& samples,
                                Random& random) {
  const LinearModel model(samples.front(), samples);
  std::vector<Chain> chains = {{plan.least, plan.most, samples.front()}};
  for (size_t axis = 0; axis < plan.start.size(); ++axis) {
    for (const double shift : {-kPinDistance, kPinDistance}) {
      Chain chain = chains.front();
      Point point = plan.start;
      point[axis] =
          std::clamp(point[axis] + shift, plan.least[axis], plan.most[axis]);
      if (std::abs(point[axis] - plan.start[axis]) < kPinDistance / 2) continue;
      chain.least[axis] = chain.most[axis] = point[axis];
      chain.best = model.At(point);
      chains.push_back(chain);
    }
  }
  for (Chain& chain : chains)
    chain.best = Propose(chain, samples, kReach, random);
  std::stable_sort(chains.begin() + 1, chains.end(),
                   [](const Chain& a, const Chain& b) {
                     return Cost(a.best) < Cost(b.best);
                   });
  chains.resize(std::min(chains.size(), plan.chains));
  return chains;
}

}  // namespace

double Sample::WorstError() const {
  double worst = 0;
  for (const double error : errors) worst = std::max(worst, std::abs(error));
  return worst;
}

absl::StatusOr<std::vector<Sample>> Search(
    const SearchPlan& plan,
    const std::function<absl::StatusOr<Errors>(const Point&)>& evaluate) {
  Random random(1, 0);
  std::vector<Sample> samples;
  const auto try_all = [&](const std::vector<Point>& batch) {
    std::vector<absl::StatusOr<Errors>> errors(batch.size());
    InParallel(batch.size(), [&](size_t i) { errors[i] = evaluate(batch[i]); });
    for (size_t i = 0; i < batch.size(); ++i) {
      LWSIM_RETURN_IF_ERROR(errors[i].status());
      samples.push_back({batch[i], *errors[i]});
    }
    return absl::OkStatus();
  };

  // A step along each axis, both ways, gives the first slopes.
  std::vector<Point> batch = {plan.start};
  for (size_t axis = 0; axis < plan.start.size(); ++axis) {
    for (const double shift : {-kReach, kReach}) {
      double& moved = batch.emplace_back(plan.start)[axis];
      moved = std::clamp(moved + shift, plan.least[axis], plan.most[axis]);
    }
  }
  LWSIM_RETURN_IF_ERROR(try_all(batch));

  std::vector<Chain> chains = ChooseChains(plan, samples, random);
  for (int round = 0; round < plan.rounds; ++round) {
    batch.clear();
    for (const Chain& chain : chains) {
      batch.push_back(
          round == 0
              ? chain.best.point
              : Propose(chain, samples, kReach / (round + 1), random).point);
    }
    LWSIM_RETURN_IF_ERROR(try_all(batch));
    for (size_t i = 0; i < chains.size(); ++i) {
      const Sample& tried = samples[samples.size() - chains.size() + i];
      if (round == 0 || Cost(tried) < Cost(chains[i].best))
        chains[i].best = tried;
    }
  }

  std::vector<Sample> bests;
  bests.reserve(chains.size());
  for (const Chain& chain : chains) bests.push_back(chain.best);
  std::stable_sort(bests.begin(), bests.end(),
                   [](const Sample& a, const Sample& b) {
                     return a.WorstError() < b.WorstError();
                   });
  return bests;
}

}  // namespace lwsim::internal
