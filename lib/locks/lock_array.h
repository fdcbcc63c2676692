#ifndef LWSIM_LIB_LOCKS_LOCK_ARRAY_H_
#define LWSIM_LIB_LOCKS_LOCK_ARRAY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "locks/designs.h"
#include "locks/hold_hooks.h"
#include "locks/lock_choices.h"
#include "lwsim/internal/metering.h"
#include "lwsim/lock_design.h"
#include "lwsim/lock_stats.h"
#include "lwsim/locks/spin_lwlock.h"
#include "platform/memory.h"
#include "stats/counter_table.h"
#include "stats/lock_table.h"

namespace lwsim::internal {

template <Platform P>
class WaitableLocks;

// The locks of one kind, counted, in a design that is chosen at run time. This
// is how every LWLock enters the engine.
template <Platform P>
class LockArray {
 public:
  struct Shape {
    size_t size = 1;
    // Count them together, not one by one.
    bool as_class = false;
    // Construct none until BuildUpTo.
    bool lazy = false;
    // False for what the server guards with something other than an LWLock.
    bool is_counted = true;
    // Where the first goes, if a lock is no larger, with each of the others a
    // cache line further on. It is aligned to its size.
    std::span<std::byte> lodging = {};
  };

  // One lock of the array, with the standard's member names.
  class Ref {
   public:
    Ref(const LockArray& array, size_t index)
        : array_(&array),
          meter_(&array.meters_[index & array.meter_mask_]),
          lock_(array.At(index)) {}

    void Lock(LockMode mode) const {
      array_->LWLockAcquire(*meter_, lock_, mode);
    }
    void Unlock(LockMode mode) const {
      array_->LWLockRelease(*meter_, lock_, mode);
    }
    // LWLockConditionalAcquire. Always fails if the design has no such form.
    bool TryLock(LockMode mode) const {
      if (array_->ops_.try_lock[mode] == nullptr) return false;
      if (HoldHooks<P>::IsUnwatched(*meter_))
        return array_->ops_.try_lock[mode](lock_);
      HoldHooks<P>::BeforeAcquire(*meter_);
      const bool is_held = array_->ops_.try_lock[mode](lock_);
      if (is_held) NoteUncounted<P>(*meter_, lock_, mode);
      AfterAttempt(is_held, mode);
      return is_held;
    }
    // For a group's follower: `wait` returns once the leader has served it.
    template <class Wait>
    void Follow(Wait wait) const {
      MeteredFollow<P>(*meter_, wait);
    }

   private:
    friend WaitableLocks<P>;

    void AfterAttempt(bool is_held, LockMode mode) const {
      HoldHooks<P>::AfterAcquire(*meter_, is_held ? lock_ : nullptr, mode);
      if (is_held) array_->EnterSection(mode);
    }

    const LockArray* array_;
    const LockMeter* meter_;
    void* lock_;
  };

  // `stats` may be null.
  LockArray(const LockKind& kind, const LockDesign& design, LockStats* stats,
            Shape shape = {})
      : ops_(OpsFor(design)),
        code_(static_cast<uint32_t>(2 * kind.index)),
        work_{kind.shared_work, kind.exclusive_work},
        meter_mask_(stats == nullptr || shape.as_class ? 0 : ~uint32_t{0}),
        is_lodged_(DesignAccess::PaddedSize(design, ops_.size) <=
                   shape.lodging.size()),
        stride_(is_lodged_ ? kCacheLine
                           : DesignAccess::PaddedSize(design, ops_.size)),
        memory_(is_lodged_ ? 1 : shape.size * stride_, kind.label),
        first_(is_lodged_ ? shape.lodging.data() : memory_.begin()) {
    if (stats != nullptr) {
      meters_ = TableOf(*stats).Register(
          kind.name, shape.as_class ? 1 : static_cast<int>(shape.size));
    } else {
      meters_.push_back({.name = kind.label});
    }
    if (!shape.lazy) BuildUpTo(shape.size);
  }
  LockArray(const LockKind& kind, const LockChoices& choices, Shape shape = {})
      : LockArray(kind, choices.DesignOf(kind),
                  shape.is_counted ? choices.StatsOf(kind) : nullptr, shape) {
    Equip(kind, choices);
  }

