// Our own lock. It starves neither mode, and holds up when threads outnumber
// cores.
//
// A fair lock picks its next holder, and stalls whenever that thread is not
// running. An unfair one lets running threads pass, perhaps for ever. Here a
// thread is favoured only while it is running:
//
//  1. Anyone may take the lock if it is open, after a spin if need be. A thread
//     that finds others going round at full speed steps aside for a while.
//  2. A writer closes it at once and then waits for the readers inside, so
//     readers cannot starve it.
//  3. A thread whose spin fails joins a queue, and sleeps. Others still pass.
//  4. Once the first in the queue is running it reserves the lock, so that no
//     more pass. It lets the next wake up as it enters.
//
// After 256 reads with no write, readers stop writing to the lock and use slots
// of their own, as in BravoLock and with the same orderings. They leave with a
// bare store, and so wake nobody: a writer polls their slots.

#ifndef LWSIM_LOCKS_ADAPTIVE_LOCK_H_
#define LWSIM_LOCKS_ADAPTIVE_LOCK_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <type_traits>

#include "lwsim/internal/back_off.h"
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
    bool has_readers = false;
    if ((state & kBiased) != 0)
      Slots::Get().ForEachReaderOf(this,
                                   [&](auto& /*slot*/) { has_readers = true; });
    if (!has_readers) return true;
    // So that the next writer looks for them too. The unlock publishes it.
    state_.fetch_or(kBiased, std::memory_order_relaxed);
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
    // The release pairs with the loads in AwaitBiasedReaders and try_lock.
    if (slot.load(std::memory_order_relaxed) == this)
      return slot.store(nullptr, std::memory_order_release);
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

  // In pauses. A spin outlasts several sleeps and wake-ups, since the queue
  // lets its sleepers in only one at a time.
  static constexpr int kFirstBackOff = 8;
  static constexpr int kLastBackOff = 64;
  static constexpr int kLooks = 16;
  static constexpr int kEagerLooks = 32;  // Once it has closed the lock.
  // Another thread has made so many whole reads during the first back-off.
  static constexpr uint32_t kReadsAtFullSpeed = 2;
  static constexpr int kStepAside = 512;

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
    for (int look = 0; look < kLooks; ++look) {
      BackOffBefore(look);
      state = state_.load(std::memory_order_relaxed);
      if (look == 0 && IsAtFullSpeed(state)) {
        internal::BackOff<P>(kStepAside);
      } else if (Enter<Holder>(state, kClosed)) {
        return state;
      }
    }
    const std::lock_guard first_in_queue(queue_);
    state = state_.fetch_or(kReserved, std::memory_order_relaxed) | kReserved;
    while (!Enter<Holder>(state, kWriter)) state = AwaitNone(kWriter, state);
    return state;
  }

  [[gnu::noinline]] void LockSlow(uint32_t state) {
    if (!Enter<kWriter>(state, kClosed)) state = EnterSlow<kWriter>();
    if ((state & kBiased) != 0) AwaitBiasedReaders();
    AwaitNone(kReaders, state);
  }

  static bool IsAtFullSpeed(uint32_t state) {
    return (state & kHistory) / kOneRead >=
           (state & kReaders) + kReadsAtFullSpeed;
  }

  // By the last, the holder may have been preempted, and want this core.
  static void BackOffBefore(int look) {
    const int pauses = kFirstBackOff << look;
    internal::BackOff<P>(std::min(pauses, kLastBackOff));
    if (pauses > kLastBackOff) P::Yield();
  }

  uint32_t AwaitNone(uint32_t bits, uint32_t state) {
    for (int look = 0; (state & bits) != 0; ++look) {
      if (look < kEagerLooks) {
        internal::BackOff<P>(look + 1);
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

  void AwaitBiasedReaders() {
    Slots::Get().ForEachReaderOf(this, [this](auto& slot) {
      for (int look = 0; slot.load(std::memory_order_acquire) == this; ++look) {
        look < kEagerLooks ? internal::BackOff<P>(look + 1)
                           : P::Sleep(std::chrono::microseconds(50));
      }
    });
  }

  Atomic<P, uint32_t> state_{0};
  internal::McsQueue<P, 0> queue_;  // Whoever joins it has spun enough.
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_ADAPTIVE_LOCK_H_
