// Native::RunThreads.

#include <pthread.h>
#include <sys/prctl.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <latch>
#include <mutex>
#include <string>
#include <system_error>
#include <vector>

#include "base/exceptions.h"
#include "base/reservation.h"
#include "lwsim/native.h"
#include "native/threads.h"
#include "platform/overflow_watch.h"

namespace lwsim {
namespace internal {
namespace {

// std::thread cannot choose a stack size, and 4,096 default ones are 32 GB.
constexpr size_t kNativeStackSize = size_t{1} << 20;

// The threads of one call of RunThreads.
class Launch {
 public:
  Launch(int count, const std::function<void(int)>& body)
      : body_(body), all_ready_(count) {
    ReserveThreadSlots();  // Here, a lack of memory strands nobody.
    threads_.reserve(static_cast<size_t>(count));
  }

  absl::Status Run(int count) {
    const int error = Create(count);
    is_cancelled_ = error != 0;
    unfinished_ = threads_.size();
    all_ready_.count_down(count - std::ssize(threads_));
    all_created_.count_down();
    WarnIfStranded();
    for (const Thread& thread : threads_) pthread_join(thread.id, nullptr);
    if (thrown_ != nullptr) return StatusOfException(thrown_);
    if (!is_cancelled_) return absl::OkStatus();
    if (error == 0) throw std::bad_alloc();
    return absl::ResourceExhaustedError(
        "could start only " + std::to_string(threads_.size()) + " of " +
        std::to_string(count) + " threads: " +
        std::generic_category().message(error) + AddressSpaceLimitNote());
  }

 private:
  struct Thread {
    Launch* launch;
    int number;
    pthread_t id;
  };

  int Create(int count) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes,
                              kNativeStackSize + sizeof(OverflowWatch));
    pthread_attr_setguardsize(&attributes, kGuardSize);
    int error = 0;
    for (int number = 0; number < count && error == 0; ++number) {
      Thread& thread = threads_.emplace_back(Thread{this, number, {}});
      error = pthread_create(&thread.id, &attributes, ThreadMain, &thread);
      if (error != 0) threads_.pop_back();
    }
    pthread_attr_destroy(&attributes);
    return error;
  }

  static void* ThreadMain(void* argument) {
    const auto* self = static_cast<Thread*>(argument);
    // By default the kernel may stretch each sleep by 50 us, which is more than
    // a client's round trip.
    prctl(PR_SET_TIMERSLACK, 1);
    OverflowWatch watch("Native", "a std::thread of your own has more");
    const WatchedStack stack = {__builtin_frame_address(0), kNativeStackSize,
                                self->number};
    watch.Watch({&stack, 1});
    Launch& launch = *self->launch;
    launch.all_created_.wait();
    launch.MeetAllocator();
    launch.all_ready_.arrive_and_wait();
    std::exception_ptr thrown;
    try {
      if (!launch.is_cancelled_) launch.body_(self->number);
    } catch (...) {
      thrown = std::current_exception();
      if (thrown == nullptr) {  // pthread_exit, which must unwind to the end.
        launch.Finish(nullptr);
        throw;
      }
    }
    launch.Finish(std::move(thrown));
    return nullptr;
  }

  // jemalloc crashes if a thread's first allocation finds no address space, and
  // even throwing std::bad_alloc allocates. So each makes that one now.
  void MeetAllocator() {
    const std::lock_guard guard(mutex_);
    is_cancelled_ = is_cancelled_ || !CanReserve(size_t{16} << 20);
    if (is_cancelled_) return;
    void* volatile block = std::malloc(1);
    std::free(block);
  }

  void Finish(std::exception_ptr thrown) {
    const std::lock_guard guard(mutex_);
    if (thrown_ == nullptr) thrown_ = std::move(thrown);
    if (--unfinished_ == 0 || thrown_ != nullptr) changed_.notify_one();
  }

  // A real thread cannot be stopped, and may wait for ever for one that threw.
  void WarnIfStranded() {
    std::unique_lock guard(mutex_);
    const auto are_done = [this] { return unfinished_ == 0; };
    changed_.wait(guard, [&] { return are_done() || thrown_ != nullptr; });
    if (changed_.wait_for(guard, std::chrono::seconds(5), are_done)) return;
    try {
      std::fprintf(stderr,
                   "lwsim: RunThreads still waits for %zu threads, 5 seconds "
                   "after another ended with this: %s\n",
                   unfinished_,
                   std::string(StatusOfException(thrown_).message()).c_str());
    } catch (const std::bad_alloc&) {  // They must be joined, come what may.
    }
  }

  const std::function<void(int)>& body_;
  std::vector<Thread> threads_;
  std::latch all_created_{1};  // Publishes is_cancelled_ and unfinished_.
  std::latch all_ready_;       // Publishes is_cancelled_ again.
  bool is_cancelled_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t unfinished_ = 0;
  std::exception_ptr thrown_;  // The first.
};

}  // namespace
}  // namespace internal

absl::Status Native::RunThreads(int count,
                                const std::function<void(int)>& body) {
  if (count <= 0) return absl::OkStatus();
  return internal::UnlessOutOfMemory(
      [&] { return internal::Launch(count, body).Run(count); });
}

}  // namespace lwsim
