/* A mutex on a futex. If FAULTY, its release orders nothing. */

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  atomic_int word;
} mutex_t;

void mutex_init(mutex_t* mutex) { atomic_init(&mutex->word, 0); }

void mutex_lock(mutex_t* mutex) {
  int free = 0;
  if (atomic_compare_exchange_strong(&mutex->word, &free, 1)) return;
  while (atomic_exchange(&mutex->word, 2) != 0)
    syscall(SYS_futex, &mutex->word, FUTEX_WAIT_PRIVATE, 2, NULL, NULL, 0);
}

void mutex_unlock(mutex_t* mutex) {
#ifdef FAULTY
  int old = atomic_exchange_explicit(&mutex->word, 0, memory_order_relaxed);
#else
  int old = atomic_exchange_explicit(&mutex->word, 0, memory_order_release);
#endif
  if (old == 2) syscall(SYS_futex, &mutex->word, FUTEX_WAKE_PRIVATE, 1);
}
