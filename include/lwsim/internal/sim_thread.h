// The part of the simulator that is inlined into its callers: an access that
// hits in the cache, by a thread that is still the earliest.

#ifndef LWSIM_INTERNAL_SIM_THREAD_H_
#define LWSIM_INTERNAL_SIM_THREAD_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "lwsim/internal/thread_context.h"

namespace lwsim::internal {

// Virtual time, in eighths of a nanosecond.
using Ticks = int64_t;
inline constexpr Ticks kTicksPerNs = 8;

inline constexpr size_t kPiecesOfCode = 128;  // See Sim::EnterCode.
inline constexpr size_t kLineBits = 6;
inline constexpr size_t kTrackedLines = size_t{1} << 18;

inline uint64_t LineNumberOf(const void* address) {
  return reinterpret_cast<uintptr_t>(address) >> kLineBits;
}

// What the machine's caches have of one line. A bit for each core follows it.
struct SimLine {
  uint64_t* sharers() { return reinterpret_cast<uint64_t*>(this + 1); }

  uint64_t number;           // LineNumberOf, or 0 for none.
  uint64_t requests : 14;    // Made, and not yet granted.
  uint64_t busy_until : 49;  // The end of the queue for it.
  bool ends_in_write : 1;    // That queue does.
  int16_t owner;             // The core with the only copy, or -1.
  int16_t writer;  // The core that wrote it last, or is last in line to.
  int16_t reader;  // The core that read it last.
  uint16_t label;
};

// Unlike [[likely]], it serves for each part of a condition. Without it the
// compiler takes an equality for rare, and a hit costs two jumps.
[[gnu::always_inline]] inline bool Usually(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 1) != 0;  // NOLINT
}

enum class SimAccess : uint8_t { kRead, kWrite };

struct SimThread {
  [[gnu::always_inline]] SimLine& SlotOf(uint64_t number) const {
    return *reinterpret_cast<SimLine*>(lines +
                                       number % kTrackedLines * line_stride);
  }
  [[gnu::always_inline]] bool Hits(SimLine& line, uint64_t number,
                                   SimAccess access) const {
    return Usually(line.number == number) &&
           Usually(access == SimAccess::kWrite
                       ? line.owner == fast_core
                       : (line.sharers()[sharer_word] & fast_sharer_bit) != 0);
  }

  // A hit on an atomic need not quite wait its turn: if no request for the line
  // is under way, the soonest that it can be lost is one transfer after the
  // next event.
  [[gnu::always_inline]] bool HitsInTime(SimLine& line, uint64_t number,
                                         SimAccess access) const {
    return Hits(line, number, access) && Usually(now < reach) &&
           (Usually(line.requests == 0) || now < horizon);
  }
  void SetHorizon(Ticks time) {
    horizon = time;
    reach = time + lookahead;
  }

  Ticks now = 0;
  Ticks horizon = 0;  // The time of the machine's next event.
  Ticks reach = 0;    // The horizon plus the lookahead.
  // kTrackedLines slots, and then room for as many pointers to them.
  std::byte* lines = nullptr;
  // These match no line if every access must take the slow path.
  uint64_t fast_sharer_bit = 0;
  int16_t fast_core = 0;
  int16_t node = 0;  // The socket that it runs on.
  uint32_t sharer_word = 0;
  size_t line_stride = 0;
  Ticks access_cost = 0;
  Ticks atomic_cost = 0;
  Ticks lookahead = 0;  // The quickest transfer.
  // A bit for each piece of code that has left its cache and its TLB.
  std::array<uint64_t, kPiecesOfCode / 64> cold_code{};
  Ticks cold_code_cost = 0;
  Ticks code_pace = 0;   // For 256 ns of Sim::Compute.
  Ticks batch_cost = 0;  // For 256 hits that do not depend on one another.
  // Grows whenever the thread does something that might end another's wait.
  uint64_t effects = 0;

  ThreadContext context;
};

// A thread's wait-queue node is in its context, so moving that would move the
// node to another slot of the caches, and change results.
static_assert(offsetof(SimThread, context) == 128);

// Null outside a simulation, and in its set-up, which takes no time.
[[gnu::tls_model(
    "initial-exec")]] extern constinit thread_local SimThread* sim_thread;

// The set-up's atomic accesses since it last changed an atomic.
[[gnu::tls_model(
    "initial-exec")]] extern constinit thread_local uint32_t sim_set_up_polls;
inline constexpr uint32_t kMostSetUpPolls = 100'000'000;

ThreadContext& UntimedSimContext();
void SimSetUpSpins();
void SimPlainMiss(const void* address, size_t size, SimAccess access);
// The same for at most 8 bytes, which have just missed in `slot`.
void SimReadMiss(const void* address, SimLine& slot);
void SimWriteMiss(const void* address, SimLine& slot);
void SimAtomicReadMiss(const void* address);
void SimAtomicWriteMiss(const void* address);

// Plain data is under a lock, so the thread need not wait for its turn.
[[gnu::always_inline]] inline void SimPlainAccess(const void* address,
                                                  size_t size,
                                                  SimAccess access) {
  SimThread* self = sim_thread;
  if (!Usually(self != nullptr)) return;
  const uint64_t number = LineNumberOf(address);
  SimLine& slot = self->SlotOf(number);
  if (size <= sizeof(uint64_t) && self->Hits(slot, number, access)) [[likely]] {
    self->now += self->access_cost;
  } else if (size == 0 || size > sizeof(uint64_t)) {
    SimPlainMiss(address, size, access);
  } else if (access == SimAccess::kRead) {
    SimReadMiss(address, slot);
  } else {
    SimWriteMiss(address, slot);
  }
}

// Returns sim_thread, at the moment when the operation takes effect.
[[gnu::always_inline]] inline SimThread* SimAtomicAccess(const void* address,
                                                         SimAccess access,
                                                         bool is_locked) {
  SimThread* self = sim_thread;
  if (self == nullptr) [[unlikely]] {
    if (++sim_set_up_polls == kMostSetUpPolls) SimSetUpSpins();
    return nullptr;
  }
  const uint64_t number = LineNumberOf(address);
  if (!self->HitsInTime(self->SlotOf(number), number, access)) [[unlikely]] {
    access == SimAccess::kRead ? SimAtomicReadMiss(address)
                               : SimAtomicWriteMiss(address);
  }
  self->now += is_locked ? self->atomic_cost : self->access_cost;
  return self;
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SIM_THREAD_H_
