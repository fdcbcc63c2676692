#include "lwsim/internal/histogram.h"

#include <algorithm>
#include <cmath>

namespace lwsim::internal {

uint64_t Histogram::MiddleOf(int bucket) {
  const int shift = std::max(0, (bucket >> kStepBits) - 1);
  const auto leading = static_cast<uint64_t>(bucket - (shift << kStepBits));
  return (leading << shift) + (uint64_t{1} << shift) / 2;
}

void Histogram::Merge(const Histogram& other) {
  if (other.count() == 0) return;
  count_.Add(other.count());
  sum_.Add(other.sum());
  max_.Set(std::max(max(), other.max()));
  for (size_t i = 0; i < buckets_.size(); ++i) {
    buckets_[i].Add(other.buckets_[i].Get());
  }
}

uint64_t Histogram::Percentile(double fraction) const {
  const auto rank =
      static_cast<uint64_t>(std::ceil(fraction * static_cast<double>(count())));
  uint64_t seen = 0;
  for (int bucket = 0; bucket < kBuckets; ++bucket) {
    seen += buckets_[static_cast<size_t>(bucket)].Get();
    if (seen >= rank && seen > 0) return std::min(MiddleOf(bucket), max());
  }
  return max();
}

}  // namespace lwsim::internal
