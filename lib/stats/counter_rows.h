#ifndef LWSIM_LIB_STATS_COUNTER_ROWS_H_
#define LWSIM_LIB_STATS_COUNTER_ROWS_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <new>
#include <optional>
#include <string>

#include "base/reservation.h"
#include "lwsim/internal/lock_meter.h"

namespace lwsim::internal {

// A row of kColumns for each thread index, mapped when it is first written.
template <class T, size_t kColumns>
class ThreadRows {
 public:
  ThreadRows()
      : rows_(Reserve<std::atomic<T*>>(kMaxThreads)),
        spare_(Reserve<T>(kColumns)) {}
  ~ThreadRows() {
    for (int thread = 0; thread < end(); ++thread) Release(Find(thread));
  }

  const std::atomic<T*>* rows() const { return rows_.get(); }
  // No thread from here on has a row.
  int end() const { return end_.load(std::memory_order_relaxed); }
  // Null if it has none. The acquire pairs with the release in Add.
  T* Find(int thread) const {
    return rows_[static_cast<size_t>(thread)].load(std::memory_order_acquire);
  }
  bool is_out_of_memory() const { return is_out_of_memory_; }

  // For the row's one writer. It may be half-way through a release and cannot
  // fail, so if there is no memory it gets a spare row, whose counts are lost.
  T* Add(int thread) {
    T* row = spare_.get();
    try {
      row = Reserve<T>(kColumns).release();
    } catch (const std::bad_alloc&) {
      is_out_of_memory_ = true;
    }
    rows_[static_cast<size_t>(thread)].store(row, std::memory_order_release);
    int seen = end();
    while (seen <= thread && !end_.compare_exchange_weak(seen, thread + 1)) {
    }
    return row;
  }

  // For the row's writer: sets it aside, and takes up `other`, which may be
  // null.
  void Exchange(int thread, T*& other) {
    other = rows_[static_cast<size_t>(thread)].exchange(other);
  }
  // One that has been set aside.
  void Release(T* row) const {
    if (row != nullptr && row != spare_.get())
      ReleasePages(row, kColumns * sizeof(T));
  }

 private:
  const Reservation<std::atomic<T*>> rows_;
  const Reservation<T> spare_;
  std::atomic<int> end_{0};
  std::atomic<bool> is_out_of_memory_{false};
};

// All that a LockMeter points to. The meters share it, so a lock may outlive
// its LockStats.
struct CounterRows {
  static constexpr size_t kCounters = CounterRow::kColumns;
  static constexpr size_t kNames = 64;

  ThreadRows<CounterRow, 1> counters;
  std::optional<ThreadRows<LockHistograms, kNames>> histograms;  // If timing.
  std::deque<std::string> names;  // They must not move.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_COUNTER_ROWS_H_
