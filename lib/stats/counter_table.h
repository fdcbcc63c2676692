#ifndef LWSIM_LIB_STATS_COUNTER_TABLE_H_
#define LWSIM_LIB_STATS_COUNTER_TABLE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/lock_stats.h"
#include "lwsim/result.h"
#include "stats/counter_rows.h"
#include "stats/lock_table.h"

namespace lwsim::internal {

// The storage behind a LockStats: a row of counters for each thread index, and
// a column for each lock or partition. It lies outside the platform's memory,
// so counting is invisible to the algorithms that are counted. Thread-safe.
class CounterTable {
 public:
  explicit CounterTable(bool timing);

  // One meter for each of `parts`. A name that is already known gets its old
  // columns again, and keeps its old number of them.
  std::vector<LockMeter> Register(std::string_view name, int parts);

  // For the thread itself to call, while it holds no lock.
  void Clear(int thread);

  // Keeps what one thread does out of its counts, until it is toggled. For that
  // thread, while it is in no acquisition.
  class Diversion {
   public:
    Diversion(const CounterTable& table, int thread)
        : rows_(*table.rows_), thread_(thread) {}
    Diversion(const Diversion&) = delete;
    Diversion& operator=(const Diversion&) = delete;
    ~Diversion();

    void Toggle();

   private:
    CounterRows& rows_;
    const int thread_;
    bool is_counting_ = false;
    CounterRow* other_counters_ = nullptr;
    LockHistograms* other_histograms_ = nullptr;
  };

  // The thread indexes that may have counted anything.
  std::vector<int> Threads() const;

  // Whether a thread has found no memory to count in. Then the two that follow
  // throw std::bad_alloc.
  bool IsOutOfMemory() const;

  // Per lock, summed over its parts and over `threads`.
  std::vector<LockCounts> Totals(std::span<const int> threads) const;

  // Per 2011 lock id, ascending, summed over `threads`, without the unused.
  // All buffers count as buffer 0.
  // The ids of per-backend locks depend on the last two arguments.
  std::vector<LockLine> Lines(std::span<const int> threads,
                              int64_t shared_buffers, int backend) const;

  // What LockStats::ToString calls the line's lock. Empty for the server's own.
  std::string_view OwnNameOf(const LockLine& line,
                             int64_t shared_buffers) const;

 private:
  struct Lock {
    std::string_view name;
    const LockKind* kind;  // Null for a user's own lock.
    size_t first_column;
    int parts;
  };

  struct Cell {
    uint64_t shacq;
    uint64_t exacq;
    const LockCounters& others;
  };

  Cell CountersAt(int thread, const Lock& lock, int part) const;
  LockTimes TimesOf(size_t lock_index, std::span<const int> threads) const;

  const std::shared_ptr<CounterRows> rows_ = std::make_shared<CounterRows>();
  mutable std::mutex mutex_;
  std::vector<Lock> locks_;
  size_t columns_in_use_ = 0;
};

// By name or label in any letter case. All zero if there is no such lock.
LockCounts CountsNamed(std::span<const LockCounts> locks,
                       std::string_view name);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_COUNTER_TABLE_H_
