// The first attempt to end GrantLWLock's convoys, in the betas of 7.2: waiters
// are woken to try again, but there is no releaseOK. A busy thread that
// releases many times wakes the whole queue, mostly in vain. Readers can starve
// writers.

#ifndef LWSIM_LOCKS_RETRY_LWLOCK_H_
#define LWSIM_LOCKS_RETRY_LWLOCK_H_

#include <type_traits>

#include "lwsim/locks/spin_lwlock.h"

namespace lwsim {

template <Platform P, class Spin = SpinPolicy<>>
using RetryLWLock = SpinLWLock<P, Spin, /*HasReleaseOk=*/std::false_type>;

}  // namespace lwsim

#endif  // LWSIM_LOCKS_RETRY_LWLOCK_H_
