#ifndef LWSIM_LOCKS_SPIN_METER_H_
#define LWSIM_LOCKS_SPIN_METER_H_

#include <memory>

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
      : meter_(std::make_unique<const LockMeter>(
            choices.StatsOf(kind) != nullptr
                ? TableOf(*choices.StatsOf(kind)).Register(kind.name, 1).front()
                : LockMeter{.name = kind.label})) {}

  // SpinLockAcquire. `blk` counts the acquisitions whose first try failed.
  [[gnu::always_inline]] void Lock(SpinLock<P>& lock) const {
    if (meter_->counters != nullptr) [[likely]] {
      meter_->CountAcquisition(P::ThreadIndex(), kExclusive);
    }
    if (!lock.try_lock()) [[unlikely]] {
      Spin(lock);
    }
  }

 private:
  [[gnu::noinline]] void Spin(SpinLock<P>& lock) const {
    MeteredWait<P>(P::Context(), *meter_, kExclusive, [&] {
      NoteWait<P>(&LockCounters::blocks);
      lock.LockSlow();
    });
  }

  const std::unique_ptr<const LockMeter> meter_;
};

// Holds a spinlock for a scope.
template <Platform P>
class SpinHold {
 public:
  [[gnu::always_inline]] SpinHold(const SpinMeter<P>& meter, SpinLock<P>& lock)
      : lock_(lock) {
    meter.Lock(lock);
  }
  SpinHold(const SpinHold&) = delete;
  SpinHold& operator=(const SpinHold&) = delete;
  [[gnu::always_inline]] ~SpinHold() { lock_.unlock(); }

 private:
  SpinLock<P>& lock_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LOCKS_SPIN_METER_H_
