#ifndef LWSIM_LIB_WORKLOAD_CONNECTION_H_
#define LWSIM_LIB_WORKLOAD_CONNECTION_H_

#include <chrono>

#include "lwsim/platform.h"
#include "workload/workload.h"

namespace lwsim::internal {

// The socket between a backend and pgbench.
template <Platform P>
class Connection {
 public:
  // For the backend: sends a reply, and waits for the next statement.
  void RoundTrip(const Settings& settings) {
    if (settings.client_threads) {
      reply_.HandOff();
      statement_.Wait();
    }
    if (settings.round_trip > std::chrono::nanoseconds::zero()) {
      P::Sleep(settings.round_trip);
    } else if (!settings.client_threads) {
      P::Yield();
    }
  }

  void Close() {
    closed_ = true;  // Published by the post.
    reply_.Post();
  }

  // With client_threads, for pgbench's thread. Returns once it is closed.
  void Serve(const Settings& settings) {
    for (reply_.Wait(); !closed_; reply_.Wait()) {
      P::Work(settings.client_cost);
      statement_.HandOff();
    }
  }

 private:
  typename P::Semaphore reply_;
  typename P::Semaphore statement_;
  bool closed_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_CONNECTION_H_
