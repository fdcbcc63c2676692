// Every lock design that comes with the library.

#ifndef LWSIM_LOCKS_H_
#define LWSIM_LOCKS_H_

#include "lwsim/locks/spin_delay.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/locks/spin_lwlock.h"

#endif  // LWSIM_LOCKS_H_
