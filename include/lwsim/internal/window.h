// Drives a load from several threads for a fixed time. With a fixed count each,
// the threads would not all overlap, and a starved one would not show.

#ifndef LWSIM_INTERNAL_WINDOW_H_
#define LWSIM_INTERNAL_WINDOW_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "lwsim/internal/gate.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

struct Measurement {
  uint64_t Steps() const {
    uint64_t sum = 0;
    for (const uint64_t steps : steps_by_thread) sum += steps;
    return sum;
  }
  double Throughput() const { return static_cast<double>(Steps()) / seconds; }
  // Jain's index: 1 if all threads did as much, and 1/n if one did it all.
  double Fairness() const {
    double squares = 0;
    for (const uint64_t steps : steps_by_thread) {
      squares += static_cast<double>(steps) * static_cast<double>(steps);
    }
    const auto sum = static_cast<double>(Steps());
    return sum * sum / squares / static_cast<double>(steps_by_thread.size());
  }

  std::vector<uint64_t> steps_by_thread;
  double seconds = 0;
};

template <Platform P>
class Window {
 public:
  Window(int threads, std::chrono::nanoseconds length)
      : length_(length),
        steps_(static_cast<size_t>(threads)),
        unfinished_(threads),
        gate_(threads) {
    // Reading a real clock would cost more than a step, and a collapsed lock
    // may not get round to it.
    if constexpr (!P::kClockIsFree) {
      timer_ = std::jthread([this] {
        timer_gate_.Wait();
        P::Sleep(length_);
        is_over_.store(true, std::memory_order_relaxed);
      });
    }
  }
  // The timer must not wait for a run that never starts.
  ~Window() {
    if (timer_.joinable()) timer_gate_.Post();
  }

  // Each thread calls this once. They start together, and each steps at least
  // once. It allocates nothing.
  template <class Step>
  void Run(int thread, Step step) {
    gate_.Pass([this] {
      start_ = P::Now();
      timer_gate_.Post();
    });
    uint64_t steps = 0;
    do {
      step();
      ++steps;
      if (P::kClockIsFree && P::Now() - start_ >= length_) {
        is_over_.store(true, std::memory_order_relaxed);
      }
    } while (!is_over_.load(std::memory_order_relaxed));
    steps_[static_cast<size_t>(thread)] = steps;
    if (unfinished_.fetch_sub(1) == 1) end_ = P::Now();
  }

  // Requires that every Run has returned.
  Measurement Finish() const {
    return {steps_, std::chrono::duration<double>(end_ - start_).count()};
  }

 private:
  const std::chrono::nanoseconds length_;
  std::vector<uint64_t> steps_;
  std::atomic<int> unfinished_;
  Gate<P> gate_;
  std::chrono::nanoseconds start_{};  // Published by gate_.
  std::chrono::nanoseconds end_{};
  alignas(128) std::atomic<bool> is_over_{false};
  typename P::Semaphore timer_gate_;
  std::jthread timer_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_WINDOW_H_
