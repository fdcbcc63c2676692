#include <algorithm>
#include <cmath>

#include "stats/counter_table.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(LockStats, SumsLocksOfOneNameHoweverItIsSpelt) {
  LockStats stats;
  Counted<Native, SpinLWLock> by_label(stats, "CLogControlLock");
  Counted<Native, SpinLWLock> by_name(stats, "xactslru");
  by_label.lock();
  by_name.lock_shared();
  by_label.unlock();  // Out of order.
  by_name.unlock_shared();
  ASSERT_EQ(stats.Totals().size(), 1);
  EXPECT_EQ(stats.Total("clogcontrol").lock, "XactSLRU");
  EXPECT_EQ(stats.ToString(), "lwlock 11: shacq 1 exacq 1 blk 0\n");
  EXPECT_EQ(stats.Total("nothing").exacq, 0);
}

TEST(LockStats, ALockOfYourOwnHasItsNameInItsLine) {
  LockStats stats;
  for (const char* name : {"Queue", "ProcArray", "2nd: queue 3"}) {
    Counted<Native, SpinLWLock> lock(stats, name);
    const std::lock_guard guard(lock);
  }
  EXPECT_EQ(stats.ToString(),
            "lwlock 4: shacq 0 exacq 1 blk 0\n"
            "lwlock Queue: shacq 0 exacq 1 blk 0\n"
            "lwlock _2nd_ queue_3: shacq 0 exacq 1 blk 0\n");
}

TEST(LockStats, ThreadsShareNoCacheLine) {
  LockStats stats;
  const std::vector<internal::LockMeter> meters =
      internal::TableOf(stats).Register("Parts", 1024);
  const auto line = [](const void* address) {
    return reinterpret_cast<uintptr_t>(address) / 128;
  };
  for (const int thread : {0, 1}) {
    EXPECT_NE(line(&meters.back().CountersOf(thread).followers),
              line(&meters.front().CountersOf(1 - thread)));
  }
}

TEST(Histogram, PercentilesAreWithinAThirtySecond) {
  internal::Random random(1, 0);
  internal::Histogram halves[2];
  std::vector<uint64_t> values(10'000);
  for (uint64_t& value : values) {
    value = random.Next() >> (24 + random.Below(40));
    halves[random.Below(2)].Record(value);
  }
  halves[0].Merge(halves[1]);
  std::sort(values.begin(), values.end());
  for (const double fraction : {0.01, 0.25, 0.5, 0.9, 0.999, 1.0}) {
    const double exact = values[std::lround(std::ceil(fraction * 10'000)) - 1];
    EXPECT_NEAR(halves[0].Percentile(fraction), exact, exact / 32) << fraction;
  }
  EXPECT_EQ(halves[0].max(), values.back());
}

}  // namespace
}  // namespace lwsim::test
