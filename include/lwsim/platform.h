// The seam between an algorithm and whatever runs it.
//
// A lock or a shared structure takes a Platform as a template parameter, and
// reaches shared memory, time and other threads only through it. Only the
// library implements Platform, so the concept may gain members.

#ifndef LWSIM_PLATFORM_H_
#define LWSIM_PLATFORM_H_

#include <atomic>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "absl/status/status.h"
#include "lwsim/internal/site.h"
#include "lwsim/native.h"

namespace lwsim {

// clang-format off
template <class P>
concept Platform = requires(typename P::Semaphore semaphore,
                            std::chrono::nanoseconds duration, void* address,
                            size_t size, std::string_view text,
                            std::function<void(int)> body) {
  // See Atomic, below.
  typename P::template Atomic<uint32_t>;
  P::Fence(std::memory_order_seq_cst);

  // Declare an access to shared bytes that a lock protects. Plain, below, does
  // it for single values; call these beside a memcpy.
  P::NoteRead(address, size);
  P::NoteWrite(address, size);

  // A counting semaphore, initially zero. Inside an acquisition each Wait is
  // one `blk`, even if the post has already come. WaitUncounted is for going
  // back to sleep after a post that was meant for something else. WaitFor
  // returns false on timeout, and counts as Wait does. HandOff is a Post by a
  // thread that is about to wait, whose core the woken one may therefore take.
  semaphore.Post();
  semaphore.HandOff();
  semaphore.Wait();
  semaphore.WaitUncounted();
  { semaphore.WaitFor(duration) } -> std::same_as<bool>;

  // One turn of a spin loop.
  P::Pause();
  // Offers the CPU to another thread.
  P::Yield();
  // Gives up the CPU. Inside an acquisition each call is one `spindelay`.
  P::Sleep(duration);
  // Keeps the CPU busy with private work. Time spent preempted is not work.
  P::Work(duration);
  // Monotonic, from an arbitrary origin.
  { P::Now() } -> std::same_as<std::chrono::nanoseconds>;

  // The calling thread's own: 64 random bits; a small index, which a later
  // thread may reuse; a semaphore, which others may post even as the thread
  // exits; and one value-initialised T per type. Use Local in place of
  // thread_local, which not every platform's threads have.
  { P::Random() } -> std::same_as<uint64_t>;
  { P::ThreadIndex() } -> std::same_as<int>;
  { P::ThreadSemaphore() } -> std::same_as<typename P::Semaphore&>;
  { P::template Local<int>() } -> std::same_as<int&>;

  // The NUMA node that it runs on, from 0. That may change at any time, so a
  // lock must remember the answer that it acted on.
  { P::Node() } -> std::same_as<int>;

  // Zeroed memory on a 128-byte boundary. Large blocks cost nothing until
  // touched. Label names a range for reports.
  { P::Allocate(size) } -> std::same_as<void*>;
  P::Free(address, size);
  P::Label(address, size, text);

  // Runs body(0) to body(count - 1), each on a new thread, and waits for them.
  // If not all the threads can be had, none runs. An exception that leaves a
  // body ends a simulation or a check; on real threads it becomes the status.
  { P::RunThreads(1, body) } -> std::same_as<absl::Status>;

  // Reports a broken invariant, with the thread and the lock that it was
  // acquiring, and does not return.
  P::Fail(text);
};
// clang-format on

// Has the interface and the size of std::atomic<T>. Inside an acquisition each
// call of wait is one `blk`.
template <class P, class T>
using Atomic = typename P::template Atomic<T>;

// Shared data that a lock protects. It has the size and, natively, the cost of
// a bare T, but lets the platform see each access.
template <class P, class T>
class Plain {
 public:
  constexpr Plain() = default;
  constexpr explicit Plain(T value) : value_(value) {}
  Plain(const Plain&) = delete;
  Plain& operator=(const Plain&) = delete;

  [[gnu::always_inline]] T get(
      internal::Site site = internal::Site::Here()) const {
    P::NoteRead(this, sizeof(*this), site);
    return value_;
  }
  [[gnu::always_inline]] void set(
      T value, internal::Site site = internal::Site::Here()) {
    P::NoteWrite(this, sizeof(*this), site);
    value_ = value;
  }

 private:
  T value_{};
};

static_assert(Platform<Native>);
static_assert(sizeof(Atomic<Native, uint8_t>) == 1);

}  // namespace lwsim

#endif  // LWSIM_PLATFORM_H_
