// One lock alone. With nothing inside it or between holds, a case measures the
// lock's own instructions, and rewards a lock that lets one thread keep it. The
// 200 ns in every 1,200 is nearer to a hot lock in a server.

#include "absl/strings/str_format.h"
#include "families.h"
#include "load_fixture.h"
#include "lwsim/counted.h"
#include "lwsim/locks.h"
#include "platform/statistics.h"
#include "workload/lock_load.h"

namespace lwsim::bench {
namespace {

using internal::LockMix;
using std::chrono::nanoseconds;

constexpr nanoseconds kHold(200);
constexpr nanoseconds kThink(1000);

template <Platform P, template <class...> class Design>
class LockLoad {
 public:
  LockLoad(LockStats& stats, int /*threads*/, const LockMix& mix)
      : mix_(mix), lock_(stats, "the lock") {}

  auto Connect(int thread) {
    return [this, random = internal::Random(
                      1, static_cast<uint64_t>(thread))]() mutable {
      internal::UseLock<P>(lock_, mix_, random);
    };
  }

 private:
  const LockMix mix_;
  Counted<P, Design> lock_;
};

template <class P>
using LWLockLoad = LockLoad<P, SpinLWLock>;
template <class P>
using SpinLockLoad = LockLoad<P, SpinLock>;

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
                                   internal::Median(added_ns),
                                   internal::Median(bare_ns))};
}

}  // namespace

void RegisterLWLock(const Flags& flags) {
  RegisterLoad<LWLockLoad>("LWLock/Exclusive", LockMix{1}, flags);
  RegisterLoad<LWLockLoad>("LWLock/Shared", LockMix{0}, flags);
  RegisterLoad<LWLockLoad>("LWLock/OneWriteIn12", LockMix{12, kHold, kThink},
                           flags);
  RegisterHosted("LWLock/CountingCost", {1},
                 [length = flags.window](int /*threads*/) {
                   return MeasureCountingCost(length);
                 });
}

void RegisterSpinDelay(const Flags& flags) {
  RegisterLoad<SpinLockLoad>("SpinDelay/Empty", LockMix{1}, flags);
  RegisterLoad<SpinLockLoad>("SpinDelay/Held", LockMix{1, kHold, kThink},
                             flags);
}

}  // namespace lwsim::bench