  ~LockArray() {
    for (size_t i = 0; i < built_; ++i) ops_.destroy(At(i));
  }

  // Calls must not overlap one another.
  void BuildUpTo(size_t size) {
    if (built_ == 0 && !is_lodged_) memory_.Prefault(size * stride_);
    for (; built_ < size; ++built_) ops_.construct(At(built_));
  }

  Ref operator[](size_t index) const { return Ref(*this, index); }
  bool is_counted() const { return meters_.front().counters != nullptr; }
  // For Prefetch.
  const void* AddressOf(size_t index) const { return At(index); }

 private:
  friend WaitableLocks<P>;

  void* At(size_t index) const { return first_ + index * stride_; }

  void Equip(const LockKind& kind, const LockChoices& choices) {
    for (LockMeter& meter : meters_) choices.Equip(kind, meter);
  }

  static LockOps OpsFor(const LockDesign& design) {
    const LockOps* ops = DesignAccess::Find<P>(design);
    return ops != nullptr ? *ops : LockOps::Of<P, SpinLWLock<P>>();
  }

  [[gnu::always_inline]] void EnterSection(LockMode mode) const {
    const LockKind::Work& work = work_[mode];
    P::Compute(P::EnterCode(code_ + mode) ? work.first_ns : work.again_ns);
  }

  [[gnu::noinline]] void LWLockAcquire(const LockMeter& meter, void* lock,
                                       LockMode mode) const {
    if (HoldHooks<P>::IsUnwatched(meter)) return ops_.lock[mode](lock);
    HoldHooks<P>::BeforeAcquire(meter);
    MeteredAcquire<P>(meter, lock, mode, [&] { ops_.lock[mode](lock); });
    HoldHooks<P>::AfterAcquire(meter, lock, mode);
    EnterSection(mode);
  }
  [[gnu::noinline]] void LWLockRelease(const LockMeter& meter, void* lock,
                                       LockMode mode) const {
    if (HoldHooks<P>::IsUnwatched(meter)) return ops_.unlock[mode](lock);
    HoldHooks<P>::BeforeRelease(meter, lock, mode);
    NoteRelease<P>(meter, lock, mode);
    ops_.unlock[mode](lock);
    HoldHooks<P>::AfterRelease(meter, lock);
  }

  const LockOps ops_;
  // For P::EnterCode: its shared critical sections, and next its exclusive.
  static_assert(2 * kLockKindCount <= kPiecesOfCode);
  const uint32_t code_;
  const std::array<LockKind::Work, 2> work_;  // By mode.
  const uint32_t meter_mask_;  // 0 if all the locks share one meter.
  const bool is_lodged_;
  const size_t stride_;
  const ZeroedArray<P, std::byte> memory_;
  std::byte* const first_;
  std::vector<LockMeter> meters_;
  size_t built_ = 0;
};

template <Platform P>
using LockRef = typename LockArray<P>::Ref;

// Holds a lock for a scope.
template <class Ref>
class Hold {
 public:
  Hold(Ref lock, LockMode mode) : lock_(lock), mode_(mode) { lock.Lock(mode); }
  Hold(Ref lock, LockMode mode, std::adopt_lock_t /*is_held*/)
      : lock_(lock), mode_(mode) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { lock_.Unlock(mode_); }

 private:
  const Ref lock_;
  const LockMode mode_;
};

// Lets go of a held lock for a scope.
template <class Ref>
class Unlocked {
 public:
  Unlocked(Ref lock, LockMode mode) : lock_(lock), mode_(mode) {
    lock.Unlock(mode);
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (!is_retaken_) lock_.Lock(mode_);
  }

  // Something else has taken it again.
  void Dismiss() { is_retaken_ = true; }

 private:
  const Ref lock_;
  const LockMode mode_;
  bool is_retaken_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_LOCK_ARRAY_H_
