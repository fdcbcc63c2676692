#ifndef LWSIM_INTERNAL_HISTOGRAM_H_
#define LWSIM_INTERNAL_HISTOGRAM_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace lwsim::internal {

// A sum with one writer. Others may read it at any time, and adding costs no
// locked instruction.
class Counter {
 public:
  void Add(uint64_t amount) { Set(Get() + amount); }
  void Set(uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  uint64_t Get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_{0};
};

// Durations in nanoseconds, in 16 buckets per power of two. It has one writer,
// never allocates, and is empty when its bytes are zero.
class Histogram {
 public:
  [[gnu::always_inline]] void Record(uint64_t ns) {
    count_.Add(1);
    sum_.Add(ns);
    if (ns > max()) [[unlikely]] {
      max_.Set(ns);
    }
    buckets_[BucketOf(ns)].Add(1);
  }
  void Merge(const Histogram& other);

  uint64_t count() const { return count_.Get(); }
  uint64_t sum() const { return sum_.Get(); }
  uint64_t max() const { return max_.Get(); }

  // The value that `fraction` of the samples do not exceed, within 1/32.
  uint64_t Percentile(double fraction) const;

 private:
  static constexpr int kStepBits = 4;
  static constexpr int kValueBits = 42;  // 73 minutes; longer shares a bucket.
  static constexpr int kBuckets = (kValueBits - kStepBits + 1) << kStepBits;

  static size_t BucketOf(uint64_t ns) {
    ns = std::min(ns, (uint64_t{1} << kValueBits) - 1);
    const auto shift = static_cast<size_t>(
        63 - kStepBits - std::countl_zero(ns | uint64_t{1} << kStepBits));
    return (shift << kStepBits) + (ns >> shift);
  }
  static uint64_t MiddleOf(int bucket);

  Counter count_;
  Counter sum_;
  Counter max_;
  std::array<Counter, kBuckets> buckets_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_HISTOGRAM_H_
