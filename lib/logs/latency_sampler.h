#ifndef LWSIM_LIB_LOGS_LATENCY_SAMPLER_H_
#define LWSIM_LIB_LOGS_LATENCY_SAMPLER_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "lwsim/internal/random.h"
#include "lwsim/result.h"

namespace lwsim::internal {

// Keeps a log's slowest 100 transactions, and a uniform sample of the rest.
// Those are the ones with the highest hashes, so two samples can be joined.
class LatencySampler {
 public:
  void Offer(int64_t finished_us, int64_t latency_us) {
    Entry entry = {static_cast<uint64_t>(latency_us), finished_us, latency_us};
    if (!Push(slowest_, kSlowest, entry)) return;
    auto& [rank, finished, latency] = entry;
    rank =
        Random(static_cast<uint64_t>(finished), static_cast<uint64_t>(latency))
            .Next();
    Push(uniform_, kUniform, entry);
  }

  void Join(const LatencySampler& other) {
    for (const Heap* heap : {&other.slowest_, &other.uniform_}) {
      for (const auto& [rank, finished, latency] : *heap)
        Offer(finished, latency);
    }
  }

  std::vector<LatencySample> InOrderSince(int64_t start_us) const {
    std::vector<LatencySample> samples;
    for (const Heap* heap : {&slowest_, &uniform_}) {
      for (const auto& [rank, finished, latency] : *heap) {
        samples.push_back({static_cast<double>(finished - start_us) / 1e6,
                           static_cast<uint64_t>(latency) * 1000});
      }
    }
    std::sort(samples.begin(), samples.end(), [](auto& a, auto& b) {
      return std::tie(a.finished, a.latency_ns) <
             std::tie(b.finished, b.latency_ns);
    });
    return samples;
  }

 private:
  static constexpr size_t kSlowest = 100;
  static constexpr size_t kUniform = 1900;

  using Entry = std::tuple<uint64_t, int64_t, int64_t>;  // Its rank first.
  using Heap = std::vector<Entry>;                       // The lowest on top.

  // Whether the heap was full. If so, `entry` becomes the one that is left out.
  static bool Push(Heap& heap, size_t most, Entry& entry) {
    if (heap.size() == most && entry < heap.front()) return true;
    heap.push_back(entry);
    std::push_heap(heap.begin(), heap.end(), std::greater());
    if (heap.size() <= most) return false;
    std::pop_heap(heap.begin(), heap.end(), std::greater());
    entry = heap.back();
    heap.pop_back();
    return true;
  }

  Heap slowest_;
  Heap uniform_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LATENCY_SAMPLER_H_
