// Our own lock. It starves neither mode, and holds up when threads outnumber
// cores.
//
// A fair lock picks its next holder, and stalls whenever that thread is not
// running. An unfair one lets running threads pass, perhaps for ever. Here a
// thread is favoured only while it is running:
//
//  1. Anyone may take the lock if it is open, after a short spin if need be.
//  2. A writer closes it at once and then waits for the readers inside, so
//     readers cannot starve it.
//  3. A thread whose spin fails joins a queue, and sleeps. Others still pass.
//  4. Once the first in the queue is running it reserves the lock, so that no
//     more pass. It lets the next wake up as it enters.
//
// After 256 reads with no write, readers stop writing to the lock and use slots
// of their own, as in BravoLock and with the same orderings. A writer does not
// poll those slots: it moves their readers into the count, and can then sleep.

#ifndef LWSIM_LOCKS_ADAPTIVE_LOCK_H_
#define LWSIM_LOCKS_ADAPTIVE_LOCK_H_

#include <atomic>
#include <cstdint>
#include <mutex>
#include <type_traits>

#include "lwsim/internal/reader_slots.h"
#include "lwsim/internal/sleeper_bit.h"
#include "lwsim/locks/mcs_lock.h"
#include "lwsim/platform.h"

namespace lwsim {

// Each acquire of state_ pairs with the releases in the two unlocks.
template <Platform P,
          class ReadsUntilBias = std::integral_constant<uint32_t, 256>>
class AdaptiveLock {
 public:
  static constexpr bool kIsFair = true;

  void lock() {
    uint32_t state = 0;
    if (!state_.compare_exchange_weak(state, kWriter, std::memory_order_acquire,
                                      std::memory_order_relaxed)) [[unlikely]] {
      LockSlow(state);
    }
  }
  bool try_lock() {
    uint32_t state = state_.load(std::memory_order_relaxed);
    if (!Enter<kWriter>(state, kClosed | kReaders)) return false;
    if ((CountBiasedReaders(state) & kReaders) == 0) return true;
    unlock();
    return false;
  }
  void unlock() {
    if ((state_.fetch_sub(kWriter, std::memory_order_release) & kSleepers) != 0)
        [[unlikely]] {
      internal::WakeSleepers<P>(state_);
    }
  }

  void lock_shared() {
    if (!try_lock_shared()) [[unlikely]]
      EnterSlow<1>();
  }
  bool try_lock_shared() {
    uint32_t state = state_.load(std::memory_order_relaxed);
    return ((state & kBiased) != 0 && TrySlot()) || Enter<1>(state, kClosed);
  }
  void unlock_shared() {
    auto& slot = Slots::Get().Mine(this);
    // The swap settles a race with a writer that is moving us into the count.
    // Either acquires the other's release.
    if (slot.load(std::memory_order_acquire) == this &&
        slot.exchange(nullptr, std::memory_order_acq_rel) == this) {
      return;
    }
    const uint32_t state = state_.fetch_sub(1, std::memory_order_release);
    if ((state & (kReaders | kSleepers)) == (1 | kSleepers)) [[unlikely]] {
      internal::WakeSleepers<P>(state_);
    }
  }

 private:
  using Slots = internal::ReaderSlots<P>;

  // Holding, or waiting in step 2.
  static constexpr uint32_t kWriter = 1 << 16;
  static constexpr uint32_t kReaders = kWriter - 1;
  static constexpr uint32_t kReserved = 1 << 17;
  static constexpr uint32_t kClosed = kWriter | kReserved;
  // The reads since the last write are counted up to, and so carry into,
  // kBiased.
  static constexpr uint32_t kBiased = 1 << 30;
  static constexpr uint32_t kOneRead = kBiased / ReadsUntilBias::value;
  static constexpr uint32_t kHistory = 2 * kBiased - kOneRead;
  static constexpr uint32_t kSleepers = internal::kSleeperBit;
  static_assert(kOneRead > kReserved && kBiased % ReadsUntilBias::value == 0);

  // In pauses. Between looks, the holder can go round many times undisturbed.
  // Together they last about as long as a sleep and a wake-up would.
  static constexpr int kFirstBackOff = 16;
  static constexpr int kLastBackOff = 128;
  static constexpr int kEagerSpins = 200;

  // `Holder` is kWriter or 1. On success, `state` is what it replaced.
  template <uint32_t Holder>
  bool Enter(uint32_t& state, uint32_t conflicts) {
    while ((state & conflicts) == 0) {
      const uint32_t open = state & ~kReserved;
      const uint32_t entered = Holder == kWriter ? (open & ~kHistory) + kWriter
                               : (open & kBiased) != 0 ? open + 1
                                                       : open + 1 + kOneRead;
      if (state_.compare_exchange_weak(state, entered)) return true;
    }
    return false;
  }

  template <uint32_t Holder>
  [[gnu::noinline]] uint32_t EnterSlow() {
    uint32_t state = 0;
    for (int pauses = kFirstBackOff; pauses <= kLastBackOff; pauses *= 2) {
      for (int i = 0; i < pauses; ++i) P::Pause();
      state = state_.load(std::memory_order_relaxed);
      if (Enter<Holder>(state, kClosed)) return state;
    }
    const std::lock_guard first_in_queue(queue_);
    state = state_.fetch_or(kReserved, std::memory_order_relaxed) | kReserved;
    while (!Enter<Holder>(state, kWriter)) state = AwaitNone(kWriter, state);
    return state;
  }

  [[gnu::noinline]] void LockSlow(uint32_t state) {
    if (!Enter<kWriter>(state, kClosed)) state = EnterSlow<kWriter>();
    AwaitNone(kReaders, CountBiasedReaders(state));
  }

  uint32_t AwaitNone(uint32_t bits, uint32_t state) {
    for (int spins = 0; (state & bits) != 0; ++spins) {
      if (spins < kEagerSpins) {
        P::Pause();
        state = state_.load(std::memory_order_acquire);
      } else {
        state = internal::SleepOn<P>(state_, state);
      }
    }
    return state;
  }

  bool TrySlot() {
    if (!Slots::Get().TryAnnounce(this)) return false;
    if ((state_.load() & (kBiased | kReserved)) == kBiased) return true;
    unlock_shared();
    return false;
  }

  // For a writer that has just replaced `state`. Returns one whose count has
  // every reader. Each is counted before it can learn of that, and leave.
  uint32_t CountBiasedReaders(uint32_t state) {
    if ((state & kBiased) == 0) return state;
    Slots::Get().ForEachReaderOf(this, [this](auto& slot) {
      state_.fetch_add(1, std::memory_order_relaxed);
      const void* reader = this;
      if (!slot.compare_exchange_strong(reader, nullptr)) {
        state_.fetch_sub(1, std::memory_order_relaxed);
      }
    });
    return state_.load(std::memory_order_acquire);
  }

  Atomic<P, uint32_t> state_{0};
  McsLock<P> queue_;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_ADAPTIVE_LOCK_H_
