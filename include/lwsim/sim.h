// The platform of a simulated machine. <lwsim/platform.h> describes each
// member, and <lwsim/simulate.h> starts one.

#ifndef LWSIM_SIM_H_
#define LWSIM_SIM_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "lwsim/internal/sim_cell.h"
#include "lwsim/internal/sim_read_batch.h"
#include "lwsim/internal/sim_thread.h"
#include "lwsim/platform.h"

namespace lwsim {
namespace internal {

struct Lifetime;

namespace sim {
struct Thread;
}  // namespace sim

// Sleeping threads, first come first served.
struct SimWaitList {
  sim::Thread* first = nullptr;
  sim::Thread* last = nullptr;
};

}  // namespace internal

// Threads are fibers in virtual time. Only what goes through this seam takes
// any time, so a thread must not block or spin on anything else.
struct Sim {
  template <class T>
  using Atomic = internal::ModelAtomic<T, internal::SimCell<T>>;

  class Semaphore {
   public:
    Semaphore() = default;
    Semaphore(const Semaphore&) = delete;
    Semaphore& operator=(const Semaphore&) = delete;

    void Post() { Give(/*hands_off=*/false); }
    void HandOff() { Give(/*hands_off=*/true); }
    void Wait();
    void WaitUncounted();
    bool WaitFor(std::chrono::nanoseconds timeout);

   private:
    void Give(bool hands_off);
    bool Take(internal::Ticks timeout);

    uint64_t posts_ = 0;
    internal::SimWaitList waiters_;
  };

  static void Fence(std::memory_order order) {
    internal::SimThread* self = internal::sim_thread;
    if (self != nullptr && order == std::memory_order_seq_cst) {
      self->now += self->atomic_cost;
    }
  }

  [[gnu::always_inline]] static void NoteRead(
      const void* address, size_t size,
      internal::Site /*site*/ = internal::Site::Here()) {
    internal::SimPlainAccess(address, size, internal::SimAccess::kRead);
  }
  [[gnu::always_inline]] static void NoteWrite(
      const void* address, size_t size,
      internal::Site /*site*/ = internal::Site::Here()) {
    internal::SimPlainAccess(address, size, internal::SimAccess::kWrite);
  }

  static void Pause();
  static void Yield();
  static void Sleep(std::chrono::nanoseconds duration);
  static void Work(std::chrono::nanoseconds duration);
  static std::chrono::nanoseconds Now() {
    internal::SimThread* self = internal::sim_thread;
    if (self == nullptr) return UntimedNow();
    // A spin that watches the clock will end by itself, if it takes any time.
    if (++self->effects % kReadsPerClockCheck == 0) [[unlikely]] {
      CheckThatTimePasses();
    }
    return std::chrono::nanoseconds(self->now / internal::kTicksPerNs);
  }

  static uint64_t Random() { return Context().random.Next(); }
  static int ThreadIndex() { return Context().index; }
  static int Node() {
    return internal::sim_thread != nullptr ? internal::sim_thread->node : 0;
  }
  static Semaphore& ThreadSemaphore();
  template <class T>
  static T& Local() {
    return Context().locals.Get<T>();
  }

  static void* Allocate(size_t size);
  static void Free(void* address, size_t size);
  static void Label(const void* address, size_t size, std::string_view name);

  static absl::Status RunThreads(int count,
                                 const std::function<void(int)>& body);
  [[noreturn]] static void Fail(std::string_view message);

  // For the library's own use.
  using ReadBatch = internal::SimReadBatch;
  class UntimedScope {
   public:
    UntimedScope() = default;
    UntimedScope(const UntimedScope&) = delete;
    UntimedScope& operator=(const UntimedScope&) = delete;
    ~UntimedScope() { internal::sim_thread = self_; }

   private:
    internal::SimThread* const self_ =
        std::exchange(internal::sim_thread, nullptr);
  };
  static constexpr bool kClockIsFree = true;
  static constexpr size_t kThreadLimit = internal::kMaxThreads;
  template <class T>
  static T& Singleton() {
    return *static_cast<T*>(SingletonFor(&internal::type_tag<T>, sizeof(T)));
  }
  // A backend pays for its first pass through a numbered piece of code,
  // after other work or another process has had the core. Returns whether this
  // is such a pass.
  [[gnu::always_inline]] static bool EnterCode(size_t piece) {
    internal::SimThread* self = internal::sim_thread;
    if (!internal::Usually(self != nullptr)) return false;
    uint64_t& word = self->cold_code[piece / 64];
    const bool is_cold = (word >> piece % 64 & 1) != 0;
    self->now += self->cold_code_cost * static_cast<int>(is_cold);
    word &= ~(uint64_t{1} << piece % 64);
    return is_cold;
  }
  // Code of the server's that ours leaves out, which took so long on the
  // machine where it was measured. It touches nothing that is shared.
  [[gnu::always_inline]] static void Compute(int64_t ns) {
    internal::SimThread* self = internal::sim_thread;
    if (internal::Usually(self != nullptr))
      self->now += ns * self->code_pace >> 8;
  }
  // As Now, for a thread whose context is at hand and that is not waiting for
  // the time to pass.
  static std::chrono::nanoseconds ClockOf(
      const internal::ThreadContext& context) {
    const auto* thread = reinterpret_cast<const internal::SimThread*>(
        reinterpret_cast<const std::byte*>(&context) -
        offsetof(internal::SimThread, context));
    return std::chrono::nanoseconds(static_cast<uint64_t>(thread->now) /
                                    internal::kTicksPerNs);
  }
  [[gnu::always_inline]] static internal::ThreadContext& Context() {
    internal::SimThread* self = internal::sim_thread;
    return internal::Usually(self != nullptr) ? self->context
                                              : internal::UntimedSimContext();
  }
  [[gnu::always_inline]] static void Prefetch(const void* address) {
    __builtin_prefetch(address);
    if (const internal::SimThread* self = internal::sim_thread) {
      __builtin_prefetch(&self->SlotOf(internal::LineNumberOf(address)));
    }
  }
  // Ends a structure with the simulation, unless it is destroyed before.
  static void Adopt(std::shared_ptr<internal::Lifetime> lifetime);
  // A block that takes address space only for the parts that are mapped.
  static size_t ClaimRange(size_t size);
  static void* MapRange(size_t offset, size_t size);
  static void ReleaseRange(size_t offset, size_t size);
  // The usage that the simulation returns goes no further than this.
  static void EndUsage();

 private:
  static constexpr uint64_t kReadsPerClockCheck = uint64_t{1} << 24;

  static void CheckThatTimePasses();
  static std::chrono::nanoseconds UntimedNow();
  static void* SingletonFor(const void* type, size_t size);
};

static_assert(Platform<Sim>);
static_assert(sizeof(Atomic<Sim, uint8_t>) == 1);

}  // namespace lwsim

#endif  // LWSIM_SIM_H_
