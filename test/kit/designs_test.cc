// Each of the library's designs goes through the kit, as a user's would.

#include "locks/designs.h"
#include "lwsim/testing.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

const bool registered = [] {
  for (const internal::RegisteredDesign& one : internal::RegisteredDesigns()) {
    // These differ from SpinLWLock only in how they spin.
    const bool is_variant = one.description.starts_with("SpinLWLock, ");
    internal::RegisterLockTests(one.design, __FILE__, __LINE__,
                                {.random_schedules = 10'000,
                                 .deep_preemptions = is_variant ? 0 : 3,
                                 .deeper_schedules = 0});
  }
  return true;
}();

// No schedule of the checker is long enough to reach the usual bias.
template <class P>
using AdaptiveLockBiasedAtOnce =
    AdaptiveLock<P, std::integral_constant<uint32_t, 1>>;

LWSIM_TEST_LOCK(AdaptiveLockBiasedAtOnce);

// Nor the usual limit on one node's turns.
template <class P>
using CompactNumaLockOfOneTurn =
    CompactNumaLock<P, std::integral_constant<int, 1>>;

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
