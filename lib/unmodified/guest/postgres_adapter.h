// As much of a backend as lwlock.c and s_lock.c need, from 14 on. It is
// compiled as C. Each thread loads a copy of the module, and so has its own
// globals, as after a fork.

// clang-format off
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#if PG_VERSION_NUM >= 150000
#include "common/pg_prng.h"
#endif
// clang-format on

#if PG_VERSION_NUM < 140000
#error "lwsim takes PostgreSQL 14 and later"
#endif

void lwsim_semaphore_wait(void* semaphore);
void lwsim_semaphore_post(void* semaphore);
void lwsim_sleep(long microseconds);
__attribute__((noreturn)) void lwsim_fail(const char* message);

// For their types, which name the places in a schedule.
__attribute__((used)) LWLock* lwsim_lock_type;
__attribute__((used)) PGPROC* lwsim_process_type;

static PROC_HDR header;
static uint32 wait_event;

PROC_HDR* ProcGlobal = &header;
PGPROC* MyProc;
int MyProcNumber;
uint32* my_wait_event_info = &wait_event;
volatile uint32 InterruptHoldoffCount;
volatile uint32 CritSectionCount;
bool IsUnderPostmaster = true;

void PGSemaphoreLock(PGSemaphore semaphore) { lwsim_semaphore_wait(semaphore); }
void PGSemaphoreUnlock(PGSemaphore semaphore) {
  lwsim_semaphore_post(semaphore);
}
void pg_usleep(long microseconds) { lwsim_sleep(microseconds); }

#if PG_VERSION_NUM >= 150000
pg_prng_state pg_global_prng_state;
double pg_prng_double(pg_prng_state* state) {
  return (double)random() / 2147483648.0;
}
#endif

bool errstart(int level, const char* domain) { return level >= ERROR; }
bool errstart_cold(int level, const char* domain) { return level >= ERROR; }
int errcode(int code) { return 0; }
int errmsg(const char* format, ...) { lwsim_fail(format); }
int errmsg_internal(const char* format, ...) { lwsim_fail(format); }
void ExceptionalCondition(const char* condition,
#if PG_VERSION_NUM < 160000
                          const char* type,
#endif
                          const char* file, int line) {
  lwsim_fail(condition);
}

#define LWSIM_OP(name, ...)                                    \
  static unsigned long lwsim_##name(void* lock, void* pointer, \
                                    unsigned long number) {    \
    return __VA_ARGS__;                                        \
  }

LWSIM_OP(init, LWLockInitialize(lock, LWTRANCHE_WAL_INSERT), 0)
LWSIM_OP(lock, LWLockAcquire(lock, LW_EXCLUSIVE))
LWSIM_OP(lock_shared, LWLockAcquire(lock, LW_SHARED))
LWSIM_OP(unlock, LWLockRelease(lock), 0)
LWSIM_OP(try_lock, LWLockConditionalAcquire(lock, LW_EXCLUSIVE))
LWSIM_OP(try_lock_shared, LWLockConditionalAcquire(lock, LW_SHARED))
LWSIM_OP(acquire_or_wait, LWLockAcquireOrWait(lock, LW_EXCLUSIVE))
LWSIM_OP(wait_for_var,
         LWLockWaitForVar(lock, pointer, *(uint64*)number, (uint64*)number))
LWSIM_OP(update_var, LWLockUpdateVar(lock, pointer, number), 0)

static unsigned long lwsim_attach(void* processes, void* semaphore,
                                  unsigned long number) {
  header.allProcs = processes;
  MyProcNumber = (int)number;
  MyProc = &header.allProcs[number];
  MyProc->sem = semaphore;
#if PG_VERSION_NUM < 170000
  MyProc->pgprocno = (int)number;
#endif
  return 0;
}

const struct lwsim_exports lwsim_exported = {
    sizeof(LWLock),
    __alignof__(LWLock),
    sizeof(PGPROC),
    offsetof(PGPROC, lwWaiting),
    {
        [lwsim_op_init] = lwsim_init,
        [lwsim_op_lock] = lwsim_lock,
        [lwsim_op_unlock] = lwsim_unlock,
        [lwsim_op_try_lock] = lwsim_try_lock,
        [lwsim_op_lock_shared] = lwsim_lock_shared,
        [lwsim_op_unlock_shared] = lwsim_unlock,
        [lwsim_op_try_lock_shared] = lwsim_try_lock_shared,
        [lwsim_op_acquire_or_wait] = lwsim_acquire_or_wait,
        [lwsim_op_acquire] = lwsim_lock,
        [lwsim_op_wait_for_var] = lwsim_wait_for_var,
        [lwsim_op_update_var] = lwsim_update_var,
        [lwsim_op_attach] = lwsim_attach,
    }};
