#ifndef LWSIM_INTERNAL_LOCK_METER_H_
#define LWSIM_INTERNAL_LOCK_METER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <string_view>

#include "lwsim/internal/histogram.h"

namespace lwsim::internal {

// Threads alive at once, on any platform.
inline constexpr int kMaxThreads = 16384;

enum LockMode : unsigned { kShared = 0, kExclusive = 1 };

// One thread's counts for one lock.
struct LockCounters {
  std::array<Counter, 2> acquisitions;  // By LockMode.
  Counter blocks;
  Counter spin_delays;
  Counter self_dequeues;
  Counter wait_ns;
  std::array<Counter, 2> uncounted;  // By LockMode.
  Counter followers;
};

// One thread's times for one class of locks, by LockMode.
struct LockHistograms {
  std::array<Histogram, 2> waits;
  std::array<Histogram, 2> holds;
};

// Where the counts of one lock go: a column of a LockStats, whose rows are
// threads. A row fills whole pages, so threads share no cache line.
struct LockMeter {
  static constexpr size_t kCountersPerThread = 1024;
  static constexpr size_t kHistogramsPerThread = 64;

  LockCounters& CountersOf(int thread) const {
    if (thread >= rows_in_use->load(std::memory_order_relaxed)) [[unlikely]] {
      UseRow(thread);
    }
    return counters[static_cast<size_t>(thread) * kCountersPerThread];
  }
  LockHistograms& HistogramsOf(int thread) const {
    return histograms[static_cast<size_t>(thread) * kHistogramsPerThread];
  }
  void UseRow(int thread) const;

  LockCounters* counters = nullptr;      // Null: the lock is not counted.
  LockHistograms* histograms = nullptr;  // Null: the lock is not timed.
  std::atomic<int>* rows_in_use = nullptr;
  std::string_view name;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_METER_H_
