#ifndef LWSIM_LIB_WORKLOAD_CONNECTION_H_
#define LWSIM_LIB_WORKLOAD_CONNECTION_H_

#include <chrono>
#include <mutex>
#include <vector>

#include "lwsim/platform.h"
#include "workload/workload.h"

namespace lwsim::internal {

// One of pgbench's threads. It answers its backends in the order of their
// replies, and sleeps only when it has none.
template <Platform P>
class PgbenchThread {
 public:
  // Before it starts, once for each of its backends.
  void Connect() { replies_.push_back(nullptr); }

  // For a backend, which then waits on `statement`. Null closes its socket.
  void Reply(typename P::Semaphore* statement) {
    {
      const std::lock_guard guard(mutex_);
      replies_[sent_++ % replies_.size()] = statement;
    }
    statement != nullptr ? ready_.HandOff() : ready_.Post();
  }

  // Returns once all its sockets are closed.
  void Serve(const Settings& settings) {
    for (size_t open = replies_.size(), next = 0; open > 0; ++next) {
      ready_.Wait();
      std::unique_lock guard(mutex_);
      typename P::Semaphore* statement = replies_[next % replies_.size()];
      guard.unlock();
      if (statement == nullptr) {
        --open;
        continue;
      }
      P::Work(settings.client_cost);
      statement->HandOff();
    }
  }

 private:
  typename P::Semaphore ready_;
  std::mutex mutex_;  // No fiber switches while it holds this.
  // A ring. A backend has at most one reply in it.
  std::vector<typename P::Semaphore*> replies_;
  size_t sent_ = 0;
};

// A backend's end of its socket.
template <Platform P>
class Connection {
 public:
  // `pgbench` is null without client_threads.
  explicit Connection(PgbenchThread<P>* pgbench) : pgbench_(pgbench) {
    if (pgbench_ != nullptr) pgbench_->Connect();
  }

  // Sends a reply, and waits for the next statement.
  void RoundTrip(const Settings& settings) {
    if (pgbench_ != nullptr) {
      pgbench_->Reply(&statement_);
      statement_.Wait();
    }
    if (settings.round_trip > std::chrono::nanoseconds::zero()) {
      P::Sleep(settings.round_trip);
    } else if (pgbench_ == nullptr) {
      P::Yield();
    }
  }

  void Close() {
    if (pgbench_ != nullptr) pgbench_->Reply(nullptr);
  }

 private:
  PgbenchThread<P>* const pgbench_;
  typename P::Semaphore statement_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_CONNECTION_H_
