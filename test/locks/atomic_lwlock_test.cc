#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(AtomicLWLockSchedule, AReaderAtTheFrontBringsReadersFromBehindAWriter) {
  std::string order;
  EXPECT_OK(OnRoundMachine([&] {
    AtomicLWLock<Sim> lock;
    EXPECT_OK(Sim::RunThreads(4, [&](int thread) {
      const char name = "AbCd"[thread];
      At(thread * 100us);
      thread % 2 == 0 ? lock.lock() : lock.lock_shared();
      order += name;
      Sim::Work(1ms);
      thread % 2 == 0 ? lock.unlock() : lock.unlock_shared();
    }));
  }));
  EXPECT_EQ(order, "AbdC");
}

TEST(AtomicLWLockSchedule,
     AReleaseBetweenTheTryAndTheQueueIsADequeueNotABlock) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    Counted<Sim, AtomicLWLock> lock(stats, "Test");
    RunScript({[&] {
                 const std::lock_guard guard(lock);
                 At(10'500ns);
               },
               [&] {
                 At(10us);
                 const std::lock_guard guard(lock);
               }});
  }));
  EXPECT_EQ(stats.Total("Test").dequeue_self, 1);
  EXPECT_EQ(stats.Total("Test").blk, 0);
}

// How long a latecomer takes to pass a long queue, if the lock is released just
// as it joins. The slowest of several timings has the dequeue in it.
template <template <class...> class Design>
nanoseconds TimeToLeaveALongQueue() {
  constexpr int kThreads = 100;
  nanoseconds slowest{};
  for (auto release = 100ns; release < 5us; release += 200ns) {
    const auto contend = [&] {
      Design<Sim> lock;
      int holders = 0;
      EXPECT_OK(Sim::RunThreads(kThreads, [&](int thread) {
        At(thread == 1 ? 2ms : thread * 10us);
        const std::lock_guard guard(lock);
        if (++holders == 2 && thread == 1)
          slowest = std::max(slowest, Sim::Now() - 2ms);
        if (thread == 0) At(2ms + release);
      }));
    };
    EXPECT_OK(OnRoundMachine(contend, kThreads));
  }
  return slowest;
}

TEST(AtomicLWLockSchedule, OnlyTheOlderLockWalksTheQueueToLeaveIt) {
  const auto by_state = TimeToLeaveALongQueue<AtomicLWLock>();
  ASSERT_GT(by_state, 0ns);
  EXPECT_GT(TimeToLeaveALongQueue<ListWalkLWLock>(), 2 * by_state);
}

TEST(AtomicLWLockSchedule, WaitersForAReleaseOrAValueDoNotTakeTheLock) {
  EXPECT_OK(OnRoundMachine([] {
    AtomicLWLock<Sim> lock;
    Atomic<Sim, uint64_t> position{0};
    RunScript({[&] {
                 ASSERT_TRUE(lock.AcquireOrWait());
                 At(2ms);
                 lock.UpdateVar(position, 7);
                 At(4ms);
                 lock.unlock();
               },
               [&] {
                 At(1ms);
                 uint64_t seen = 0;
                 EXPECT_FALSE(lock.WaitForVar(position, seen));
                 EXPECT_EQ(seen, 7);
                 EXPECT_EQ(Sim::Now() / 1ms, 2);
                 EXPECT_TRUE(lock.WaitForVar(position, seen));
                 EXPECT_EQ(Sim::Now() / 1ms, 4);
               },
               [&] {
                 At(3ms);
                 EXPECT_FALSE(lock.AcquireOrWait());
                 EXPECT_EQ(Sim::Now() / 1ms, 4);
               }});
    EXPECT_TRUE(lock.try_lock());
  }));
}

TEST(AtomicLWLockSchedule, ThoseWaitersLoseNoWakeUpOfTheirOwnOrAnothers) {
  const CheckResult result = CheckScenario(
      [] {
        AtomicLWLock<Check> lock;
        Atomic<Check, uint64_t> position{0};
        Check::RunThreads(3, [&](int thread) {
          uint64_t seen = 0;
          if (thread == 0) {
            const std::lock_guard guard(lock);
            lock.UpdateVar(position, 1);
          } else if (thread == 1) {
            lock.WaitForVar(position, seen);
            const std::lock_guard guard(lock);
          } else if (lock.AcquireOrWait()) {
            lock.unlock();
          }
        }).IgnoreError();
      },
      {.random_schedules = 10'000});
  EXPECT_TRUE(result.ok()) << result.ToString();
}

}  // namespace
}  // namespace lwsim::test
