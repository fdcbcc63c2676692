// Runs a scenario once, in the order that a Chooser gives. Its members are in
// execution.cc (threads), operations.cc (shared memory), sleeping.cc,
// spinning.cc, lifetimes.cc and fingerprint.cc.

#ifndef LWSIM_LIB_CHECK_EXECUTION_H_
#define LWSIM_LIB_CHECK_EXECUTION_H_

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "base/reservation.h"
#include "check/chooser.h"
#include "check/heap.h"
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

// When a search takes two states for one, and so goes on from only the first.
enum class Merging : uint8_t {
  kNever,
  // Each thread has read the very same stores. That settles even data that the
  // checker cannot see, so long as it does not race.
  kSameStores,
  // Each thread has read the same values since its last Checkpoint.
  kSameValues,
};

class Execution {
 public:
  struct Outcome {
    Verdict verdict = Verdict::kPassed;
    std::string summary;  // Only with a trace.
    int steps = 0;
  };
  enum class Patience : uint8_t { kNone, kTimed, kEndless };
  static constexpr uint32_t kAnyWaiter = ~uint32_t{0};

  // Null outside Run.
  static Execution* Current() { return current_; }

  Execution(Chooser& chooser, const CheckOptions& options);

  // Forgets the states of the last search. If `may_abandon`, an execution that
  // has nothing new to show is dropped without running its destructors.
  void BeginSearch(Merging merging, bool may_abandon);
  // `trace` may be null.
  const Outcome& Run(const std::function<void()>& scenario, Trace* trace);

  // The rest is for the thread that is executing. Each call from the code under
  // test starts with this one, which is given that code's stack pointer.
  void NoteFrame(const void* frame) {
    Thread& self = threads_[self_];
    self.frame = AddressOf(frame);
    if (self.frame > self.lowest_in_use) [[unlikely]]
      EndFrames();
  }

  // Lets other threads run, before an access of `address`.
  void BeginStep(Site site, const void* address = nullptr);
  uint64_t Load(const Target& target, const AtomicCall& call);
  // The three after it follow a BeginAccess, when the target may be peeked at.
  void BeginAccess(const Target& target, const AtomicCall& call);
  void EndStore(const Target& target, uint64_t bits, const AtomicCall& call);
  void EndModify(const Target& target, uint64_t bits, const AtomicCall& call);
  bool CompareExchange(const Target& target, uint64_t& expected,
                       uint64_t desired, bool is_weak,
                       std::memory_order failure, const AtomicCall& call);
  void Fence(std::memory_order order, Site site);
  // A seq_cst fence that is a part of the present step.
  void Barrier();
  void AccessPlain(const void* address, size_t size, bool writes, Site site);
  // Likewise, if the same bytes may also be used as atomics.
  void AccessAnyBytes(const void* address, size_t size, bool writes, Site site);

  // As std::atomic's.
  void Wait(const Target& target, uint64_t old, const AtomicCall& call);
  // As the kernel's. It returns 0, EAGAIN or ETIMEDOUT.
  int FutexWait(const Target& target, uint64_t old, Patience patience,
                uint32_t bitset, Site site);
  // As a condition variable's: no step comes between the caller's last one and
  // this sleep. Returns false on a timeout.
  bool AwaitSignal(const void* address, Patience patience, Site site);
  // Whether a timed wait runs out before any other thread takes a step. That is
  // a weak outcome.
  bool TimesOutAtOnce();
  // Wakes any `most` of the sleepers. It touches nothing.
  int Wake(const char* name, const void* address, int most, uint32_t bitset,
           Site site);
  // Semaphores and mutexes. Take waits until `next` has a new value for it.
  bool Take(const Target& target,
            absl::FunctionRef<std::optional<uint64_t>(uint64_t)> next,
            Patience patience, const char* name, Site site);
  void Give(const Target& target, absl::FunctionRef<uint64_t(uint64_t)> next,
            const char* name, Site site);

  // `weight` is in pauses, towards the limit of a spin.
  void Pause(const char* name, int weight, Site site);
  void Work();
  std::chrono::nanoseconds Now();
  void Advance(std::chrono::nanoseconds duration);
  int Node();
  // The threads of `twins` do just as the one before them, and start after it.
  absl::Status RunThreads(int count, const std::function<void(int)>& body,
                          ThreadSet twins = 0);
  [[noreturn]] void Stop(Verdict verdict,
                         const std::function<std::string()>& summary);

  void RequireAlive(const void* address, const char* verb, Site site);
  void* Allocate(size_t size) { return heap_.Allocate(self_, size); }
  void Free(void* address, Site site);
  void* Singleton(const void* type, size_t size);

  // The thread is told something, other than by the members above.
  void Observe(uint64_t value) {
    Thread& self = threads_[self_];
    self.past = Mix(self.past + value) + 1;
  }
  // The scenario's promise that this thread's stack holds nothing but what
  // follows from `position`.
  void Checkpoint(uint64_t position);
  // State that outlasts a Checkpoint: the thread's own, and everyone's. If it
  // `owns_more` than its bytes, the thread's past is never forgotten.
  void NoteLocal(AddressRange range, bool owns_more);
  void NoteGlobal(AddressRange range) { globals_.push_back(range); }
  // The code under test has asked for something that tells threads apart.
  void NoteIdentity() { has_told_threads_apart_ |= self_ != 0; }
  bool has_told_threads_apart() const { return has_told_threads_apart_; }

