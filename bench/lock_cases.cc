// The lock of 2011 alone, its spinlock alone, and the cost of counting.

#include "absl/strings/str_format.h"
#include "base/statistics.h"
#include "families.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "lwsim/counted.h"
#include "lwsim/locks/spin_lwlock.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

template <class Lock>
[[gnu::noinline]] double TimePairs(Lock& lock, uint64_t pairs) {
  const nanoseconds start = Native::Now();
  for (uint64_t i = 0; i < pairs; ++i) {
    lock.lock();
    lock.unlock();
  }
  return static_cast<double>((Native::Now() - start).count()) /
         static_cast<double>(pairs);
}

// In short alternate batches, since the difference is less than a noisy machine
// drifts between two cases.
Outcome MeasureCountingCost(nanoseconds length) {
  constexpr uint64_t kBatch = 10'000;
  LockStats stats;
  Counted<Native, SpinLWLock> counted(stats, "the lock");
  SpinLWLock<Native> bare;
  std::vector<double> bare_ns;
  std::vector<double> added_ns;
  double counted_seconds = 0;
  for (const nanoseconds end = Native::Now() + length;
       bare_ns.empty() || Native::Now() < end;) {
    bare_ns.push_back(TimePairs(bare, kBatch));
    const double counted_ns = TimePairs(counted, kBatch);
    added_ns.push_back(counted_ns - bare_ns.back());
    counted_seconds += counted_ns * kBatch / 1e9;
  }
  return {.measurement = {{bare_ns.size() * kBatch}, counted_seconds},
          .locks = stats.Totals(),
          .lwlock_lines = stats.ToString(),
          .label = absl::StrFormat("counting adds %.2f ns to %.2f ns",
                                   Median(added_ns), Median(bare_ns))};
}

}  // namespace

void RegisterLockCases() {
  RegisterLWLockCases({}, LockTrials::OfCounted<SpinLWLock>());
  RegisterHosted("LWLock/CountingCost", {1}, [](int /*threads*/) {
    return MeasureCountingCost(BenchmarkFlags::Get().window);
  });
  const LockTrials spin_lock = LockTrials::OfCounted<SpinLock>();
  RegisterMix({}, "SpinDelay/Empty", spin_lock, {kAllWrites});
  RegisterMix({}, "SpinDelay/Held", spin_lock,
              {kAllWrites, kTypicalMix.hold, kTypicalMix.think});
}

}  // namespace lwsim::internal
