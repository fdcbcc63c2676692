// Futexes, pthreads, semaphores, sleeps and clocks. Each object keeps its state
// in its first word, which every static initialiser leaves at zero.

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "unmodified/guest_thread.h"
#include "unmodified/hooks.h"

namespace lwsim::internal::unmodified {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;
using std::chrono::seconds;

constexpr Timeout kForEver = std::nullopt;
constexpr nanoseconds kAtOnce{};

Target WordOf(void* object) { return {object, sizeof(uint32_t)}; }

// Every clock is the same one. It starts late enough to be counted back from.
nanoseconds Clock(GuestThread& self) { return self.Now() + seconds(1'000'000); }

// What lasts for years is meant to be endless.
Timeout Lasting(const timespec* time) {
  constexpr time_t kYears = 100'000'000;
  if (time == nullptr || time->tv_sec > kYears) return kForEver;
  return seconds(std::max<time_t>(time->tv_sec, 0)) +
         nanoseconds(time->tv_nsec);
}

Timeout Until(GuestThread& self, const timespec* deadline) {
  const Timeout end = Lasting(deadline);
  return end ? Timeout(std::max(*end - Clock(self), kAtOnce)) : kForEver;
}

int WithErrno(GuestThread& self, int error) {
  if (error == 0) return 0;
  self.error() = error;
  return -1;
}

// The kinds of object. Take returns as the C library does, with `error` if it
// gives up.

struct BareMutex {
  static bool Take(GuestThread& self, void* mutex, Timeout timeout) {
    return self.Take(
        WordOf(mutex),
        [](uint64_t held) {
          return held == 0 ? std::optional<uint64_t>(1) : std::nullopt;
        },
        timeout, "locks");
  }
  static void Give(GuestThread& self, void* mutex) {
    const auto unlock = [&](uint64_t held) -> uint64_t {
      if (held == 0) self.Fail("unlocks a mutex that is not locked");
      return 0;
    };
    self.Give(WordOf(mutex), unlock, 1, "unlocks");
  }
};

struct PthreadMutex {
  static int Take(GuestThread& self, void* mutex, Timeout timeout, int error) {
    if (mutex != nullptr &&
        (static_cast<pthread_mutex_t*>(mutex)->__data.__kind & 3) ==
            PTHREAD_MUTEX_RECURSIVE) {
      self.Refuse("uses a recursive mutex");
    }
    return BareMutex::Take(self, mutex, timeout) ? 0 : error;
  }
};

// Readers go first, as glibc's do by default.
constexpr uint64_t kWriting = uint64_t{1} << 31;
template <bool kWrites>
struct ReadWriteLock {
  static int Take(GuestThread& self, void* lock, Timeout timeout, int error) {
    const auto claim = [](uint64_t state) {
      return (kWrites ? state == 0 : state != kWriting)
                 ? std::optional(kWrites ? kWriting : state + 1)
                 : std::nullopt;
    };
    return self.Take(WordOf(lock), claim, timeout,
                     kWrites ? "write-locks" : "read-locks")
               ? 0
               : error;
  }
};

struct PosixSemaphore {
  static int Take(GuestThread& self, void* posts, Timeout timeout, int error) {
    const auto claim = [](uint64_t count) {
      return count > 0 ? std::optional(count - 1) : std::nullopt;
    };
    if (self.Take(WordOf(posts), claim, timeout, "takes a post of")) return 0;
    return WithErrno(self, error == EBUSY ? EAGAIN : error);
  }
};

template <class Kind>
int OnTake(void* object) {
  const Caller self;
  return Kind::Take(*self, object, kForEver, 0);
}

template <class Kind>
int OnTry(void* object) {
  const Caller self;
  const int result = Kind::Take(*self, object, kAtOnce, EBUSY);
  result == 0 ? self->NoteChange() : self->NoteLook(object, 0);
  return result;
}

template <class Kind>
int OnTakeUntil(void* object, const timespec* deadline) {
  const Caller self;
  return Kind::Take(*self, object, Until(*self, deadline), ETIMEDOUT);
}

template <class Kind>
int OnTakeByClock(void* object, clockid_t /*clock*/, const timespec* deadline) {
  const Caller self;
  return Kind::Take(*self, object, Until(*self, deadline), ETIMEDOUT);
}

int OnUnlock(void* mutex) {
  const Caller self;
  BareMutex::Give(*self, mutex);
  return 0;
}

int OnSpinLock(void* lock) {
  const Caller self;
  while (!BareMutex::Take(*self, lock, kAtOnce)) self->Pause();
  return 0;
}

int OnTrySpinLock(void* lock) {
  const Caller self;
  return BareMutex::Take(*self, lock, kAtOnce) ? 0 : EBUSY;
}

int OnReadWriteUnlock(void* lock) {
  const Caller self;
  const auto leave = [&](uint64_t state) -> uint64_t {
    if (state == 0) self->Fail("unlocks an rwlock that is not locked");
    return state == kWriting ? 0 : state - 1;
  };
  self->Give(WordOf(lock), leave, GuestThread::kEveryone, "unlocks");
  return 0;
}

int OnPost(void* posts) {
  const Caller self;
  self->Give(
      WordOf(posts), [](uint64_t count) { return count + 1; }, 1, "posts");
  return 0;
}

// Making or destroying an object is a plain write of it.
int Overwrite(GuestThread& self, void* object, uint32_t value) {
  self.AccessPlain(object, sizeof(value), /*writes=*/true);
  WordOf(object).Poke(value);
  return 0;
}

int OnReset(void* object) {
  const Caller self;
  return Overwrite(*self, object, 0);
}

int OnSemaphoreInit(void* posts, int /*is_shared*/, unsigned count) {
  const Caller self;
  return Overwrite(*self, posts, count);
}

int OnMutexInit(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) {
  const Caller self;
  Overwrite(*self, mutex, 0);
  mutex->__data.__kind = PTHREAD_MUTEX_NORMAL;
  if (attributes != nullptr)
    pthread_mutexattr_gettype(attributes, &mutex->__data.__kind);
  return 0;
}

int AwaitCondition(GuestThread& self, void* condition, void* mutex,
                   Timeout timeout) {
  const bool is_signalled = self.AwaitSignal(
      condition, [&] { BareMutex::Give(self, mutex); }, timeout);
  BareMutex::Take(self, mutex, kForEver);
  return is_signalled ? 0 : ETIMEDOUT;
}

int OnConditionWait(void* condition, void* mutex) {
  const Caller self;
  return AwaitCondition(*self, condition, mutex, kForEver);
}

// A std::unique_lock begins with the address of its mutex.
void OnStandardConditionWait(void* condition, void** unique_lock) {
  const Caller self;
  AwaitCondition(*self, condition, *unique_lock, kForEver);
}

int OnConditionWaitUntil(void* condition, void* mutex,
                         const timespec* deadline) {
  const Caller self;
  return AwaitCondition(*self, condition, mutex, Until(*self, deadline));
}

int OnConditionWaitByClock(void* condition, void* mutex, clockid_t /*clock*/,
                           const timespec* deadline) {
  const Caller self;
  return AwaitCondition(*self, condition, mutex, Until(*self, deadline));
}

template <int kMost>
int OnSignal(void* condition) {
  const Caller self;
  self->Signal(kMost == 1 ? "signal" : "broadcast", condition, kMost);
  return 0;
}

// The guard of a static variable: a byte that says "done", and then our mutex.
int OnGuardAcquire(uint32_t* guard) {
  const Caller self;
  BareMutex::Take(*self, guard + 1, kForEver);
  if (self->Load({guard, 1}, std::memory_order_acquire) == 0) return 1;
  BareMutex::Give(*self, guard + 1);
  return 0;
}

void OnGuardRelease(uint32_t* guard) {
  const Caller self;
  self->Store({guard, 1}, 1, std::memory_order_release);
  BareMutex::Give(*self, guard + 1);
}

int64_t Futex(GuestThread& self, void* word, int operation, uint32_t value,
              const timespec* time, uint32_t bitset) {
  const int most = static_cast<int>(std::min<uint32_t>(value, INT32_MAX));
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return WithErrno(self, self.FutexWait(WordOf(word), value, Lasting(time),
                                            GuestThread::kAnyBit));
    case FUTEX_WAIT_BITSET:
      return WithErrno(
          self, self.FutexWait(WordOf(word), value, Until(self, time), bitset));
    case FUTEX_WAKE:
      bitset = GuestThread::kAnyBit;
      [[fallthrough]];
    case FUTEX_WAKE_BITSET:
      // The kernel wakes one even if it is asked for none.
      return self.Wake("futex wake", word, std::max(most, 1), bitset);
    default:
      self.Refuse(absl::StrCat("uses futex operation ",
                               operation & FUTEX_CMD_MASK,
                               ", which is neither a wait nor a wake"));
  }
}

