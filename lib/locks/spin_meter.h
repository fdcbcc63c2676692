#ifndef LWSIM_LOCKS_SPIN_METER_H_
#define LWSIM_LOCKS_SPIN_METER_H_

#include <memory>

#include "locks/hold_hooks.h"
#include "locks/lock_choices.h"
#include "lwsim/internal/metering.h"
#include "lwsim/locks/spin_lock.h"
#include "stats/counter_table.h"

namespace lwsim::internal {

// Names and counts the bare spinlocks of one kind. It stands apart from them,
// since each is one byte among the data that it guards.
template <Platform P>
class SpinMeter {
 public:
  SpinMeter(const LockKind& kind, const LockChoices& choices)
      : meter_(std::make_unique<LockMeter>(
            choices.StatsOf(kind) != nullptr
                ? TableOf(*choices.StatsOf(kind)).Register(kind.name, 1).front()
                : LockMeter{.name = kind.label})) {
    choices.Equip(kind, *meter_);
    // It is too short to be worth thawing another lock's holder for.
    if (meter_->what_if != nullptr && !meter_->what_if->IsAny())
      meter_->what_if = nullptr;
  }

  // SpinLockAcquire. `blk` counts the acquisitions whose first try failed.
  [[gnu::always_inline]] void Lock(SpinLock<P>& lock) const {
    if (meter_->counters != nullptr) [[likely]] {
      meter_->CountAcquisition(P::ThreadIndex(), kExclusive);
    }
    if (HoldHooks<P>::HasWhatIf(*meter_)) return LockChanged(lock);
    if (!lock.try_lock()) [[unlikely]] {
      Spin(lock);
    }
  }
  [[gnu::always_inline]] void Unlock(SpinLock<P>& lock) const {
    HoldHooks<P>::HasWhatIf(*meter_) ? UnlockChanged(lock) : lock.unlock();
  }

  // Calls `step`, which does without the lock what a hold of it would do, and
  // so is subject to its what-if.
  template <class Step>
  [[gnu::always_inline]] void InPlaceOfHold(Step step) const {
    const bool has_what_if = HoldHooks<P>::HasWhatIf(*meter_);
    if (has_what_if) BeginChanged(this);
    step();
    if (has_what_if) EndChanged(this);
  }

 private:
  void BeginChanged(const void* lock) const {
    SimBeforeAcquire(*meter_->what_if);
    SimAfterAcquire(*meter_->what_if, lock);
  }
  static void EndChanged(const void* lock) {
    SimBeforeRelease();
    SimAfterRelease(lock);
  }
  // A free one's own accesses are a part of its hold.
  [[gnu::noinline]] void LockChanged(SpinLock<P>& lock) const {
    if (meter_->what_if->is_free) BeginChanged(&lock);
    if (!lock.try_lock()) Spin(lock);
    if (!meter_->what_if->is_free) BeginChanged(&lock);
  }
  [[gnu::noinline]] void UnlockChanged(SpinLock<P>& lock) const {
    if (!meter_->what_if->is_free) EndChanged(&lock);
    lock.unlock();
    if (meter_->what_if->is_free) EndChanged(&lock);
  }

  [[gnu::noinline]] void Spin(SpinLock<P>& lock) const {
    MeteredWait<P>(P::Context(), *meter_, kExclusive, [&] {
      NoteWait<P>(&LockCounters::blocks);
      lock.LockSlow();
    });
  }

  const std::unique_ptr<LockMeter> meter_;
};

// Holds a spinlock for a scope.
template <Platform P>
class SpinHold {
 public:
  [[gnu::always_inline]] SpinHold(const SpinMeter<P>& meter, SpinLock<P>& lock)
      : meter_(meter), lock_(lock) {
    meter.Lock(lock);
  }
  SpinHold(const SpinHold&) = delete;
  SpinHold& operator=(const SpinHold&) = delete;
  [[gnu::always_inline]] ~SpinHold() { meter_.Unlock(lock_); }

 private:
  const SpinMeter<P>& meter_;
  SpinLock<P>& lock_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LOCKS_SPIN_METER_H_
