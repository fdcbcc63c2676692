// Scripted schedules, in virtual time, that pin down the protocol and the
// meaning of each counter. A wake-up takes 50 us here.

#include "test_support.h"

namespace lwsim::test {
namespace {

using Lock = Counted<Sim, SpinLWLock>;

class LWLockSchedule : public ::testing::Test {
 protected:
  // Takes the lock at `from`, or as soon after as it can, for `length`.
  template <template <class> class Guard>
  std::function<void()> Holder(char name, nanoseconds from,
                               nanoseconds length) {
    return [=, this] {
      At(from);
      const Guard<Lock> guard(*lock_);
      order_ += name;
      got_at_[name] = Sim::Now();
      Sim::Work(length);
    };
  }
  auto Writer(char name, nanoseconds from, nanoseconds length) {
    return Holder<std::unique_lock>(name, from, length);
  }
  auto Reader(char name, nanoseconds from, nanoseconds length) {
    return Holder<std::shared_lock>(name, from, length);
  }

  LockCounts Play(const std::vector<std::function<void()>>& threads) {
    LockStats stats({.timing = true});
    EXPECT_OK(OnRoundMachine([&] {
      Lock lock(stats, "Test");
      lock_ = &lock;
      RunScript(threads);
    }));
    return stats.Total("Test");
  }

  Lock* lock_ = nullptr;
  std::string order_;
  std::map<char, nanoseconds> got_at_;
};

TEST_F(LWLockSchedule, ReadersOverlapAndNeverBlock) {
  const LockCounts counts = Play(
      {Reader('a', 0ms, 2ms), Reader('b', 1ms, 2ms), Writer('W', 5ms, 1ms)});
  EXPECT_EQ(counts.shacq, 2);
  EXPECT_EQ(counts.exacq, 1);
  EXPECT_EQ(counts.blk, 0);
  EXPECT_EQ(counts.wait_ns, 0);
  EXPECT_LT(got_at_['b'], 1010us);
}

TEST_F(LWLockSchedule, OneSleepIsOneBlock) {
  const LockCounts counts =
      Play({Writer('A', 0ms, 2ms), Reader('b', 1ms, 3ms)});
  EXPECT_EQ(counts.blk, 1);
  EXPECT_EQ(counts.spindelay, 0);
  EXPECT_NEAR(counts.wait_ns, 1'050'000, 5'000);
  const LockTimes times = counts.times.value_or(LockTimes());
  EXPECT_EQ(times.shared_wait.count, 1);
  EXPECT_EQ(times.exclusive_wait.count, 0);
  EXPECT_NEAR(times.exclusive_hold.max_ns, 2'000'000, 100);
  EXPECT_NEAR(times.shared_hold.p50_ns, 3'000'000, 100'000);
}

TEST_F(LWLockSchedule, AWokenWaiterThatLosesBlocksAgainButAcquiresOnce) {
  const LockCounts counts = Play(
      {Writer('A', 0ms, 2ms), Writer('B', 1ms, 1ms), Writer('C', 2020us, 1ms)});
  EXPECT_EQ(order_, "ACB");
  EXPECT_EQ(counts.exacq, 3);
  EXPECT_EQ(counts.blk, 2);
}

TEST_F(LWLockSchedule, ALoserGoesToTheTail) {
  Play({Writer('A', 0ms, 2ms), Writer('B', 1ms, 1ms), Writer('C', 1500us, 1ms),
        Writer('D', 2020us, 1ms)});
  EXPECT_EQ(order_, "ADCB");
}

TEST_F(LWLockSchedule, NobodyElseIsWokenUntilTheWokenHasTried) {
  // D comes and goes while B is waking. Woken by that release, C would find B
  // inside, and block a second time.
  const LockCounts counts =
      Play({Writer('A', 0ms, 2ms), Writer('B', 1ms, 1ms),
            Writer('C', 1500us, 1ms), Writer('D', 2010us, 1us)});
  EXPECT_EQ(order_, "ADBC");
  EXPECT_EQ(counts.blk, 2);
}

TEST_F(LWLockSchedule, OnlyTheRunOfReadersAtTheHeadIsWoken) {
  const LockCounts counts = Play(
      {Writer('A', 0ms, 2ms), Reader('b', 100us, 1ms), Reader('c', 200us, 1ms),
       Writer('D', 300us, 1ms), Reader('e', 400us, 1ms)});
  EXPECT_EQ(order_, "AbcDe");
  EXPECT_LT(got_at_['c'] - got_at_['b'], 10us);
  EXPECT_EQ(counts.blk, 4);
}

TEST_F(LWLockSchedule, ReadersPassAQueuedWriter) {
  const LockCounts counts = Play(
      {Reader('a', 0ms, 2ms), Writer('W', 1ms, 1ms), Reader('b', 1500us, 2ms)});
  EXPECT_EQ(order_, "abW");
  EXPECT_EQ(counts.blk, 1);
}

TEST_F(LWLockSchedule, ConditionalAcquisitionsAreNotCounted) {
  const LockCounts counts = Play({Reader('a', 0ms, 2ms), [this] {
                                    At(1ms);
                                    EXPECT_FALSE(lock_->try_lock());
                                    ASSERT_TRUE(lock_->try_lock_shared());
                                    lock_->unlock_shared();
                                    At(3ms);
                                    ASSERT_TRUE(lock_->try_lock());
                                    lock_->unlock();
                                  }});
  EXPECT_EQ(counts.shacq, 1);
  EXPECT_EQ(counts.exacq, 0);
  EXPECT_EQ(counts.blk, 0);
}

TEST_F(LWLockSchedule, AStrayPostIsNoSecondBlockAndIsGivenBack) {
  const LockCounts counts =
      Play({Writer('A', 0ms, 2ms), [this] {
              Sim::ThreadSemaphore().Post();
              Writer('B', 1ms, 1ms)();
              EXPECT_TRUE(Sim::ThreadSemaphore().WaitFor(0ms));
              EXPECT_FALSE(Sim::ThreadSemaphore().WaitFor(0ms));
            }});
  EXPECT_GT(got_at_['B'], 2ms);
  EXPECT_EQ(counts.blk, 1);
}

TEST_F(LWLockSchedule, SleepsOutsideAnAcquisitionCountForNothing) {
  const LockCounts counts = Play({[this] {
    const std::unique_lock guard(*lock_);
    Sim::Sleep(1ms);
    Sim::ThreadSemaphore().WaitFor(1ms);
  }});
  EXPECT_EQ(counts.blk + counts.spindelay + counts.wait_ns, 0);
}

template <Platform P>
class FutexLock {
 public:
  void lock() {
    while (held_.exchange(1) != 0) held_.wait(1);
  }
  void unlock() {
    held_.store(0);
    held_.notify_one();
  }

 private:
  Atomic<P, uint32_t> held_{0};
};

TEST(CountedDesign, AWaitOnAnAtomicIsABlockAndSharedBecomesExclusive) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    Counted<Sim, FutexLock> lock(stats, "Futex");
    const auto read = [&] {
      const std::shared_lock guard(lock);
      Sim::Work(1ms);
    };
    RunScript({read, read, read});
    EXPECT_GT(Sim::Now(), 3ms);
  }));
  EXPECT_EQ(stats.Total("Futex").shacq, 3);
  EXPECT_EQ(stats.Total("Futex").blk, 2);
}

}  // namespace
}  // namespace lwsim::test
