// Every lock design that comes with the library. docs/lock-kit.md compares
// them.

#ifndef LWSIM_LOCKS_H_
#define LWSIM_LOCKS_H_

#include "lwsim/locks/adaptive_lock.h"
#include "lwsim/locks/atomic_lwlock.h"
#include "lwsim/locks/bravo_lock.h"
#include "lwsim/locks/compact_numa_lock.h"
#include "lwsim/locks/fetch_add_lock.h"
#include "lwsim/locks/grant_lwlock.h"
#include "lwsim/locks/mcs_lock.h"
#include "lwsim/locks/phase_fair_lock.h"
#include "lwsim/locks/retry_lwlock.h"
#include "lwsim/locks/spin_delay.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/locks/spin_lwlock.h"
#include "lwsim/locks/spin_policy.h"
#include "lwsim/locks/spin_ticket_lock.h"
#include "lwsim/locks/writer_preferring_lock.h"

#endif  // LWSIM_LOCKS_H_
