// Runs a scenario once, in the order that a Chooser gives.
//
// A spin loop has no end of schedules, and all but a few are the same. So a
// thread that pauses after a turn in which nothing that it read has changed is
// parked, until something has. But its loop may be bounded, with a way to sleep
// behind it that parking would never reach. So it may instead spin on, alone,
// until it leaves the loop. A loop that it does not leave is noted as endless,
// and is only ever parked in again.

#ifndef LWSIM_LIB_CHECK_EXECUTION_H_
#define LWSIM_LIB_CHECK_EXECUTION_H_

#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/reservation.h"
#include "check/chooser.h"
#include "check/memory_model.h"
#include "check/race_detector.h"
#include "check/trace.h"
#include "lwsim/internal/check_scenario.h"
#include "platform/fiber.h"
#include "platform/overflow_watch.h"
#include "platform/residents.h"
#include "platform/singletons.h"

namespace lwsim::internal::check {

using Verdict = CheckResult::Verdict;

class Execution {
 public:
  struct Outcome {
    Verdict verdict = Verdict::kPassed;
    std::string summary;  // Only with a trace.
    int steps = 0;
  };

  // Null outside Run.
  static Execution* Current() { return current_; }

  Execution(Chooser& chooser, const CheckOptions& options);

  // `trace` may be null.
  const Outcome& Run(const std::function<void()>& scenario, Trace* trace);

  // The rest is for the thread that is executing.
  uint64_t Load(CheckWord& word, const AtomicCall& call);
  void Store(CheckWord& word, uint64_t bits, const AtomicCall& call);
  void BeginStep(Site site);
  void EndModify(CheckWord& word, uint64_t bits, const AtomicCall& call);
  bool CompareExchange(CheckWord& word, uint64_t& expected, uint64_t desired,
                       bool is_weak, std::memory_order failure,
                       const AtomicCall& call);
  void Wait(CheckWord& word, uint64_t old, const AtomicCall& call);
  void Notify(CheckWord& word, bool all, Site site);
  void Post(CheckWord& posts, Site site);
  bool Take(CheckWord& posts, bool blocks, Site site);
  void Fence(std::memory_order order, Site site);
  void AccessPlain(const void* address, size_t size, bool writes, Site site);

  // `weight` is in pauses, towards the limit of a spin.
  void Pause(const char* name, int weight, Site site);
  void Work();
  absl::Status RunThreads(int count, const std::function<void(int)>& body);
  [[noreturn]] void Stop(Verdict verdict,
                         const std::function<std::string()>& summary);

  void Note(const char* text) {
    if (trace_ != nullptr) trace_->Add(self_, {}, text);
  }
  Trace* trace() const { return trace_; }
  ThreadContext& context() { return threads_[self_].context; }
  Check::Semaphore& semaphore() { return threads_[self_].semaphore; }
  std::chrono::nanoseconds& clock() { return clock_; }
  Singletons& singletons() { return singletons_; }
  Residents& residents() { return residents_; }
  void* Allocate(size_t size);
  // Of atomics, semaphores and plain data, in all its runs.
  uint64_t accesses() const { return accesses_; }

  static constexpr int kSpinLimit = 100'000;

 private:
  struct Thread {
    Fiber fiber;
    // Nobody has run since it was chosen, so its next step needs no choice.
    bool is_fresh = false;
    bool is_spinning_on = false;
    int quiet_steps = 0;  // Since it paused or changed anything.
    int spin = 0;         // The weight of its pauses since it was last chosen.
    // Hashes of the source lines of this turn of its loop, and of the last.
    uint64_t turn = 0;
    uint64_t loop = 0;
    Check::Semaphore semaphore;
    ThreadContext context;
  };

  static void ThreadMain();
  void Launch(size_t thread);
  bool IsTraced() const {
    return trace_ != nullptr && !threads_[self_].is_spinning_on;
  }

  uint64_t Read(MemoryModel::History& history, size_t staleness,
                std::memory_order order);
  void Write(CheckWord& word, MemoryModel::History& history, uint64_t bits,
             std::memory_order order, bool is_modify);
  void Sleep(MemoryModel::History& history);

  // After the thread has left `enabled_`, or to let others pass.
  void GiveWay(bool yields);
  size_t RouseParked();
  void SwitchTo(size_t thread);
  void EndSpin(Site site);
  std::string WhoIsStuck() const;

  [[gnu::tls_model(
      "initial-exec")]] static constinit thread_local Execution* current_;

  Chooser& chooser_;
  const int max_steps_;
  const bool stops_at_races_;
  const size_t stack_stride_;  // With the guard.
  const Reservation<std::byte> stacks_;
  std::vector<WatchedStack> watched_stacks_;
  // The first is the scenario's.
  std::vector<Thread> threads_ = std::vector<Thread>(kLanes - 1);
  Fiber host_;
  MemoryModel memory_;
  RaceDetector races_;
  std::vector<uint64_t> endless_loops_;

  const std::function<void()>* scenario_ = nullptr;
  const std::function<void(int)>* body_ = nullptr;
  Trace* trace_ = nullptr;
  Outcome outcome_;
  std::chrono::nanoseconds clock_{};
  std::vector<std::pair<void*, size_t>> allocations_;
  Singletons singletons_;
  Residents residents_;
  bool scenario_has_returned_ = false;
  uint64_t accesses_ = 0;

  size_t self_ = 0;
  ThreadSet launched_ = 0;
  ThreadSet unfinished_ = 0;
  ThreadSet enabled_ = 0;
  ThreadSet yielded_ = 0;  // Enabled, but others go first.
  ThreadSet parked_ = 0;
  ThreadSet stirred_ = 0;   // Something has changed in its present turn.
  ThreadSet hopeless_ = 0;  // Parked, and has spun on in vain.

  OverflowWatch overflow_watch_;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_EXECUTION_H_
