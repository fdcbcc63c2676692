// Ways to wait for a spinlock, for SpinLock and for the LWLocks built on it.

#ifndef LWSIM_LOCKS_SPIN_POLICY_H_
#define LWSIM_LOCKS_SPIN_POLICY_H_

namespace lwsim {

enum class SpinRest { kSleep, kYield };

// `Spins` failed tries, and then a rest. With 0 the number adapts and the
// sleeps grow, as SpinDelay describes; otherwise each sleep is 10 ms, as
// in 7.2. `TestsFirst` reads before each retry, so that waiters share the line
// instead of fighting for it.
template <int Spins = 0, SpinRest Rest = SpinRest::kSleep,
          bool TestsFirst = false>
struct SpinPolicy {
  static constexpr int kSpins = Spins;
  static constexpr SpinRest kRest = Rest;
  static constexpr bool kTestsFirst = TestsFirst;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_POLICY_H_
