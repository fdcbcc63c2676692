// What a module gives lwsim. Both compile this, and it is valid C.

#ifndef LWSIM_LIB_UNMODIFIED_GUEST_EXPORTS_H_
#define LWSIM_LIB_UNMODIFIED_GUEST_EXPORTS_H_

enum lwsim_op_number {
  lwsim_op_construct,
  lwsim_op_init,
  lwsim_op_finish,
  lwsim_op_destroy,
  lwsim_op_lock,
  lwsim_op_unlock,
  lwsim_op_try_lock,
  lwsim_op_try_lock_for,
  lwsim_op_lock_shared,
  lwsim_op_unlock_shared,
  lwsim_op_try_lock_shared,
  lwsim_op_try_lock_shared_for,
  lwsim_op_lock_upgrade,
  lwsim_op_unlock_upgrade,
  lwsim_op_upgrade,
  lwsim_op_try_upgrade,
  lwsim_op_downgrade,
  lwsim_op_read_begin,
  lwsim_op_read_validate,
  lwsim_op_acquire_or_wait,
  lwsim_op_acquire,
  lwsim_op_wait_for_var,
  lwsim_op_update_var,
  // Given the array of processes, a semaphore and this process's number.
  lwsim_op_attach,
  lwsim_op_count
};

typedef unsigned long (*lwsim_op)(void* lock, void* pointer,
                                  unsigned long number);

struct lwsim_exports {
  unsigned long size;
  unsigned long alignment;
  // Of PostgreSQL's PGPROC, and the place in it of lwWaiting. Otherwise 0.
  unsigned long process_size;
  unsigned long racy_offset;
  lwsim_op ops[lwsim_op_count];  // Null for a form that it lacks.
};

#endif  // LWSIM_LIB_UNMODIFIED_GUEST_EXPORTS_H_
