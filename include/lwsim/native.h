// The platform of real threads. Include <lwsim/platform.h>, which describes
// each member, in place of this file.

#ifndef LWSIM_NATIVE_H_
#define LWSIM_NATIVE_H_

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

#include "absl/status/status.h"
#include "lwsim/internal/site.h"
#include "lwsim/internal/thread_context.h"

namespace lwsim {
namespace internal {

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadContext*
    native_context;
ThreadContext& AttachNativeThread();

// Sleeps until notified, unless `unchanged` returns false first.
void NativeWait(const void* address, size_t size, const void* old_value,
                bool (*unchanged)(const void* address, const void* old_value));
void NativeNotify(const void* address, size_t size, bool all);

}  // namespace internal

// Works from any std::thread, with no registration.
struct Native {
  // std::atomic, but waiting on our own futex: libstdc++'s wait spins first,
  // unseen by the counters.
  template <class T>
  class Atomic : public std::atomic<T> {
   public:
    using std::atomic<T>::atomic;
    using std::atomic<T>::operator=;

    void wait(T old,
              std::memory_order order = std::memory_order_seq_cst) const {
      internal::NoteWait<Native>(&internal::LockCounters::blocks);
      while (Same(this->load(order), old)) {
        internal::NativeWait(this, sizeof(T), &old, &Unchanged);
      }
    }
    void notify_one() { internal::NativeNotify(this, sizeof(T), false); }
    void notify_all() { internal::NativeNotify(this, sizeof(T), true); }

   private:
    static bool Same(const T& a, const T& b) {
      return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT: as std::atomic
    }
    static bool Unchanged(const void* self, const void* old) {
      return Same(static_cast<const Atomic*>(self)->load(),
                  *static_cast<const T*>(old));
    }
  };

  class Semaphore {
   public:
    Semaphore();
    Semaphore(const Semaphore&) = delete;
    Semaphore& operator=(const Semaphore&) = delete;
    ~Semaphore();

    void Post();
    void HandOff() { Post(); }
    void Wait();
    void WaitUncounted();
    bool WaitFor(std::chrono::nanoseconds timeout);

   private:
    sem_t semaphore_;
  };

  static void Fence(std::memory_order order) {
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wtsan"
    __atomic_thread_fence(static_cast<int>(order));
#pragma GCC diagnostic pop
#else
    std::atomic_thread_fence(order);
#endif
  }

  static void NoteRead(const void* /*address*/, size_t /*size*/,
                       internal::Site /*site*/ = internal::Site::Here()) {}
  static void NoteWrite(const void* /*address*/, size_t /*size*/,
                        internal::Site /*site*/ = internal::Site::Here()) {}

  static void Pause() {
    internal::NoteWait<Native>();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }
  static void Yield();
  static void Sleep(std::chrono::nanoseconds duration);
  static void Work(std::chrono::nanoseconds duration);
  static std::chrono::nanoseconds Now() {
    return std::chrono::steady_clock::now().time_since_epoch();
  }

  static uint64_t Random() { return Context().random.Next(); }
  static int ThreadIndex() { return Context().index; }
  static int Node();
  static Semaphore& ThreadSemaphore();
  template <class T>
  static T& Local() {
    return Context().locals.Get<T>();
  }

  static void* Allocate(size_t size);
  static void Free(void* address, size_t size);
  static void Label(const void* /*address*/, size_t /*size*/,
                    std::string_view /*name*/) {}

  static absl::Status RunThreads(int count,
                                 const std::function<void(int)>& body);
  [[noreturn]] static void Fail(std::string_view message);

  // For the library's own use.
  static constexpr bool kClockIsFree = false;
  static constexpr size_t kThreadLimit = internal::kMaxThreads;
  // One for the whole machine. All-zero bytes must be its initial state.
  template <class T>
  static T& Singleton() {
    static constinit T value;
    return value;
  }
  static bool EnterCode(size_t /*piece*/) { return false; }
  static void Compute(int64_t /*ns*/) {}
  static internal::ThreadContext& Context() {
    internal::ThreadContext* context = internal::native_context;
    if (context == nullptr) [[unlikely]] {
      return internal::AttachNativeThread();
    }
    return *context;
  }
};

}  // namespace lwsim

#endif  // LWSIM_NATIVE_H_
