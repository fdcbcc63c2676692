// Native's threads: the slot that each has, however it was started.

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <string>

#include "base/reservation.h"
#include "lwsim/native.h"
#include "native/threads.h"
#include "platform/failure.h"

namespace lwsim {
namespace internal {

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local ThreadContext* native_context =
    nullptr;

namespace {

// Gives each live thread the lowest free index, without using the heap. It is
// never destroyed: a waker may still be inside Post when the woken thread
// exits, so the semaphores have to outlive their threads.
class ThreadSlots {
 public:
  static ThreadSlots& Get() {
    static_assert(std::is_trivially_destructible_v<ThreadSlots>);
    static ThreadSlots slots;
    return slots;
  }

  ThreadContext& Attach() {
    const std::lock_guard guard(mutex_);
    auto* free = std::find(taken_.begin(), taken_.end(), false);
    if (free == taken_.end()) {
      AbortWith(nullptr, "more than " + std::to_string(kMaxThreads) +
                             " threads are using lwsim at once");
    }
    *free = true;
    const int index = static_cast<int>(free - taken_.begin());
    Slot& slot = slots_[index];
    if (index == slots_built_) {
      new (&slot.semaphore) Native::Semaphore();
      ++slots_built_;
    }
    auto* context = new (&slot.context) ThreadContext();
    context->index = index;
    context->times_row = index;
    context->random = Random(0, ++attachments_);
    pthread_setspecific(exit_hook_, context);
    return *context;
  }

  Native::Semaphore& SemaphoreOf(int index) { return slots_[index].semaphore; }

 private:
  struct Slot {
    ThreadContext context;
    Native::Semaphore semaphore;
  };

  ThreadSlots()
      : slots_(static_cast<Slot*>(ReservePages(kMaxThreads * sizeof(Slot)))) {
    pthread_key_create(&exit_hook_, [](void* context) {
      Get().Detach(*static_cast<ThreadContext*>(context));
    });
  }

  void Detach(ThreadContext& context) {
    const int index = context.index;
    context.~ThreadContext();
    native_context = nullptr;
    // The next thread must not inherit posts that this one left.
    while (SemaphoreOf(index).WaitFor({})) {
    }
    const std::lock_guard guard(mutex_);
    taken_[static_cast<size_t>(index)] = false;
  }

  Slot* const slots_;
  pthread_key_t exit_hook_{};
  std::mutex mutex_;
  std::array<bool, kMaxThreads> taken_{};
  int slots_built_ = 0;
  uint64_t attachments_ = 0;
};

}  // namespace

void ReserveThreadSlots() { ThreadSlots::Get(); }

ThreadContext& AttachNativeThread() {
  native_context = &ThreadSlots::Get().Attach();
  return *native_context;
}

}  // namespace internal

Native::Semaphore& Native::ThreadSemaphore() {
  return internal::ThreadSlots::Get().SemaphoreOf(ThreadIndex());
}

int Native::Node() {
  unsigned cpu = 0;
  unsigned node = 0;
  return getcpu(&cpu, &node) == 0 ? static_cast<int>(node) : 0;
}

void Native::Fail(std::string_view message) {
  internal::AbortWith(&Context(), message);
}

}  // namespace lwsim
