// Dice and Kogan's BRAVO: while a lock is biased, a reader writes only a slot
// of its own, and a writer must revoke the bias and wait for every slot. To
// bound that cost, the bias then stays off for nine times as long as it took.
//
// A reader fills its slot and then reads the bias; a writer clears the bias and
// then reads the slots. All four are sequentially consistent, or each could
// miss the other. It is as fair as the lock underneath.

#ifndef LWSIM_LOCKS_BRAVO_LOCK_H_
#define LWSIM_LOCKS_BRAVO_LOCK_H_

#include <atomic>
#include <chrono>

#include "lwsim/internal/reader_slots.h"
#include "lwsim/locks/atomic_lwlock.h"
#include "lwsim/platform.h"

namespace lwsim {

template <Platform P, class Underlying = AtomicLWLock<P>>
class BravoLock {
 public:
  void lock() {
    underlying_.lock();
    if (!is_biased_.load(std::memory_order_relaxed)) return;
    const std::chrono::nanoseconds start = P::Now();
    is_biased_.store(false);
    Slots::Get().ForEachReaderOf(this, [this](const auto& slot) {
      for (int spins = 0; slot.load() == this; ++spins) {
        spins < 100 ? P::Pause() : P::Sleep(std::chrono::microseconds(20));
      }
    });
    const std::chrono::nanoseconds end = P::Now();
    unbiased_until_.set(end + 9 * (end - start));
  }
  bool try_lock() {
    if (!underlying_.try_lock()) return false;
    bool has_readers = false;
    if (is_biased_.exchange(false)) {
      Slots::Get().ForEachReaderOf(
          this, [&](const auto& /*slot*/) { has_readers = true; });
    }
    if (!has_readers) return true;
    is_biased_.store(true);  // Or the next writer would not look for them.
    underlying_.unlock();
    return false;
  }
  void unlock() { underlying_.unlock(); }

  void lock_shared() {
    if (TryBiased()) return;
    underlying_.lock_shared();
    MaybeBias();
  }
  bool try_lock_shared() {
    return TryBiased() || underlying_.try_lock_shared();
  }
  void unlock_shared() {
    auto& slot = Slots::Get().Mine(this);
    if (slot.load(std::memory_order_relaxed) != this)
      return underlying_.unlock_shared();
    // The release pairs with a writer's scan.
    slot.store(nullptr, std::memory_order_release);
  }

 private:
  using Slots = internal::ReaderSlots<P>;

  bool TryBiased() {
    if (!is_biased_.load(std::memory_order_relaxed)) return false;
    if (!Slots::Get().TryAnnounce(this)) return false;
    if (is_biased_.load()) return true;
    Slots::Get().Mine(this).store(nullptr, std::memory_order_release);
    return false;
  }

  // Requires the underlying lock, shared.
  void MaybeBias() {
    if (!is_biased_.load(std::memory_order_relaxed) &&
        P::Now() >= unbiased_until_.get()) {
      is_biased_.store(true);
    }
  }

  Underlying underlying_;
  Atomic<P, bool> is_biased_{false};
  Plain<P, std::chrono::nanoseconds> unbiased_until_;
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_BRAVO_LOCK_H_
