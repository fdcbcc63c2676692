#include "studies/validation/validation.h"

#include <cmath>

#include "run/options.h"
#include "studies/validation/published.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::Resolve;

TEST(Published, PointsBelongOnlyToTheStudiesOwnConfigurations) {
  const auto points = [](const RunOptions& options) {
    return internal::PublishedPointsFor(Resolve(options).value().config).size();
  };
  EXPECT_EQ(
      points({.clients = 32, .random_seed = 7, .on = "opteron-32", .fit = 2}),
      1);
  EXPECT_EQ(points({.clients = 32,
                    .scale = 300,
                    .on = "opteron-32",
                    .server = "pg2012",
                    .settings = {{"group_commit", "on"}}}),
            1);
  EXPECT_EQ(points({.clients = 32, .on = "opteron-32", .server = "pg18"}), 0);
  EXPECT_EQ(points({.clients = 32, .on = "opteron-32", .cores = 64}), 0);
}

TEST(Comparison, MissesOutsideBothItsToleranceAndItsSlack) {
  const auto misses = [](double recorded, double ours) {
    return internal::Comparison{"", recorded, ours, "", 0.05, 0.02}.Misses();
  };
  EXPECT_FALSE(misses(10, 10.4));
  EXPECT_TRUE(misses(10, 9.4));
  EXPECT_FALSE(misses(0, 0.01));
  EXPECT_TRUE(misses(0, 0.03));
  EXPECT_TRUE(misses(1, std::nan("")));
  EXPECT_TRUE((internal::Comparison{.ours = 1, .ceiling = 1}.Misses()));
  EXPECT_TRUE(
      (internal::Comparison{.ours = 1, .ceiling = 3, .floor = 1}.Misses()));
  EXPECT_FALSE(
      (internal::Comparison{.ours = 2, .ceiling = 3, .floor = 1}.Misses()));
}

}  // namespace
}  // namespace lwsim::test
