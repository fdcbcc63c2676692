#include "studies/calibration/search.h"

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

}  // namespace
}  // namespace lwsim::test
