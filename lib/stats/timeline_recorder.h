#ifndef LWSIM_LIB_STATS_TIMELINE_RECORDER_H_
#define LWSIM_LIB_STATS_TIMELINE_RECORDER_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "lwsim/internal/histogram.h"
#include "lwsim/result.h"
#include "lwsim/run_hooks.h"
#include "platform/growing_array.h"

namespace lwsim::internal {

// Gathers a Timeline in bounded memory. Clients seldom write to anything that
// they share, and nothing here is visible to the platform.
class TimelineRecorder {
 public:
  explicit TimelineRecorder(int clients);

  // Each client makes its own calls, in order of time.
  void Add(const CompletedTransaction& transaction);

  // Once the clients are done. It has no checkpoints.
  Timeline Finish(std::chrono::nanoseconds length);

 private:
  // The transactions with the highest ranks.
  class Top {
   public:
    struct Entry {
      auto operator<=>(const Entry&) const = default;
      uint64_t rank;
      int64_t finished_ns;
      int client;
      int64_t latency_ns;
    };

    explicit Top(size_t size) : size_(size) { heap_.reserve(size + 1); }
    void Offer(const Entry& entry);
    const std::vector<Entry>& entries() const { return heap_; }

   private:
    const size_t size_;
    std::atomic<uint64_t> least_rank_{0};  // Spares most offers the mutex.
    std::mutex mutex_;
    std::vector<Entry> heap_;
  };

  struct alignas(128) Client {
    Histogram latencies;
    size_t second = 0;
    uint64_t in_that_second = 0;
  };

  void CloseSecond(Client& client);

  std::vector<Client> clients_;
  const GrowingArray<Native, std::atomic<uint64_t>, 13> by_second_;
  Top uniform_;
  Top slowest_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_TIMELINE_RECORDER_H_