  void Note(const char* text) {
    if (trace_ != nullptr) trace_->Add(self_, {}, text);
  }
  size_t self() const { return self_; }
  Trace* trace() const { return trace_; }
  // The thread whose stack that is, or 0.
  size_t OwnerOfStack(uintptr_t address) const;
  ThreadContext& context() { return threads_[self_].context; }
  Check::Semaphore& semaphore() { return threads_[self_].semaphore; }
  Heap& heap() { return heap_; }
  Residents& residents() { return residents_; }
  // Of atomics, semaphores and plain data, in all its runs.
  uint64_t accesses() const { return accesses_; }

  // In pauses. See spinning.cc.
  static constexpr int kLongSpin = 100'000;
  static constexpr int kShortSpin = 1'100;
  static constexpr int kYieldWeight = 10;
  static constexpr int kSleepWeight = kLongSpin / 100;

 private:
  using History = MemoryModel::History;
  static constexpr int kNoNode = -1;

  // One turn of a spin loop.
  struct Turn {
    void Clear() {
      steps.clear();
      values = 0;
    }
    uint64_t Hash() const {
      uint64_t hash = values;
      for (const uint64_t step : steps) hash = Mix(hash) + step;
      return hash;
    }
    std::vector<uint64_t> steps;  // Each is a hash of a site and an address.
    uint64_t values = 0;          // A hash of what it read.
  };
  struct Thread {
    // A hash of all that it has been told, which decides what it does next.
    uint64_t past = 0;
    // Nobody has run since it was chosen, so its next step needs no choice.
    bool is_fresh = false;
    bool never_forgets = false;
    int node = kNoNode;
    int quiet_steps = 0;  // Since it paused or changed anything.
    int idle_pauses = 0;  // Since its last step.
    int spin_left = 0;    // In pauses; 0 unless it is spinning on.
    bool is_on_long_spin = false;
    uint64_t past_at_spin = 0;
    Turn turn;
    Turn loop;  // The last turn.
    const void* awaited = nullptr;
    uint32_t awaited_bitset = 0;
    // Its stack below `frame` is dead, and has nothing on record below
    // `lowest_in_use`.
    uintptr_t frame = 0;
    uintptr_t lowest_in_use = 0;
    std::vector<AddressRange> locals;
    Fiber fiber;
    Check::Semaphore semaphore;
    ThreadContext context;
  };

  static void ThreadMain();
  void Launch(size_t thread);
  bool IsSpinningOn() const { return threads_[self_].spin_left > 0; }
  bool IsTraced() const { return trace_ != nullptr && !IsSpinningOn(); }

  History& Reach(const Target& target, bool writes, Site site);
  uint64_t Read(History& history, size_t staleness, std::memory_order order);
  void Write(History& history, uint64_t bits, std::memory_order order,
             bool is_modify, size_t earliness = 0);
  void NoteChange(History& history);
  size_t ChooseEarliness(const History& history, std::memory_order order);
  // Returns false on a timeout.
  bool Sleep(const void* address, Patience patience, uint32_t bitset);
  ThreadSet SleepersOn(const void* address, uint32_t bitset) const;
  void Rouse(ThreadSet threads);
  [[noreturn]] void StopAtRace(const RaceDetector::Race& race, bool writes);

  [[noreturn]] void StopAtDeadObject(const void* address, const char* verb,
                                     Site site, const std::string& why);
  void EndFrames();
  void EndLife(AddressRange range, const char* event);

  // After the thread has left `enabled_`, or to let others pass.
  void GiveWay(bool yields);
  size_t ChooseThread(const Chooser::Options& options, bool yields);
  // The search has nothing to learn from the rest of this execution.
  void GiveUp();
  void SwitchTo(size_t thread);
  std::string WhoIsStuck() const;

  bool ChoosesToSpinOn();
  static void SpinOn(Thread& thread, bool is_long);
  void NoteEndlessLoop();
  size_t RouseParked();
  void EndSpin(Site site);

  class Fingerprint;
  // A vector clock in a fingerprint, less what another one knows.
  struct Clock {
    uint64_t key;
    const Knowledge* knowledge;
    const Knowledge* beyond = nullptr;
  };
  static uint64_t HashOfBytes(AddressRange range);
  bool IsNewState(const Chooser::Options& options);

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
  Heap heap_;

  // What lasts from one execution to the next.
  Merging merging_ = Merging::kNever;
  bool may_abandon_ = false;
  // Each with the most preemptions that were left there.
  absl::flat_hash_map<uint64_t, int8_t> states_;
  std::vector<Clock> clocks_;  // For its capacity.
  absl::flat_hash_set<uint64_t> endless_turns_;
  absl::flat_hash_set<uint64_t> endless_pasts_;
  bool has_fenced_ = false;
  bool has_read_clock_ = false;
  bool has_told_threads_apart_ = false;
  uint64_t accesses_ = 0;

  const std::function<void()>* scenario_ = nullptr;
  const std::function<void(int)>* body_ = nullptr;
  Trace* trace_ = nullptr;
  Outcome outcome_;
  std::chrono::nanoseconds clock_{};
  std::vector<AddressRange> globals_;
  Singletons singletons_;
  Residents residents_;
  bool scenario_has_returned_ = false;
  bool has_placed_a_thread_ = false;

  size_t self_ = 0;
  ThreadSet launched_ = 0;
  ThreadSet unfinished_ = 0;
  ThreadSet enabled_ = 0;
  ThreadSet held_back_ = 0;  // Its twin has yet to start.
  ThreadSet yielded_ = 0;    // Enabled, but others go first.
  ThreadSet sleeping_ = 0;   // Also enabled, if it may time out.
  ThreadSet parked_ = 0;
  ThreadSet stirred_ = 0;   // Something has changed in its present turn.
  ThreadSet hopeless_ = 0;  // Parked, and has spun on in vain.

  OverflowWatch overflow_watch_;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_EXECUTION_H_
