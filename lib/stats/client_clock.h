// Where a client's time goes. It is in one state at a time, and a scope sets
// it, so time goes to the innermost.

#ifndef LWSIM_LIB_STATS_CLIENT_CLOCK_H_
#define LWSIM_LIB_STATS_CLIENT_CLOCK_H_

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "lwsim/internal/thread_context.h"
#include "stats/wait_events.h"

namespace lwsim::internal {

// A stopwatch that runs only while a window of measurement is open. One thread
// opens and closes it, and any may read it.
class MeasuredTime {
 public:
  using Time = std::chrono::nanoseconds;

  bool is_open() const { return word_ >= 0; }
  void Open(Time now) { word_ = (now - At(now)).count(); }
  void Close(Time now) { word_ = ~At(now).count(); }
  Time At(Time now) const {
    const int64_t word = word_;
    return word >= 0 ? now - Time(word) : Time(~word);
  }

 private:
  // While it is open, how far it is behind the platform's clock; otherwise the
  // complement of its reading.
  std::atomic<int64_t> word_{~int64_t{0}};
};

// A thread's time, and the parts of it that only a simulated machine knows.
struct ThreadTimes {
  std::chrono::nanoseconds now{};
  std::chrono::nanoseconds run_queue{};
  std::chrono::nanoseconds stalls{};
};

// For one thread.
class ClientClock {
 public:
  ClientClock(const MeasuredTime& measured, ThreadTimes (*read)())
      : measured_(measured), read_(read), last_(read()) {}

  // Returns the state that it leaves.
  WaitEvent Switch(WaitEvent state);

  // An acquisition begins to wait, goes to sleep, and ends.
  void WaitForLock(WaitEvent state);
  void EndWaitForLock();

  // For real threads: what the CPU state has beyond this, it was preempted for.
  void LimitCpuTo(std::chrono::nanoseconds used);

  // Once the thread has ended, and the last window has closed at `total`.
  void AddTo(std::chrono::nanoseconds total,
             std::map<std::string, uint64_t>& by_name) const;

 private:
  int64_t& In(WaitEvent state) { return ns_[static_cast<size_t>(state)]; }

  const MeasuredTime& measured_;
  ThreadTimes (*const read_)();
  ThreadTimes last_;
  std::chrono::nanoseconds counted_{};  // On the stopwatch.
  WaitEvent state_ = WaitEvent::kCpu;
  WaitEvent before_lock_ = WaitEvent::kCpu;
  bool is_waiting_for_lock_ = false;
  std::array<int64_t, kWaitEventCount> ns_{};
};

// pgstat_report_wait_start and _end.
template <class P>
class WaitEventScope {
 public:
  explicit WaitEventScope(WaitEvent state)
      : clock_(P::Context().clock),
        outer_(clock_ != nullptr ? clock_->Switch(state) : state) {}
  WaitEventScope(const WaitEventScope&) = delete;
  WaitEventScope& operator=(const WaitEventScope&) = delete;
  ~WaitEventScope() {
    if (clock_ != nullptr) clock_->Switch(outer_);
  }

 private:
  ClientClock* const clock_;
  const WaitEvent outer_;
};

// Calls `wait` in that state.
template <class P, class Wait>
decltype(auto) InState(WaitEvent state, Wait wait) {
  const WaitEventScope<P> scope(state);
  return wait();
}

// The self-check that the states add up to clients times the run's length.
absl::Status CheckClientTime(const std::map<std::string, uint64_t>& by_name,
                             int clients, std::chrono::nanoseconds length);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_CLIENT_CLOCK_H_
