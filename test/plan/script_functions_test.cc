#include "plan/script_functions.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <vector>

namespace lwsim::internal {
namespace {

constexpr int64_t kValuesDrawn = 12;

// Each value's count must be within five deviations of its weight's share.
void ExpectDistribution(int64_t (*draw)(Random&, int64_t, double),
                        double parameter,
                        const std::function<double(double)>& weight) {
  constexpr int kDraws = 40'000;
  Random random(3, 0);
  std::vector<int> counts(kValuesDrawn);
  for (int i = 0; i < kDraws; ++i) {
    ++counts.at(static_cast<size_t>(draw(random, kValuesDrawn, parameter)));
  }
  double total = 0;
  for (int i = 0; i < kValuesDrawn; ++i) total += weight(i);
  for (size_t i = 0; i < counts.size(); ++i) {
    const double expected = kDraws * weight(static_cast<double>(i)) / total;
    EXPECT_NEAR(counts[i], expected, 5 * std::sqrt(expected) + 1) << i;
  }
}

TEST(ScriptFunctions, DrawAsPgbenchDocuments) {
  ExpectDistribution(DrawExponential, 3,
                     [](double i) { return std::exp(-3 * i / kValuesDrawn); });
  ExpectDistribution(DrawGaussian, 2.5, [](double i) {
    const auto below = [](double edge) {
      return std::erf(2.5 * (2 * edge / kValuesDrawn - 1) / std::sqrt(2));
    };
    return below(i + 1) - below(i);
  });
  for (const double power : {1.001, 1.5, 4.0}) {
    ExpectDistribution(DrawZipfian, power,
                       [&](double i) { return std::pow(i + 1, -power); });
  }
}

TEST(ScriptFunctions, StayInRangeAtTheExtremes) {
  Random random(4, 0);
  for (const int64_t count :
       {int64_t{1}, std::numeric_limits<int64_t>::max()}) {
    for (const double parameter : {2.0, 1000.0}) {
      for (const auto draw : {DrawExponential, DrawGaussian, DrawZipfian}) {
        const int64_t value = draw(random, count, parameter);
        EXPECT_TRUE(value >= 0 && value < count) << value;
      }
    }
  }
}

// The examples of pgbench's manual.
TEST(ScriptFunctions, HashAsPgbenchDoes) {
  EXPECT_EQ(HashMurmur2(10, 5432), -5817877081768721676);
  EXPECT_EQ(HashFnv1a(10, 5432), -7793829335365542153);
}

TEST(ScriptFunctions, PermuteIsAPermutationForEverySizeAndSeed) {
  for (int64_t size = 1; size < 140; ++size) {
    std::set<int64_t> images;
    for (int64_t i = 0; i < size; ++i)
      images.insert(Permute(i, size, size * 7));
    ASSERT_EQ(std::ssize(images), size);
    ASSERT_EQ(*images.begin(), 0);
    ASSERT_EQ(*images.rbegin(), size - 1);
    ASSERT_EQ(Permute(-1, size, 0), Permute(size - 1, size, 0));
  }
}

}  // namespace
}  // namespace lwsim::internal
