#ifndef LWSIM_LIB_LOCKS_WAITABLE_LOCKS_H_
#define LWSIM_LIB_LOCKS_WAITABLE_LOCKS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "locks/lock_array.h"
#include "locks/release_watch.h"

namespace lwsim::internal {

// What threads wait for, other than to acquire.
enum class LockWaits : uint8_t {
  kNone,
  kRelease,   // AcquireOrWait.
  kProgress,  // Acquire, WaitForProgress, PublishProgress and ForgetProgress.
};

// A LockArray whose locks can be waited for without being taken. It uses the
// design's own members for that, or else puts a ReleaseWatch beside each lock.
// Such waits count as `blk` but never as acquisitions.
template <Platform P>
class WaitableLocks {
  // It follows the lock, in the same cache line if there is room.
  struct Trailer {
    Atomic<P, uint64_t> progress{0};
    ReleaseWatch<P> watch;
  };
  static_assert(std::is_trivially_destructible_v<Trailer>);

 public:
  class Ref {
   public:
    Ref(const WaitableLocks& owner, size_t index)
        : owner_(&owner), plain_(owner.locks_[index]) {}

    void Lock(LockMode mode) const {
      plain_.Lock(mode);
      if (owner_->is_watched_) trailer().watch.Enter();
    }
    void Unlock(LockMode mode) const {
      plain_.Unlock(mode);
      if (owner_->is_watched_) trailer().watch.Leave();
    }

    // LWLockAcquireOrWait: takes it exclusively, or waits for a release and
    // returns false.
    bool AcquireOrWait() const {
      bool acquired = false;
      HoldHooks<P>::BeforeAcquire(*plain_.meter_);
      MeteredWait<P>(P::Context(), *plain_.meter_, kExclusive, [&] {
        if (!owner_->is_watched_) {
          acquired = ops().acquire_or_wait(plain_.lock_);
        } else if (trailer().watch.EnterOrWait()) {
          ops().lock[kExclusive](plain_.lock_);
          acquired = true;
        }
      });
      if (HoldHooks<P>::IsUnwatched(*plain_.meter_)) return acquired;
      if (acquired) NoteUncounted<P>(*plain_.meter_, plain_.lock_, kExclusive);
      plain_.AfterAttempt(acquired, kExclusive);
      return acquired;
    }

    // Takes it exclusively. Returns false if it had to sleep or, for a design
    // that does not say, if it found the lock held.
    bool Acquire() const {
      bool at_once = false;
      if (owner_->is_watched_) {
        at_once = trailer().watch.IsFree();
        Lock(kExclusive);
        return at_once;
      }
      if (HoldHooks<P>::IsUnwatched(*plain_.meter_))
        return ops().acquire(plain_.lock_);
      HoldHooks<P>::BeforeAcquire(*plain_.meter_);
      MeteredAcquire<P>(*plain_.meter_, plain_.lock_, kExclusive,
                        [&] { at_once = ops().acquire(plain_.lock_); });
      plain_.AfterAttempt(/*is_held=*/true, kExclusive);
      return at_once;
    }

    // LWLockWaitForVar. Returns true once the lock is free, or false once its
    // holder's progress is not `progress`, which then has the new value. 0 is
    // unknown.
    bool WaitForProgress(uint64_t& progress) const {
      Trailer& its = trailer();
      bool is_free = false;
      MeteredWait<P>(P::Context(), *plain_.meter_, kExclusive, [&] {
        is_free =
            owner_->is_watched_
                ? its.watch.WaitForVar(its.progress, progress)
                : ops().wait_for_var(plain_.lock_, &its.progress, progress);
      });
      return is_free;
    }

    // For the exclusive holder.
    void PublishProgress(uint64_t progress) const {
      Trailer& its = trailer();
      owner_->is_watched_
          ? its.watch.UpdateVar(its.progress, progress)
          : ops().update_var(plain_.lock_, &its.progress, progress);
    }
    // Likewise, just before Unlock, which orders it and does the waking.
    void ForgetProgress() const {
      trailer().progress.store(0, std::memory_order_relaxed);
    }

   private:
    friend WaitableLocks;

    const LockOps& ops() const { return owner_->locks_.ops_; }
    void* after_lock() const {
      return static_cast<std::byte*>(plain_.lock_) + TrailerOffset(ops());
    }
    Trailer& trailer() const { return *static_cast<Trailer*>(after_lock()); }

    const WaitableLocks* owner_;
    LockRef<P> plain_;
  };

  // `stats` may be null.
  WaitableLocks(const LockKind& kind, const LockDesign& design,
                LockStats* stats, LockWaits waits, size_t size = 1)
      : locks_(kind, waits == LockWaits::kNone ? design : WithTrailer(design),
               stats, {.size = size}),
        is_watched_(NeedsWatch(locks_.ops_, waits)) {
    if (waits == LockWaits::kNone) return;
    for (size_t i = 0; i < size; ++i) new ((*this)[i].after_lock()) Trailer();
  }
  WaitableLocks(const LockKind& kind, const LockChoices& choices,
                LockWaits waits, size_t size = 1)
      : WaitableLocks(kind, choices.DesignOf(kind), choices.StatsOf(kind),
                      waits, size) {
    locks_.Equip(kind, choices);
  }

  Ref operator[](size_t index) const { return Ref(*this, index); }

 private:
  static constexpr size_t RoundUp(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
  }
  static size_t TrailerOffset(const LockOps& ops) {
    return RoundUp(ops.size, alignof(Trailer));
  }
  // No two share a pair of cache lines, as in the server.
  static LockDesign WithTrailer(const LockDesign& design) {
    const size_t offset = TrailerOffset(LockArray<P>::OpsFor(design));
    return DesignAccess::Padded(
        design, RoundUp(offset + sizeof(Trailer), 2 * kCacheLine));
  }
  static bool NeedsWatch(const LockOps& ops, LockWaits waits) {
    return (waits == LockWaits::kRelease && ops.acquire_or_wait == nullptr) ||
           (waits == LockWaits::kProgress && ops.wait_for_var == nullptr);
  }

  LockArray<P> locks_;
  const bool is_watched_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_WAITABLE_LOCKS_H_
