#ifndef LWSIM_LOCK_STATS_H_
#define LWSIM_LOCK_STATS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lwsim {

class LockStats;

namespace internal {
class CounterTable;
CounterTable& TableOf(const LockStats& stats);
}  // namespace internal

// A distribution of durations. Percentiles are within 3.2%.
struct TimeSummary {
  uint64_t count = 0;
  uint64_t mean_ns = 0;
  uint64_t p50_ns = 0;
  uint64_t p90_ns = 0;
  uint64_t p99_ns = 0;
  uint64_t p999_ns = 0;
  uint64_t max_ns = 0;
};

// Waits cover only the acquisitions that had to wait. Holds cover them all,
// conditional ones too.
struct LockTimes {
  TimeSummary shared_wait;
  TimeSummary exclusive_wait;
  TimeSummary shared_hold;
  TimeSummary exclusive_hold;
};

// One lock's LWLOCK_STATS counters, its partitions summed. docs/counters.md
// says exactly what each counts.
struct LockCounts {
  std::string lock;   // The same in every version: "XactSLRU".
  std::string label;  // The server's own: "CLogControlLock".
  uint64_t shacq = 0;
  uint64_t exacq = 0;
  uint64_t blk = 0;
  uint64_t spindelay = 0;
  uint64_t dequeue_self = 0;
  uint64_t wait_ns = 0;
  std::optional<LockTimes> times;

  // What LWLOCK_STATS leaves out, and so a server's log cannot give:
  // acquisitions that were conditional or made by AcquireOrWait,
  uint64_t uncounted_shacq = 0;
  uint64_t uncounted_exacq = 0;
  // and backends that slept while a group's leader did their work.
  uint64_t followers = 0;
};

// Collects the counts of the locks that are given it, which may outlive it.
// Locks of one name are summed; there may be 64 names. Thread-safe: counts may
// be read while threads run. Reading throws std::bad_alloc if a thread found no
// memory to count in.
class LockStats {
 public:
  struct Options {
    // Also keep wait and hold times. It costs two clock reads a hold.
    bool timing = false;
  };

  LockStats();
  explicit LockStats(const Options& options);
  LockStats(const LockStats&) = delete;
  LockStats& operator=(const LockStats&) = delete;
  ~LockStats();

  // Every lock, in the order in which they were created.
  std::vector<LockCounts> Totals() const;

  // One lock, by name or label in any letter case. All zero if there is none.
  LockCounts Total(std::string_view lock) const;

  // A line "lwlock 4: shacq 10 exacq 1 blk 0" for each lock or partition that
  // was used, with the ids of July 2011. A lock of your own has its name in
  // place of an id: "lwlock Queue: shacq 0 ...".
  std::string ToString() const;

 private:
  friend internal::CounterTable& internal::TableOf(const LockStats& stats);

  std::unique_ptr<internal::CounterTable> table_;
};

}  // namespace lwsim

#endif  // LWSIM_LOCK_STATS_H_
