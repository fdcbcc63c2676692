// Native's threads: their slots, and starting them.

#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <latch>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "lwsim/native.h"
#include "platform/failure.h"
#include "platform/reservation.h"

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

struct Launch {
  const std::function<void(int)>* body;
  std::latch all_created{1};
  bool cancelled = false;
};

struct Launched {
  Launch* launch;
  int number;
  pthread_t thread;
};

void* ThreadMain(void* argument) {
  const auto* self = static_cast<Launched*>(argument);
  // By default the kernel may stretch each sleep by 50 us, which is more than
  // a client's round trip.
  prctl(PR_SET_TIMERSLACK, 1);
  self->launch->all_created.wait();
  if (!self->launch->cancelled) (*self->launch->body)(self->number);
  return nullptr;
}

}  // namespace

ThreadContext& AttachNativeThread() {
  native_context = &ThreadSlots::Get().Attach();
  return *native_context;
}

}  // namespace internal

Native::Semaphore& Native::ThreadSemaphore() {
  return internal::ThreadSlots::Get().SemaphoreOf(ThreadIndex());
}

absl::Status Native::RunThreads(int count,
                                const std::function<void(int)>& body) {
  // std::thread cannot choose a stack size, and 4,096 default ones are 32 GB.
  constexpr size_t kStackSize = size_t{1} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);

  internal::Launch launch{.body = &body};
  std::vector<internal::Launched> threads;
  threads.reserve(static_cast<size_t>(std::max(count, 0)));
  int error = 0;
  for (int number = 0; number < count && error == 0; ++number) {
    threads.push_back({&launch, number, {}});
    error = pthread_create(&threads.back().thread, &attributes,
                           internal::ThreadMain, &threads.back());
    if (error != 0) threads.pop_back();
  }
  pthread_attr_destroy(&attributes);
  launch.cancelled = error != 0;
  launch.all_created.count_down();
  for (const internal::Launched& launched : threads) {
    pthread_join(launched.thread, nullptr);
  }
  if (error == 0) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "could start only " + std::to_string(threads.size()) + " of " +
      std::to_string(count) +
      " threads: " + std::generic_category().message(error));
}

void Native::Fail(std::string_view message) {
  internal::AbortWith(&Context(), message);
}

}  // namespace lwsim
