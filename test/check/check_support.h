#ifndef LWSIM_TEST_CHECK_CHECK_SUPPORT_H_
#define LWSIM_TEST_CHECK_CHECK_SUPPORT_H_

#include <functional>

#include "test_support.h"

namespace lwsim::test {

inline void Require(bool condition, const char* what) {
  if (!condition) Check::Fail(what);
}

// The search must also have been exhaustive, unless the options skip it.
inline void ExpectPasses(const std::function<void()>& scenario,
                         const CheckOptions& options) {
  const CheckResult result = CheckScenario(scenario, options);
  EXPECT_TRUE(result.ok()) << result.ToString();
  EXPECT_EQ(result.is_exhaustive, options.max_schedules > 0);
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_CHECK_CHECK_SUPPORT_H_
