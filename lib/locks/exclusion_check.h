// The self-check that no two holders of a lock overlap.
//
// A broken lock need not spoil anything that the other checks see. On a
// simulated machine one without atomics does not even let threads interleave,
// and its holds overlap only in virtual time. So the holders are watched here.
//
// Locks share a small table by their addresses. One that takes another's slot
// makes it forget that one's holders, which can hide an overlap but never
// invent one.

#ifndef LWSIM_LIB_LOCKS_EXCLUSION_CHECK_H_
#define LWSIM_LIB_LOCKS_EXCLUSION_CHECK_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/sim.h"
#include "sim/what_if.h"

namespace lwsim::internal {

inline constexpr std::string_view kSelfCheckFailed = "self-check failed: ";

class ExclusionCheck {
 public:
  // Call these two while the lock is held; if simulated, from a timed thread.
  template <Platform P>
  [[gnu::always_inline]] void NoteAcquired(const LockMeter& meter,
                                           const void* lock, LockMode mode) {
    Slot& slot = SlotOf(lock);
    if constexpr (std::is_same_v<P, Sim>) {
      if (slot.lock.load(kRelaxed) != lock) {
        slot.lock.store(lock, kRelaxed);
        slot.readers = 0;
        slot.free_from = {};
      }
      // An access that hits may be a lookahead out of order.
      const Ticks now = sim_thread->now + sim_thread->lookahead;
      if (now < slot.free_from[mode] ||
          (mode == kExclusive && slot.readers > 0)) [[unlikely]] {
        P::Fail(std::string(kSelfCheckFailed) + Describe(meter));
      }
      mode == kExclusive ? slot.free_from.fill(kHeld) : void(++slot.readers);
    } else {
      // Only an exclusive holder writes, so that readers share the line.
      if (slot.lock.load(kRelaxed) == lock) overlapped_ = &meter;
      if (mode == kExclusive) slot.lock.store(lock, kRelaxed);
    }
  }

  template <Platform P>
  [[gnu::always_inline]] void NoteReleasing(const LockMeter& meter,
                                            const void* lock, LockMode mode) {
    Slot& slot = SlotOf(lock);
    if (slot.lock.load(kRelaxed) != lock) return;
    if constexpr (std::is_same_v<P, Sim>) {
      // A free lock's holds are meant to overlap in time.
      const bool is_free = meter.what_if != nullptr && meter.what_if->is_free;
      const Ticks now = is_free ? 0 : sim_thread->now;
      if (mode == kExclusive) return slot.free_from.fill(now);
      slot.readers -= slot.readers > 0 ? 1 : 0;
      slot.free_from[kExclusive] = std::max(slot.free_from[kExclusive], now);
    } else if (mode == kExclusive) {
      slot.lock.store(nullptr, kRelaxed);
    } else {
      overlapped_ = &meter;
    }
  }

  // Real threads cannot be stopped on the spot, so their run asks.
  bool has_failed() const { return overlapped_ != nullptr; }
  std::string failure() const { return Describe(*overlapped_); }

 private:
  // The lock that is being watched orders these, if it works.
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
  static constexpr Ticks kHeld = INT64_MAX;
  static constexpr int kSlotBits = 11;

  struct alignas(32) Slot {
    std::atomic<const void*> lock{nullptr};
    int64_t readers = 0;
    std::array<Ticks, 2> free_from{};  // By LockMode.
  };

  // The high bits of an address are the host's choice, and must decide nothing.
  Slot& SlotOf(const void* lock) {
    const auto low =
        static_cast<uint32_t>(reinterpret_cast<uintptr_t>(lock) << 8);
    return slots_[(low >> 8) * 0x9e3779b1U >> (32 - kSlotBits)];
  }
  [[gnu::noinline]] static std::string Describe(const LockMeter& meter) {
    return "two holders of " + std::string(meter.name) + " overlapped";
  }

  std::array<Slot, size_t{1} << kSlotBits> slots_;
  std::atomic<const LockMeter*> overlapped_{nullptr};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_EXCLUSION_CHECK_H_
