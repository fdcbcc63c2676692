#ifndef LWSIM_INTERNAL_LOCK_METER_H_
#define LWSIM_INTERNAL_LOCK_METER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "lwsim/internal/histogram.h"

namespace lwsim::internal {

// Threads alive at once, on any platform.
inline constexpr int kMaxThreads = 16384;

enum LockMode : unsigned { kShared = 0, kExclusive = 1 };

// One thread's rarer counts for one lock.
struct LockCounters {
  Counter blocks;
  Counter spin_delays;
  Counter self_dequeues;
  Counter wait_ns;
  std::array<Counter, 2> uncounted;  // By LockMode.
  Counter followers;
};

// One thread's counts, by column. The acquisitions lie close together, since a
// simulation keeps hundreds of threads' in one cache.
struct CounterRow {
  static constexpr size_t kColumns = 1024;

  std::array<std::array<Counter, 2>, kColumns> acquisitions;  // Then by mode.
  std::array<LockCounters, kColumns> others;
};

// One thread's times for one class of locks, by LockMode.
struct LockHistograms {
  std::array<Histogram, 2> waits;
  std::array<Histogram, 2> holds;
};

struct CounterRows;
class ExclusionCheck;
struct HoldChange;

// Where the counts of one lock go: a column of a LockStats, whose rows are
// threads. A row fills whole pages, so threads share no cache line. Only a
// row's writer creates it, so the loads order nothing.
struct LockMeter {
  [[gnu::always_inline]] CounterRow& RowOf(int thread) const {
    CounterRow* row = counters[thread].load(std::memory_order_relaxed);
    if (row == nullptr) [[unlikely]] {
      row = AddCounters(thread);
    }
    return *row;
  }
  [[gnu::always_inline]] void CountAcquisition(int thread,
                                               LockMode mode) const {
    RowOf(thread).acquisitions[counters_column][mode].Add(1);
  }
  LockCounters& CountersOf(int thread) const {
    return RowOf(thread).others[counters_column];
  }
  [[gnu::always_inline]] LockHistograms& HistogramsOf(int thread) const {
    LockHistograms* row = histograms[thread].load(std::memory_order_relaxed);
    if (row == nullptr) [[unlikely]] {
      row = AddHistograms(thread);
    }
    return row[histograms_column];
  }
  CounterRow* AddCounters(int thread) const noexcept;
  LockHistograms* AddHistograms(int thread) const noexcept;

  // The rows, by thread. Null if the lock is not counted, or not timed.
  const std::atomic<CounterRow*>* counters = nullptr;
  const std::atomic<LockHistograms*>* histograms = nullptr;
  uint32_t counters_column = 0;
  uint32_t histograms_column = 0;
  std::string_view name;
  std::shared_ptr<CounterRows> rows = {};  // Keeps all of the above alive.

  // The rest is only for the locks of a run's server.
  ExclusionCheck* exclusion = nullptr;
  const HoldChange* what_if =
      nullptr;                 // Null if the run has none for any hold.
  uint8_t spinning_state = 0;  // These two are WaitEvents.
  uint8_t sleeping_state = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_METER_H_
