#ifndef LWSIM_TEST_CHECK_TWINS_H_
#define LWSIM_TEST_CHECK_TWINS_H_

#include "test_support.h"

namespace lwsim::test {

template <class Lock>
CheckResult CheckOne(const CheckOptions& options) {
  return internal::CheckLockOps(internal::LockOps::Of<Check, Lock>(), options);
}

// The faulty lock must be caught with `options`, and its token must replay. The
// sound one must pass the same searches, less those that only take time.
template <class Faulty, class Sound>
CheckResult ExpectTwinsDiffer(CheckResult::Verdict verdict,
                              CheckOptions options = {}) {
#ifdef LWSIM_ADDRESS_SANITIZER
  options.random_schedules /= 50;
#endif
  CheckResult fault = CheckOne<Faulty>(options);
  EXPECT_EQ(fault.verdict, verdict) << fault.ToString();
  EXPECT_EQ(CheckOne<Faulty>({.replay = fault.token}).ToString(),
            fault.ToString());

  options.random_schedules = 1000;
  options.deeper_schedules = 0;
#ifdef LWSIM_ADDRESS_SANITIZER
  options.preemptions = options.deep_preemptions = 1;
#endif
  const CheckResult twin = CheckOne<Sound>(options);
  EXPECT_TRUE(twin.ok() && twin.is_exhaustive) << twin.ToString();
  return fault;
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_CHECK_TWINS_H_
