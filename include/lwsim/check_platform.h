// The platform of the checker. <lwsim/platform.h> describes each member, and
// <lwsim/check.h> starts a check.

#ifndef LWSIM_CHECK_PLATFORM_H_
#define LWSIM_CHECK_PLATFORM_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "lwsim/internal/check_cell.h"
#include "lwsim/platform.h"

namespace lwsim {
namespace internal {
struct Lifetime;
}  // namespace internal

// Threads are fibers, which the checker runs in many orders. They must share
// data only through this seam, and do the same whenever it answers the same.
struct Check {
 private:
  using Site = internal::Site;

 public:
  template <class T>
  using Atomic = internal::ModelAtomic<T, internal::CheckCell<T>>;

  class Semaphore {
   public:
    Semaphore() = default;
    Semaphore(const Semaphore&) = delete;
    Semaphore& operator=(const Semaphore&) = delete;
    ~Semaphore();

    void Post(Site site = Site::Here());
    void HandOff(Site site = Site::Here()) { Post(site); }
    void Wait(Site site = Site::Here());
    void WaitUncounted(Site site = Site::Here());
    // It may time out, however long the timeout is, short of a century.
    bool WaitFor(std::chrono::nanoseconds timeout, Site site = Site::Here());

   private:
    internal::CheckWord posts_;
  };

  static void Fence(std::memory_order order, Site site = Site::Here());
  static void NoteRead(const void* address, size_t size,
                       Site site = Site::Here());
  static void NoteWrite(const void* address, size_t size,
                        Site site = Site::Here());

  static void Pause(Site site = Site::Here());
  static void Yield(Site site = Site::Here());
  static void Sleep(std::chrono::nanoseconds duration,
                    Site site = Site::Here());
  // Other threads may run meanwhile.
  static void Work(std::chrono::nanoseconds duration);
  // It advances by a microsecond at each call, and by each Sleep and Work.
  static std::chrono::nanoseconds Now();

  static uint64_t Random();
  static int ThreadIndex();
  // 0 or 1. Every placement is tried, and a move is a weak outcome.
  static int Node();
  static Semaphore& ThreadSemaphore();
  template <class T>
  static T& Local() {
    T& local = Context().locals.Get<T>();
    NoteLocal(&local, sizeof(T), !std::is_trivially_destructible_v<T>);
    return local;
  }

  static void* Allocate(size_t size);
  static void Free(void* address, size_t size, Site site = Site::Here());
  static void Label(const void* address, size_t size, std::string_view name);

  // For the scenario itself to call, with at most 14 threads.
  static absl::Status RunThreads(int count,
                                 const std::function<void(int)>& body);
  // Fails the check, with the schedule that led here.
  [[noreturn]] static void Fail(std::string_view message);

  // For the library's own use.
  static constexpr bool kClockIsFree = false;
  static constexpr bool kPausesMerge = true;
  static constexpr size_t kThreadLimit = 15;
  template <class T>
  static T& Singleton() {
    return *static_cast<T*>(SingletonFor(&internal::type_tag<T>, sizeof(T)));
  }
  static bool EnterCode(size_t /*piece*/) { return false; }
  static void Compute(int64_t /*ns*/) {}
  static internal::ThreadContext& Context();
  // Ends a structure with the schedule, unless it is destroyed before.
  static void Adopt(std::shared_ptr<internal::Lifetime> lifetime);

 private:
  static void NoteLocal(const void* address, size_t size, bool owns_more);
  static void* SingletonFor(const void* type, size_t size);
};

static_assert(Platform<Check>);

}  // namespace lwsim

#endif  // LWSIM_CHECK_PLATFORM_H_