// Integers come in the same registers, whether or not a call is variadic.
int64_t OnSystemCall(int64_t number, void* word, int operation, uint32_t value,
                     const timespec* time, void* /*other*/, uint32_t bitset) {
  const Caller self;
  switch (number) {
    case SYS_futex:
      return Futex(*self, word, operation, value, time, bitset);
    case SYS_gettid:
      return self->Index() + 1;
    case SYS_sched_yield:
      self->Yield();
      return 0;
    default:
      self->Refuse(absl::StrCat("makes system call ", number));
  }
}

// For guest/atomic_wait.h.
void OnAtomicWait(void* address, size_t size, uint64_t old) {
  const Caller self;
  self->FutexWait({address, size}, old, kForEver, GuestThread::kAnyBit);
}

void OnAtomicNotify(void* address, bool all) {
  const Caller self;
  self->Wake(all ? "notify_all" : "notify_one", address,
             all ? GuestThread::kEveryone : 1, GuestThread::kAnyBit);
}

void OnProcessWait(void* semaphore) {
  const Caller self;
  self->WaitOnProcess(semaphore);
}

void OnProcessPost(void* semaphore) {
  const Caller self;
  self->PostToProcess(semaphore);
}

int OnYield() {
  const Caller self;
  self->NoteChange();
  self->Yield();
  return 0;
}

