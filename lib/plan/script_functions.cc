#include "plan/script_functions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace lwsim::internal {
namespace {

// Rounding can bring a fraction to 1, or a large count past the last integer.
int64_t PlaceAmong(int64_t count, double fraction) {
  const double place = fraction * static_cast<double>(count);
  if (place >= static_cast<double>(count)) return count - 1;
  return place > 0 ? static_cast<int64_t>(place) : 0;
}

}  // namespace

// The inverse of the distribution function, cut off at `parameter`.
int64_t DrawExponential(Random& random, int64_t count, double parameter) {
  const double below = (1 - random.Fraction()) * std::expm1(-parameter);
  return PlaceAmong(count, -std::log1p(below) / parameter);
}

// Box and Muller's transform, drawn again beyond `parameter` deviations.
int64_t DrawGaussian(Random& random, int64_t count, double parameter) {
  while (true) {
    const double radius = std::sqrt(-2 * std::log(random.Fraction()));
    const double angle = 2 * std::numbers::pi * random.Fraction();
    const double deviations = radius * std::sin(angle);
    if (std::abs(deviations) < parameter) {
      return PlaceAmong(count, (deviations / parameter + 1) / 2);
    }
  }
}

// Rejection from a continuous power law on [1, count + 1), whose floor has
// nearly the right distribution. The shortfall is greatest for 1.
int64_t DrawZipfian(Random& random, int64_t count, double parameter) {
  const double power = 1 - parameter;
  const auto mass_ratio = [&](double rank) {
    return -1 / (rank * std::expm1(power * std::log1p(1 / rank)));
  };
  const double span =
      std::expm1(power * std::log1p(static_cast<double>(count)));
  const double greatest_ratio = mass_ratio(1);
  while (true) {
    const double below = (1 - random.Fraction()) * span;
    const double rank = std::floor(std::exp(std::log1p(below) / power));
    if (random.Fraction() * greatest_ratio <= mass_ratio(rank) &&
        rank < 0x1p63) {
      return std::min(static_cast<int64_t>(rank), count) - 1;
    }
  }
}

// Austin Appleby's MurmurHash64A, of eight bytes.
int64_t HashMurmur2(int64_t value, int64_t seed) {
  constexpr uint64_t kMultiplier = 0xc6a4'a793'5bd1'e995;
  const auto fold = [](uint64_t bits) { return bits ^ bits >> 47; };
  const uint64_t block =
      fold(static_cast<uint64_t>(value) * kMultiplier) * kMultiplier;
  const uint64_t start = static_cast<uint64_t>(seed) ^ 8 * kMultiplier;
  return static_cast<int64_t>(
      fold(fold((start ^ block) * kMultiplier) * kMultiplier));
}

int64_t HashFnv1a(int64_t value, int64_t seed) {
  uint64_t hash = 0xcbf2'9ce4'8422'2325 ^ static_cast<uint64_t>(seed);
  for (int shift = 0; shift < 64; shift += 8) {
    hash ^= static_cast<uint64_t>(value) >> shift & 0xff;
    hash *= 0x100'0000'01b3;
  }
  return static_cast<int64_t>(hash);
}

// A Feistel network permutes the next power of four, and is applied again until
// it lands below `size`.
int64_t Permute(int64_t value, int64_t size, int64_t seed) {
  const int64_t rest = value % size;
  auto bits = static_cast<uint64_t>(rest < 0 ? rest + size : rest);
  const auto limit = static_cast<uint64_t>(size);
  const auto half = static_cast<unsigned>(std::bit_width(limit - 1) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    Random keys(static_cast<uint64_t>(seed), limit);
    for (int round = 0; round < 6; ++round) {
      const uint64_t low = bits & mask;
      bits = low << half | (((bits >> half) + Mix(low ^ keys.Next())) & mask);
    }
  } while (bits >= limit);
  return static_cast<int64_t>(bits);
}

}  // namespace lwsim::internal
