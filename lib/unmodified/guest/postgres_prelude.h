// Comes before each of PostgreSQL's files. On x86-64 its atomics and spinlocks
// are in assembly, which cannot be seen, so this selects its portable ones.

// clang-format off
#include "postgres.h"

#include <limits.h>

#undef __x86_64__
#undef HAVE_GCC__SYNC_INT32_TAS  // So that a spinlock stays one byte.
#define PG_HAVE_8BYTE_SINGLE_COPY_ATOMICITY
#define PG_HAVE_SPIN_DELAY
#define pg_spin_delay_impl() __builtin_ia32_pause()
#define SPIN_DELAY() __builtin_ia32_pause()
#if PG_VERSION_NUM < 160000  // Its portable spinlock is only for Arm.
typedef char slock_t;
#define HAS_TEST_AND_SET
#define TAS(lock) __sync_lock_test_and_set(lock, 1)
#define S_UNLOCK(lock) __sync_lock_release(lock)
#endif
#include "port/atomics.h"
#include "storage/s_lock.h"
#define __x86_64__ 1
// clang-format on
