// Each of the library's designs goes through the kit, as a user's would.

#include <set>

#include "locks/designs.h"
#include "lwsim/testing.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

// No schedule of the checker is long enough to reach the usual bias, or the
// usual limit on one node's turns.
template <class P>
using AdaptiveLockBiasedAtOnce =
    AdaptiveLock<P, std::integral_constant<uint32_t, 1>>;
template <class P>
using CompactNumaLockOfOneTurn =
    CompactNumaLock<P, std::integral_constant<int, 1>>;

// The slowest get a shallower search here than `lwsim check` gives them.
void Register(const LockDesign& design) {
  const std::set<std::string> slow = {
      "AdaptiveLock",    "AdaptiveLockBiasedAtOnce",
      "BravoLock",       "ListWalkLWLock",
      "TestFirstLWLock", "FixedSpinLWLock",
      "LongSpinLWLock",  "YieldLWLock"};
  internal::RegisterLockTests(
      design, __FILE__, __LINE__,
      {.random_schedules = 10'000,
       .deep_preemptions = slow.contains(design.name()) ? 2 : 3,
       .deeper_schedules = 0});
}

const bool registered = [] {
  for (const internal::RegisteredDesign& one : internal::RegisteredDesigns())
    Register(one.design);
  Register(
      LockDesign::Of<AdaptiveLockBiasedAtOnce>("AdaptiveLockBiasedAtOnce"));
  return true;
}();

LWSIM_TEST_LOCK(CompactNumaLockOfOneTurn);

TEST(Designs, CompactNumaLockSeldomPassesBetweenSockets) {
#ifdef LWSIM_THREAD_SANITIZER
  GTEST_SKIP() << "ThreadSanitizer cannot follow fibers";
#endif
  const auto crossings = [](auto&& lock) {
    int count = 0;
    int last_node = 0;
    EXPECT_TRUE(Sim::RunThreads(32, [&](int /*thread*/) {
                  for (int i = 0; i < 50; ++i) {
                    const std::lock_guard guard(lock);
                    count +=
                        std::exchange(last_node, Sim::Node()) != Sim::Node()
                            ? 1
                            : 0;
                    Sim::Work(std::chrono::nanoseconds(200));
                  }
                }).ok());
    return count;
  };
  EXPECT_TRUE(Simulate({.machine = "xeon-64"}, [&] {
                EXPECT_LT(10 * crossings(CompactNumaLock<Sim>()),
                          crossings(SpinMcsLock<Sim>()));
                return absl::OkStatus();
              }).ok());
}

}  // namespace
}  // namespace lwsim::test
