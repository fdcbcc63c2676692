// Searches the schedules of a lock, or of any small scenario, for a fault.
//
//   const lwsim::CheckResult result = lwsim::CheckLock<TicketLock>();
//   if (!result.ok()) std::cerr << result.ToString();

#ifndef LWSIM_CHECK_H_
#define LWSIM_CHECK_H_

#include "lwsim/internal/check_scenario.h"
#include "lwsim/internal/lock_ops.h"

namespace lwsim {

namespace internal {
CheckResult CheckLockOps(const LockOps& lock, const CheckOptions& options);
}  // namespace internal

// Searches 2 to 4 threads in every mix of modes, with repeated acquisition and
// whatever other forms the design has; then 4 and 5 threads at random.
template <template <class...> class Design, class Lock = Design<Check>>
CheckResult CheckLock(const CheckOptions& options = {}) {
  return internal::CheckLockOps(internal::LockOps::Of<Check, Lock>(), options);
}

}  // namespace lwsim

#endif  // LWSIM_CHECK_H_
