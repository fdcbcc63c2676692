// Timed waits, upgrades, optimistic reads and nodes: a fault in each, beside
// its sound twin.

#include "check/faulty_locks.h"
#include "check/twins.h"

namespace lwsim::test {
namespace {

// A waiter that gives up may find that its post is already on the way.
template <bool kIsFaulty>
class LeavesAPostAfterATimeout {
 public:
  void lock() {
    if (users_.fetch_add(1) > 0) turn_.Wait();
  }
  bool try_lock_for(std::chrono::nanoseconds timeout) {
    if (users_.fetch_add(1) == 0 || turn_.WaitFor(timeout)) return true;
    if (kIsFaulty) {
      users_.fetch_sub(1);
    } else {
      turn_.Wait();
      unlock();
    }
    return false;
  }
  void unlock() {
    if (users_.fetch_sub(1) > 1) turn_.Post();
  }

 private:
  Word users_;
  Check::Semaphore turn_;
};

template <bool kIsFaulty>
class UpgradesPastAReader {
 public:
  void lock() {
    lock_upgrade();
    AwaitReaders();
  }
  void unlock() { state_.store(0); }
  void lock_shared() { Enter(1, kWriter); }
  void unlock_shared() { state_.fetch_sub(1); }
  void lock_upgrade() { Enter(kUpgrader, kUpgrader | kWriter); }
  void unlock_upgrade() { state_.fetch_sub(kUpgrader); }
  void unlock_upgrade_and_lock() {
    kIsFaulty ? state_.store(kWriter) : AwaitReaders();
  }

 private:
  static constexpr uint32_t kUpgrader = 16;
  static constexpr uint32_t kWriter = 32;

  void Enter(uint32_t holder, uint32_t conflicts) {
    for (uint32_t seen = state_.load();; seen = state_.load()) {
      if ((seen & conflicts) != 0) {
        Check::Pause();
      } else if (state_.compare_exchange_strong(seen, seen + holder)) {
        return;
      }
    }
  }
  void AwaitReaders() {
    for (uint32_t alone = kUpgrader;
         !state_.compare_exchange_strong(alone, kWriter); alone = kUpgrader) {
      Check::Pause();
    }
  }

  Word state_;
};

// A seqlock, whose reader needs a fence between its data and its second look.
template <bool kIsFaulty>
class ValidatesWithNoFence {
 public:
  void lock() {
    for (uint32_t even = read_begin();
         !version_.compare_exchange_strong(even, even + 1, kAcquire);) {
      even = read_begin();
    }
    Check::Fence(kRelease);
  }
  void unlock() { version_.fetch_add(1, kRelease); }
  uint32_t read_begin() {
    uint32_t version = 0;
    while ((version = version_.load(kAcquire)) % 2 != 0) Check::Pause();
    return version;
  }
  bool read_validate(uint32_t version) {
    if (!kIsFaulty) Check::Fence(kAcquire);
    return version_.load(kRelaxed) == version;
  }

 private:
  Word version_;
};

// A thread may move between its acquisition and its release.
template <bool kIsFaulty>
class AsksForItsNodeTwice {
 public:
  void lock() {
    const int node = Check::Node();
    Take(nodes_[node]);
    Take(global_);
    node_.set(node);
  }
  void unlock() {
    const int node = kIsFaulty ? Check::Node() : node_.get();
    global_.store(0);
    nodes_[node].store(0);
  }

 private:
  static void Take(Word& flag) {
    while (flag.exchange(1) != 0) Check::Pause();
  }

  std::array<Word, 2> nodes_;
  Word global_;
  Plain<Check, int> node_;
};

template <template <bool> class Lock>
std::string StepsOfFault(CheckResult::Verdict verdict) {
  return ExpectTwinsDiffer<Lock<true>, Lock<false>>(verdict).ToString();
}

TEST(LockForms, ATimedWaitMayTimeOut) {
  EXPECT_THAT(StepsOfFault<LeavesAPostAfterATimeout>(
                  CheckResult::Verdict::kBrokenExclusion),
              HasSubstr("try_lock_for"));
}

TEST(LockForms, AWaitMayTimeOutBeforeAnyoneElseMoves) {
  const CheckResult result = CheckScenario(
      [] {
        Word has_moved;
        Word is_waiting;
        Check::Semaphore never;
        Check::RunThreads(2, [&](int thread) {
          if (thread == 1) return has_moved.store(1);
          is_waiting.store(1);
          never.WaitFor(std::chrono::seconds(1));
          if (has_moved.load() == 0) Check::Fail("nobody moved");
        }).IgnoreError();
      },
      {.preemptions = 0, .random_schedules = 0});
  EXPECT_EQ(result.summary, "nobody moved");
}

TEST(LockForms, AnUpgradeMeetsReaders) {
  EXPECT_THAT(
      StepsOfFault<UpgradesPastAReader>(CheckResult::Verdict::kBrokenExclusion),
      HasSubstr("unlock_upgrade_and_lock"));
}

TEST(LockForms, AnOptimisticReadMeetsAWriter) {
  EXPECT_THAT(StepsOfFault<ValidatesWithNoFence>(
                  CheckResult::Verdict::kBrokenExclusion),
              HasSubstr("half of a write"));
}

TEST(LockForms, AThreadMayMoveToAnotherNode) {
  EXPECT_THAT(
      StepsOfFault<AsksForItsNodeTwice>(CheckResult::Verdict::kLivelock),
      HasSubstr("MOVED"));
}

}  // namespace
}  // namespace lwsim::test
