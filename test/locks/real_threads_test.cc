#include <thread>

#include "test_support.h"

namespace lwsim::test {
namespace {

template <class Lock>
class RealThreads : public ::testing::Test {};
using Locks =
    ::testing::Types<Counted<Native, SpinLWLock>, Counted<Native, SpinLock>>;
TYPED_TEST_SUITE(RealThreads, Locks);

// Writers keep two numbers equal, and give up the CPU between the two.
TYPED_TEST(RealThreads, ExcludeOneAnotherAndAreAllCounted) {
  constexpr int kThreads = 6;
  constexpr int kRounds = 2000;
  LockStats stats;
  TypeParam lock(stats, "Pair");
  int first = 0;
  int second = 0;
  std::atomic<int> torn = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < kRounds; ++round) {
        {
          const std::unique_lock guard(lock);
          ++first;
          if (round % 100 == 0) std::this_thread::yield();
          ++second;
        }
        const std::shared_lock guard(lock);
        torn += first != second ? 1 : 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(torn, 0);
  EXPECT_EQ(second, kThreads * kRounds);
  EXPECT_EQ(stats.Total("Pair").exacq, kThreads * kRounds);
  EXPECT_EQ(stats.Total("Pair").shacq, kThreads * kRounds);
}

TEST(NativeLWLock, ASleeperIsCountedWhileItSleeps) {
  LockStats stats;
  Counted<Native, SpinLWLock> lock(stats, "Held");
  lock.lock();
  std::jthread reader([&] { const std::shared_lock guard(lock); });
  while (stats.Total("Held").blk == 0) std::this_thread::yield();
  lock.unlock();
  reader.join();
  EXPECT_EQ(stats.ToString(), "lwlock Held: shacq 1 exacq 1 blk 1\n");
  EXPECT_GT(stats.Total("Held").wait_ns, 0);
}

template <class T>
void PingPong() {
  Atomic<Native, T> turn{0};
  int moves = 0;
  EXPECT_OK(Native::RunThreads(2, [&](int me) {
    for (int round = 0; round < 500; ++round) {
      turn.wait(1 - me);
      ++moves;
      turn.store(1 - me);
      turn.notify_one();
    }
  }));
  EXPECT_EQ(moves, 1000);
}

TEST(NativeAtomic, WaitsAndNotifiesAtAnyWidth) {
  PingPong<uint8_t>();
  PingPong<uint32_t>();
  PingPong<uint64_t>();
}

TEST(LockDeathTest, ReleasingWhatIsNotHeldNamesTheLock) {
  LockStats stats;
  Counted<Native, SpinLWLock> lock(stats, "ProcArray");
  EXPECT_DEATH(lock.unlock(), "ProcArrayLock, which is not held");
  const std::shared_lock guard(lock);
  EXPECT_DEATH(lock.unlock(),
               "ProcArrayLock as exclusive, but it is held as shared");
  EXPECT_DEATH(SpinLWLock<Native>().unlock_shared(), "SpinLWLock: .* not held");
}

}  // namespace
}  // namespace lwsim::test
