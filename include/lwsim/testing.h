// GoogleTest cases for a lock. Link lwsim::testing, which also brings a main
// for a program that has none.

#ifndef LWSIM_TESTING_H_
#define LWSIM_TESTING_H_

#include <gtest/gtest.h>

#include "lwsim/check.h"
#include "lwsim/lock_design.h"

// At namespace scope. Adds the test suite "Design"; docs/lock-kit.md lists its
// cases. A design that has `static constexpr bool kIsFair = true` fails if it
// starves either mode, and any other has that reported.
#define LWSIM_TEST_LOCK(...)                                            \
  static const bool LWSIM_INTERNAL_JOIN(lwsim_tested_, __COUNTER__) =   \
      ::lwsim::internal::RegisterLockTests(                             \
          ::lwsim::LockDesign::Of<__VA_ARGS__>(#__VA_ARGS__), __FILE__, \
          __LINE__)

namespace lwsim::internal {

bool RegisterLockTests(const LockDesign& design, const char* file, int line,
                       const CheckOptions& options = {});

}  // namespace lwsim::internal

#endif  // LWSIM_TESTING_H_
