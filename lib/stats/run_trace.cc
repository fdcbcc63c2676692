#include "stats/run_trace.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lwsim/internal/metering.h"

namespace lwsim::internal {

using std::chrono::nanoseconds;

void ThreadTrace::Add(TraceEvent event, const LockMeter* meter,
                      nanoseconds begin, nanoseconds end) {
  const int64_t origin = run.origin_ns_;
  if (origin == RunTrace::kNotYet) return;
  event.begin_ns = begin.count() - origin;
  event.end_ns = end.count() - origin;
  int64_t closes = run.end_ns_;
  if (event.end_ns < run.begin_ns() || event.begin_ns >= closes) return;

  try {
    if (meter != nullptr) {  // It will be gone with the server.
      const auto label = std::find(labels.begin(), labels.end(), meter->name);
      event.lock =
          label != labels.end() ? &*label : &labels.emplace_back(meter->name);
    }
    events.push_back(event);
  } catch (const std::bad_alloc&) {  // A release of a lock cannot fail.
    run.is_out_of_memory_ = true;
    return;
  }

  // An event is added as it ends. To stop adding would lose those that are
  // under way, so a full trace only closes its window.
  constexpr size_t kBatch = 64;
  if (events.size() % kBatch != 0 ||
      run.events_.fetch_add(kBatch) + kBatch < run.window_.most_events) {
    return;
  }
  while (event.end_ns < closes &&
         !run.end_ns_.compare_exchange_weak(closes, event.end_ns)) {
  }
}

void TraceWait(const ThreadContext& self, const LockMeter& meter, LockMode mode,
               nanoseconds now) {
  self.trace->Add({TraceEvent::kWait, mode}, &meter, self.waiting_since, now);
}

void TraceHold(const ThreadContext& self, const LockMeter& meter, LockMode mode,
               nanoseconds now) {
  self.trace->Add({.kind = TraceEvent::kHold,
                   .mode = mode,
                   .key = self.held[self.held_count] >> 1},
                  &meter, self.held_since[self.held_count], now);
}

RunTrace::RunTrace(int clients, Window window)
    : window_(window), end_ns_((window.start + window.length).count()) {
  for (int client = 0; client < clients; ++client) {
    threads_.push_back({*this, absl::StrCat("backend ", client)});
    backends_.push_back(&threads_.back());
  }
}

void RunTrace::Watch(RunHooks& hooks) {
  hooks.trace = this;
  hooks.on_transaction = [this, next = std::move(hooks.on_transaction)](
                             const CompletedTransaction& done) {
    const nanoseconds end = nanoseconds(origin_ns_) + done.finished;
    backends_[static_cast<size_t>(done.client)]->Add(
        {.kind = TraceEvent::kTransaction, .key = done.number + 1}, nullptr,
        end - (done.latency - done.lag), end);
    if (next) next(done);
  };
}

void RunTrace::AttachBackend(ThreadContext& self, int client) {
  self.trace = backends_[static_cast<size_t>(client)];
}

void RunTrace::AttachBackground(ThreadContext& self, const char* name) {
  const std::lock_guard guard(mutex_);
  threads_.push_back({*this, name});
  self.trace = &threads_.back();
}

}  // namespace lwsim::internal
