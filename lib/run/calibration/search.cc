#include "run/calibration/search.h"

#include <algorithm>
#include <cmath>

#include "lwsim/internal/random.h"
#include "platform/status_macros.h"
#include "run/parallel.h"

namespace lwsim::internal {
namespace {

// Of a step, along each axis. The last round's is a third of it.
constexpr double kReach = 0.3;

double SquaredDistance(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Nearly the worst error, but smooth.
double Cost(const Sample& sample, const Point& corner) {
  constexpr double kPull = 0.02;
  double sum = 0;
  for (const double error : sample.errors) sum += std::pow(error, 8);
  return std::pow(sum, 1.0 / 8) + kPull * SquaredDistance(sample.point, corner);
}

const Sample& BestFor(const Point& corner, const std::vector<Sample>& samples) {
  return *std::min_element(samples.begin(), samples.end(),
                           [&](const Sample& a, const Sample& b) {
                             return Cost(a, corner) < Cost(b, corner);
                           });
}

Point Jittered(Point point, double reach, const SearchPlan& plan, Random& random) {
  for (size_t i = 0; i < point.size(); ++i) {
    point[i] = std::clamp(point[i] + reach * (2 * random.Fraction() - 1),
                          plan.least[i], plan.most[i]);
  }
  return point;
}

// A plane through `centre` for each error, by weighted least squares.
class LinearModel {
 public:
  LinearModel(const Sample& centre, const std::vector<Sample>& samples)
      : centre_(centre), slopes_(centre.errors.size(), Point(centre.point.size())) {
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
    for (size_t i = 0; i < slopes_.size(); ++i) sample.errors[i] = ErrorAt(i, point);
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

Point Propose(const Point& corner, const std::vector<Sample>& samples, double reach, const SearchPlan& plan, Random& random) {
  const Sample& centre = BestFor(corner, samples);
  const LinearModel model(centre, samples);
  Sample best = centre;
  for (int attempt = 0; attempt < 20'000; ++attempt) {
    Point point = Jittered(best.point, reach / (1 << attempt % 7), plan, random);
    for (size_t i = 0; i < point.size(); ++i) {
      point[i] = std::clamp(point[i], centre.point[i] - reach, centre.point[i] + reach);
    }
    const Sample sample = model.At(point);
    if (Cost(sample, corner) < Cost(best, corner)) best = sample;
  }
  return best.point;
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
  // In opposite pairs, so that every axis is pulled both ways.
  std::vector<Point> corners(plan.chains, plan.start);
  for (size_t chain = 0; chain < plan.chains; ++chain) {
    for (size_t axis = 0; axis < plan.start.size(); ++axis) {
      corners[chain][axis] += chain % 2 == 0 ? 2.0 * random.Below(2) - 1
                                              : plan.start[axis] - corners[chain - 1][axis];
    }
  }
  std::vector<Point> batch = {plan.start};
  while (batch.size() < 2 * plan.start.size()) {
    batch.push_back(Jittered(plan.start, kReach / 2, plan, random));
  }

  std::vector<Sample> samples;
  for (int round = 0; round <= plan.rounds; ++round) {
    if (round > 0) batch.clear();
    for (size_t chain = 0; round > 0 && chain < plan.chains; ++chain) {
      batch.push_back(Propose(corners[chain], samples, kReach / (1 + 2.0 * (round - 1) / plan.rounds), plan, random));
    }
    std::vector<absl::StatusOr<Errors>> errors(batch.size());
    InParallel(batch.size(), [&](size_t i) { errors[i] = evaluate(batch[i]); });
    for (size_t i = 0; i < batch.size(); ++i) {
      LWSIM_RETURN_IF_ERROR(errors[i].status());
      samples.push_back({batch[i], *errors[i]});
    }
  }

  std::vector<Sample> bests;
  bests.reserve(corners.size());
  for (const Point& corner : corners) {
    bests.push_back(BestFor(corner, samples));
    // So that no two chains return the same.
    std::erase_if(samples, [&](const Sample& one) { return one.point == bests.back().point; });
    if (samples.empty()) break;
  }
  std::stable_sort(bests.begin(), bests.end(), [](const Sample& a, const Sample& b) {
    return a.WorstError() < b.WorstError();
  });
  return bests;
}

}  // namespace lwsim::internal
