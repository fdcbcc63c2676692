// Native's ways of letting time pass.

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <ctime>
#include <thread>

#include "lwsim/native.h"
#include "stats/run_trace.h"

namespace lwsim {
namespace internal {
namespace {

// Atomics hash to these. `sleepers` spares a notify the system call, and
// `epoch` is the futex for atomics that are not four bytes wide.
struct alignas(64) WaitBucket {
  std::atomic<uint32_t> sleepers{0};
  std::atomic<uint32_t> epoch{0};
};

WaitBucket& BucketOf(const void* address) {
  static constinit std::array<WaitBucket, 256> buckets;
  return buckets[Mix(reinterpret_cast<uintptr_t>(address)) % buckets.size()];
}

void Futex(const void* word, int operation, uint32_t value) {
  syscall(SYS_futex, word, operation, value, nullptr, nullptr, 0);
}

}  // namespace

void NativeWait(const void* address, size_t size, const void* old_value,
                bool (*unchanged)(const void* address, const void* old_value)) {
  WaitBucket& bucket = BucketOf(address);
  // Sequentially consistent, against the fence in NativeNotify: either the
  // notifier sees this sleeper, or the test below sees its new value.
  bucket.sleepers.fetch_add(1);
  const void* word = &bucket.epoch;
  uint32_t expected = bucket.epoch.load();
  if (size == sizeof(expected)) {
    word = address;
    std::memcpy(&expected, old_value, sizeof(expected));
  }
  if (unchanged(address, old_value)) {
    const TracedSleep<Native> traced(address);
    Futex(word, FUTEX_WAIT_PRIVATE, expected);
  }
  bucket.sleepers.fetch_sub(1, std::memory_order_relaxed);
}

void NativeNotify(const void* address, size_t size, bool all) {
  WaitBucket& bucket = BucketOf(address);
  Native::Fence(std::memory_order_seq_cst);
  if (bucket.sleepers.load(std::memory_order_relaxed) == 0) return;
  TraceWake<Native>(native_context, address, all);
  if (size == sizeof(uint32_t)) {
    Futex(address, FUTEX_WAKE_PRIVATE, all ? INT_MAX : 1);
  } else {
    // The first sleeper on the epoch may be waiting for another atomic.
    bucket.epoch.fetch_add(1);
    Futex(&bucket.epoch, FUTEX_WAKE_PRIVATE, INT_MAX);
  }
}

}  // namespace internal

using std::chrono::nanoseconds;

Native::Semaphore::Semaphore() { sem_init(&semaphore_, 0, 0); }

Native::Semaphore::~Semaphore() { sem_destroy(&semaphore_); }

void Native::Semaphore::Post() {
  internal::TraceWake<Native>(internal::native_context, this, /*all=*/false);
  sem_post(&semaphore_);
}

void Native::Semaphore::Wait() {
  internal::NoteWait<Native>(&internal::LockCounters::blocks);
  WaitUncounted();
}

void Native::Semaphore::WaitUncounted() {
  internal::NoteWait<Native>();
  const internal::TracedSleep<Native> traced(this);
  while (sem_wait(&semaphore_) != 0 && errno == EINTR) {
  }
}

bool Native::Semaphore::WaitFor(nanoseconds timeout) {
  if (timeout > nanoseconds::zero()) {
    internal::NoteWait<Native>(&internal::LockCounters::blocks);
    // sem_clockwait would be immune to clock changes, but ThreadSanitizer does
    // not know it, and would report the data that a post publishes as racing.
    const nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    const nanoseconds deadline =
        now + std::min(timeout, nanoseconds::max() - now);
    const timespec until = {.tv_sec = deadline.count() / std::nano::den,
                            .tv_nsec = deadline.count() % std::nano::den};
    const internal::TracedSleep<Native> traced(this);
    int result = 0;
    do {
      result = sem_timedwait(&semaphore_, &until);
    } while (result != 0 && errno == EINTR);
    return result == 0;
  }
  return sem_trywait(&semaphore_) == 0;
}

void Native::Yield() {
  internal::NoteWait<Native>();
  sched_yield();
}

void Native::Sleep(nanoseconds duration) {
  internal::NoteWait<Native>(&internal::LockCounters::spin_delays);
  const internal::TracedSleep<Native> traced(nullptr);
  std::this_thread::sleep_for(duration);
}

void Native::Work(nanoseconds duration) {
  if (duration <= nanoseconds::zero()) return;
  // Clock reads are tens of nanoseconds apart. A much longer gap is time for
  // which the thread was off the CPU, and must not count as work done.
  constexpr nanoseconds kLongestStep(2000);
  for (nanoseconds last = Now(); duration > nanoseconds::zero();) {
    const nanoseconds now = Now();
    duration -= std::min(now - last, kLongestStep);
    last = now;
  }
}

}  // namespace lwsim
