// A window of what each process of a run did: its holds, waits and sleeps, and
// the wake-ups that it sent. Like the counters, it lies outside the platform's
// memory and takes no virtual time.

#ifndef LWSIM_LIB_STATS_RUN_TRACE_H_
#define LWSIM_LIB_STATS_RUN_TRACE_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>
#include <string>
#include <vector>

#include "lwsim/internal/thread_context.h"
#include "lwsim/run_hooks.h"

namespace lwsim::internal {

struct TraceEvent {
  enum Kind : uint8_t { kTransaction, kHold, kWait, kSleep, kWake, kWakeAll };

  Kind kind;
  LockMode mode = kExclusive;
  const std::string* lock = nullptr;  // Its label.
  // The lock that is held, what is slept on or woken, or a transaction's
  // number.
  uintptr_t key = 0;
  int64_t begin_ns = 0;  // Since the start of the run.
  int64_t end_ns = 0;
};

// Only its own thread adds to it.
struct ThreadTrace {
  // The times are the platform's. Does nothing outside the window.
  void Add(TraceEvent event, const LockMeter* meter,
           std::chrono::nanoseconds begin, std::chrono::nanoseconds end);

  RunTrace& run;
  std::string name;
  std::deque<TraceEvent> events = {};
  std::deque<std::string> labels = {};
};

class RunTrace {
 public:
  struct Window {
    std::chrono::nanoseconds start{};  // Since the start of the run.
    std::chrono::nanoseconds length{};
    // The window closes early once it holds about so many.
    size_t most_events = 1'000'000;
  };

  RunTrace(int clients, Window window);

  // Has the run that is given `hooks` fill it. That run must time its locks.
  void Watch(RunHooks& hooks);

  // For the run: each thread attaches itself, and one says when it began.
  void AttachBackend(ThreadContext& self, int client);
  void AttachBackground(ThreadContext& self, const char* name);
  void Start(std::chrono::nanoseconds now) { origin_ns_ = now.count(); }

  // Whether an event was lost for that reason.
  bool is_out_of_memory() const { return is_out_of_memory_; }

  // Once the run is over. The backends come first, by client.
  const std::deque<ThreadTrace>& threads() const { return threads_; }
  int64_t begin_ns() const { return window_.start.count(); }
  int64_t end_ns() const { return end_ns_; }
  bool is_cut_short() const {
    return end_ns_ < (window_.start + window_.length).count();
  }

 private:
  friend ThreadTrace;

  static constexpr int64_t kNotYet = std::numeric_limits<int64_t>::max();

  const Window window_;
  std::atomic<int64_t> origin_ns_{kNotYet};
  std::atomic<int64_t> end_ns_;
  std::atomic<bool> is_out_of_memory_{false};
  std::vector<ThreadTrace*> backends_;
  alignas(128) std::atomic<size_t> events_{0};
  std::mutex mutex_;  // Guards additions to threads_.
  std::deque<ThreadTrace> threads_;
};

// For a platform: its scope is a sleep on `awaited`, or on nothing but a timer.
template <class P>
class TracedSleep {
 public:
  explicit TracedSleep(const void* awaited)
      : self_(P::Context()), awaited_(awaited) {
    if (self_.trace != nullptr) [[unlikely]] {
      begin_ = P::Now();
    }
  }
  TracedSleep(const TracedSleep&) = delete;
  TracedSleep& operator=(const TracedSleep&) = delete;
  ~TracedSleep() {
    if (self_.trace != nullptr) [[unlikely]] {
      self_.trace->Add({.kind = TraceEvent::kSleep,
                        .key = reinterpret_cast<uintptr_t>(awaited_)},
                       self_.acquiring, begin_, P::Now());
    }
  }

 private:
  const ThreadContext& self_;
  const void* const awaited_;
  std::chrono::nanoseconds begin_{};
};

// For a platform, just before it wakes those who sleep on `awaited`.
template <class P>
void TraceWake(const ThreadContext* self, const void* awaited, bool all) {
  if (self != nullptr && self->trace != nullptr) [[unlikely]] {
    const std::chrono::nanoseconds now = P::Now();
    self->trace->Add({.kind = all ? TraceEvent::kWakeAll : TraceEvent::kWake,
                      .key = reinterpret_cast<uintptr_t>(awaited)},
                     nullptr, now, now);
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_RUN_TRACE_H_
