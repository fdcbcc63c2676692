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
#include "port/atomics.h"
#include "storage/s_lock.h"
#define __x86_64__ 1
// clang-format on
