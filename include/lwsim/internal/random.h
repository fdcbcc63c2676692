#ifndef LWSIM_INTERNAL_RANDOM_H_
#define LWSIM_INTERNAL_RANDOM_H_

#include <cstdint>

namespace lwsim::internal {

// The SplitMix64 finalizer: a hash that is the same in every process.
constexpr uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// SplitMix64. Abseil's generators and the standard distributions give other
// sequences in other processes or libraries; a seed must not.
class Random {
 public:
  constexpr Random() = default;
  constexpr Random(uint64_t seed, uint64_t stream)
      : state_(Mix(Mix(seed) + stream)) {}

  constexpr uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15); }

  // Uniform in [0, bound).
  constexpr uint32_t Below(uint32_t bound) {
    return static_cast<uint32_t>(Next() % bound);
  }

  // Uniform in (0, 1].
  constexpr double Fraction() {
    return static_cast<double>((Next() >> 11) + 1) * 0x1p-53;
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_RANDOM_H_
