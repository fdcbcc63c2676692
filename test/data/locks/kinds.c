/* Small locks in C, one for each value of KIND. Each is a lock_t, with
   take and give. */

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#define ACQUIRE __ATOMIC_ACQUIRE
#define RELEASE __ATOMIC_RELEASE

enum kind {
  TICKET,         /* With no pause. */
  PAUSED_TICKET,  /* SpinTicketLock, access for access. */
  VOLATILE,
  VOLATILE_UNFENCED,
  THREAD_LOCAL,
  THREAD_LOCAL_UNRESET,
  HEAP,
  HEAP_FREED_EARLY,
  GLOBAL,
  SEMAPHORE,
  RWLOCK,
  RWLOCK_FOR_READING,
  TOUCHED_AFTER_RELEASE,
  NO_LOCK,
  ASSERTS,
  CRASHES,
  LOOPS,
  ASSEMBLY,
  UNKNOWN_CALL,
  WIDE_ATOMIC,
};

struct node {
  struct node* next;
  int must_wait;
};

typedef struct lock {
  unsigned next, serving;
  volatile int flag;
  struct node* tail;
  struct node* holder;
  sem_t posts;
  pthread_rwlock_t rwlock;
  __int128 wide;
} lock_t;

static __thread struct node own_node;
static int global_flag;

void make(struct lock* lock) {
  if (KIND == SEMAPHORE) sem_init(&lock->posts, 0, 1);
  if (KIND == HEAP || KIND == HEAP_FREED_EARLY)
    lock->tail = calloc(1, sizeof(struct node));
}

void unmake(struct lock* lock) {
  if (KIND == HEAP) free(lock->tail);
}

void take(struct lock* lock) {
  struct node* before;
  struct node* mine = &own_node;
  unsigned ticket;
  switch (KIND) {
    case TICKET:
    case PAUSED_TICKET:
      ticket = __atomic_fetch_add(&lock->next, 1, __ATOMIC_RELAXED);
      while (__atomic_load_n(&lock->serving, ACQUIRE) != ticket) {
        if (KIND == PAUSED_TICKET) __asm__ volatile("rep; nop");
      }
      break;
    case THREAD_LOCAL:
    case THREAD_LOCAL_UNRESET:
      if (KIND == THREAD_LOCAL) mine->next = NULL;
      mine->must_wait = 1;
      before = __atomic_exchange_n(&lock->tail, mine, __ATOMIC_ACQ_REL);
      if (before == NULL) break;
      __atomic_store_n(&before->next, mine, RELEASE);
      while (__atomic_load_n(&mine->must_wait, ACQUIRE)) __builtin_ia32_pause();
      break;
    case HEAP:
    case HEAP_FREED_EARLY:
      mine = malloc(sizeof(struct node));
      mine->must_wait = 1;
      before = __atomic_exchange_n(&lock->tail, mine, __ATOMIC_ACQ_REL);
      while (__atomic_load_n(&before->must_wait, ACQUIRE)) usleep(1);
      if (KIND == HEAP) free(before);
      lock->holder = mine;
      break;
    case GLOBAL:
      while (__atomic_exchange_n(&global_flag, 1, ACQUIRE)) continue;
      break;
    case SEMAPHORE:
      sem_wait(&lock->posts);
      break;
    case RWLOCK:
      pthread_rwlock_wrlock(&lock->rwlock);
      break;
    case RWLOCK_FOR_READING:
      pthread_rwlock_rdlock(&lock->rwlock);
      break;
    case NO_LOCK:
      break;
    case ASSEMBLY:
      do {
        ticket = 1;
        __asm__ volatile("xchg %0, %1" : "+r"(ticket), "+m"(lock->next));
      } while (ticket != 0);
      break;
    case WIDE_ATOMIC:
      while (__atomic_exchange_n(&lock->wide, 1, ACQUIRE)) continue;
      break;
    default:
      while (__sync_lock_test_and_set(&lock->flag, 1)) {
        assert(KIND != ASSERTS);
        if (KIND == CRASHES) ++*(volatile int*)0x7654321000;
        if (KIND == UNKNOWN_CALL) getppid();
        while (KIND == LOOPS) continue;
        while (lock->flag) continue;
      }
  }
}

void give(struct lock* lock) {
  struct node* mine = &own_node;
  struct node* next;
  switch (KIND) {
    case TICKET:
    case PAUSED_TICKET:
      __atomic_store_n(&lock->serving,
                       __atomic_load_n(&lock->serving, __ATOMIC_RELAXED) + 1,
                       RELEASE);
      break;
    case THREAD_LOCAL:
    case THREAD_LOCAL_UNRESET:
      if (__atomic_load_n(&own_node.next, ACQUIRE) == NULL &&
          __atomic_compare_exchange_n(&lock->tail, &mine, NULL, 0, RELEASE,
                                      __ATOMIC_RELAXED)) {
        break;
      }
      while ((next = __atomic_load_n(&own_node.next, ACQUIRE)) == NULL) continue;
      __atomic_store_n(&next->must_wait, 0, RELEASE);
      break;
    case HEAP:
    case HEAP_FREED_EARLY:
      mine = lock->holder;
      __atomic_store_n(&mine->must_wait, 0, RELEASE);
      if (KIND == HEAP_FREED_EARLY) free(mine);
      break;
    case GLOBAL:
      __atomic_store_n(&global_flag, 0, RELEASE);
      break;
    case SEMAPHORE:
      sem_post(&lock->posts);
      break;
    case RWLOCK:
    case RWLOCK_FOR_READING:
      pthread_rwlock_unlock(&lock->rwlock);
      break;
    case ASSEMBLY:
      __atomic_store_n(&lock->next, 0, RELEASE);
      break;
    case NO_LOCK:
      break;
    default:
      if (KIND != VOLATILE_UNFENCED) __asm__ volatile("mfence" ::: "memory");
      lock->flag = 0;
      if (KIND == TOUCHED_AFTER_RELEASE) (void)lock->flag;
  }
}