int SleepFor(GuestThread& self, Timeout length) {
  if (!length) self.Fail("sleeps for ever");
  self.NoteChange();
  self.Sleep(*length);
  return 0;
}

template <class Unit>
int OnSleep(unsigned count) {
  const Caller self;
  return SleepFor(*self, Unit(count));
}

int OnNanosleep(const timespec* length) {
  const Caller self;
  return SleepFor(*self, Lasting(length));
}

int OnClockSleep(clockid_t /*clock*/, int flags, const timespec* time) {
  const Caller self;
  return SleepFor(*self, flags == 0 ? Lasting(time) : Until(*self, time));
}

int OnSelect(int files, void* /*in*/, void* /*out*/, void* /*errors*/,
             const timeval* length) {
  const Caller self;
  if (files != 0 || length == nullptr) self->Refuse("waits for a file");
  return SleepFor(*self,
                  seconds(length->tv_sec) + microseconds(length->tv_usec));
}

int64_t OnNow() {
  const Caller self;
  return Clock(*self).count();
}

int OnClock(clockid_t /*clock*/, timespec* time) {
  const Caller self;
  const int64_t now = Clock(*self).count();
  *time = {now / 1'000'000'000, now % 1'000'000'000};
  return 0;
}

int OnTimeOfDay(timeval* time) {
  const Caller self;
  const int64_t now = Clock(*self).count() / 1000;
  *time = {now / 1'000'000, now % 1'000'000};
  return 0;
}

template <class Kind>
void AddKind(Hooks& hooks, const std::string& prefix, const char* verb) {
  hooks.insert(hooks.end(), {{prefix + verb, OnTake<Kind>},
                             {prefix + "try" + verb, OnTry<Kind>},
                             {prefix + "timed" + verb, OnTakeUntil<Kind>},
                             {prefix + "clock" + verb, OnTakeByClock<Kind>}});
}

}  // namespace

Hooks WaitingHooks() {
  const std::string condition = "_ZNSt18condition_variable";
  Hooks hooks = {
      {"pthread_mutex_init", OnMutexInit},
      {"pthread_mutex_unlock", OnUnlock},
      {"pthread_spin_lock", OnSpinLock},
      {"pthread_spin_trylock", OnTrySpinLock},
      {"pthread_spin_unlock", OnUnlock},
      {"pthread_rwlock_unlock", OnReadWriteUnlock},
      {"sem_init", OnSemaphoreInit},
      {"sem_post", OnPost},
      {"pthread_cond_wait", OnConditionWait},
      {"pthread_cond_timedwait", OnConditionWaitUntil},
      {"pthread_cond_clockwait", OnConditionWaitByClock},
      {"pthread_cond_signal", OnSignal<1>},
      {"pthread_cond_broadcast", OnSignal<GuestThread::kEveryone>},
      {condition + "4waitERSt11unique_lockISt5mutexE", OnStandardConditionWait},
      {condition + "10notify_oneEv", OnSignal<1>},
      {condition + "10notify_allEv", OnSignal<GuestThread::kEveryone>},
      {condition + "C1Ev", OnReset},
      {condition + "D1Ev", OnReset},
      {"__cxa_guard_acquire", OnGuardAcquire},
      {"__cxa_guard_release", OnGuardRelease},
      {"syscall", OnSystemCall},
      {"lwsim_atomic_wait", OnAtomicWait},
      {"lwsim_atomic_notify", OnAtomicNotify},
      {"lwsim_semaphore_wait", OnProcessWait},
      {"lwsim_semaphore_post", OnProcessPost},
      {"sched_yield", OnYield},
      {"thrd_yield", OnYield},
      {"lwsim_sleep", OnSleep<microseconds>},
      {"usleep", OnSleep<microseconds>},
      {"sleep", OnSleep<seconds>},
      {"nanosleep", OnNanosleep},
      {"thrd_sleep", OnNanosleep},
      {"clock_nanosleep", OnClockSleep},
      {"select", OnSelect},
      {"clock_gettime", OnClock},
      {"gettimeofday", OnTimeOfDay},
      {"_ZNSt6chrono3_V212steady_clock3nowEv", OnNow},
      {"_ZNSt6chrono3_V212system_clock3nowEv", OnNow}};
  for (const char* name :
       {"pthread_mutex_destroy", "pthread_spin_init", "pthread_spin_destroy",
        "pthread_rwlock_init", "pthread_rwlock_destroy", "pthread_cond_init",
        "pthread_cond_destroy", "sem_destroy"}) {
    hooks.emplace_back(name, OnReset);
  }
  AddKind<PthreadMutex>(hooks, "pthread_mutex_", "lock");
  AddKind<ReadWriteLock<false>>(hooks, "pthread_rwlock_", "rdlock");
  AddKind<ReadWriteLock<true>>(hooks, "pthread_rwlock_", "wrlock");
  AddKind<PosixSemaphore>(hooks, "sem_", "wait");
  return hooks;
}

}  // namespace lwsim::internal::unmodified
