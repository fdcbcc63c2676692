#include "studies/calibration/search.h"

#include <atomic>
#include <cmath>

#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::Point;

TEST(Search, MeetsItsTargetsAndSpreadsAlongWhatTheyLeaveOpen) {
  const auto fits = internal::Search(
      {{0, 0, 0}, {-2, -2, -2}, {2, 2, 2}, 3, 40}, [](const Point& at) {
        return internal::Errors{(std::exp(at[0]) + at[1] - 1.6) / 0.1,
                                (at[0] - at[1]) / 0.1};
      });
  ASSERT_OK(fits);
  ASSERT_EQ(fits->size(), 3);
  std::vector<double> open;
  for (const internal::Sample& fit : *fits) {
    EXPECT_LT(fit.WorstError(), 0.5);
    open.push_back(fit.point[2]);
  }
  EXPECT_GT(*std::max_element(open.begin(), open.end()) -
                *std::min_element(open.begin(), open.end()),
            0.5);
}

// As many figures and evaluations as `lwsim calibrate` has, and like its
// errors: powers of several figures, within 10%, with noise.
TEST(Search, ConvergesOnSevenFiguresWithinItsBudget) {
  constexpr size_t kFigures = 7;
  std::atomic<int> evaluations = 0;
  const auto fits = internal::Search(
      {Point(kFigures, 0), Point(kFigures, -1.5), Point(kFigures, 1.5), 6, 40},
      [&](const Point& at) {
        ++evaluations;
        internal::Errors errors;
        for (size_t i = 0; i < kFigures; ++i) {
          EXPECT_LE(std::abs(at[i]), 1.5);
          const double ratio = std::exp(0.7 * (at[i] - 0.6) -
                                        0.3 * (at[(i + 1) % kFigures] + 0.4));
          errors.push_back((ratio - 1) / 0.1 + 0.1 * std::sin(1000 * at[i]));
        }
        return errors;
      });
  ASSERT_OK(fits);
  EXPECT_LE(evaluations, 6 * 41);
  EXPECT_LT(fits->front().WorstError(), 0.5);  // From 4.2 at the start.
  EXPECT_LT(fits->at(2).WorstError(), 1);
}

TEST(Search, StopsAtAFailedEvaluation) {
  int evaluations = 0;
  const auto fits = internal::Search(
      {{0}, {-2}, {2}, 1, 40},
      [&](const Point& at) -> absl::StatusOr<internal::Errors> {
        if (++evaluations == 3) return absl::CancelledError("interrupted");
        return internal::Errors{(at[0] - 1) / 0.1};
      });
  EXPECT_THAT(ErrorOf(fits), HasSubstr("interrupted"));
  EXPECT_EQ(evaluations, 3);
}

}  // namespace
}  // namespace lwsim::test
