#ifndef LWSIM_LOCKS_LOCK_CHOICES_H_
#define LWSIM_LOCKS_LOCK_CHOICES_H_

#include <array>
#include <cstddef>

#include "locks/designs.h"
#include "locks/free_lock.h"
#include "lwsim/lock_design.h"
#include "lwsim/lock_stats.h"
#include "sim/what_if.h"
#include "stats/lock_table.h"
#include "stats/wait_events.h"

namespace lwsim::internal {

// One run's copy of the lock table: the design of each lock, and where its
// counts go.
class LockChoices {
 public:
  // `usual` is for every lock that has no design of its own.
  explicit LockChoices(const LockDesign& usual = {}, size_t padding = 32)
      : padding_(padding) {
    designs_.fill(usual);
  }

  LockChoices& Choose(const LockKind& kind, const LockDesign& design) {
    designs_[kind.index] = design;
    return *this;
  }

  // Either may be null.
  LockChoices& CountIn(LockStats* stats, LockStats* spinlock_stats = nullptr) {
    stats_ = stats;
    spinlock_stats_ = spinlock_stats;
    return *this;
  }

  // For a simulated machine. Row locks have no row here, but a change to their
  // holds must be known to every lock that may be taken inside them.
  void Change(const LockKind& kind, const HoldChange& change) {
    changes_[kind.index] = change;
    if (change.is_free) Choose(kind, FreeLockDesign());
    ExpectChangedHolds();
  }
  void ExpectChangedHolds() { has_changed_holds_ = true; }

  LockChoices& CheckWith(ExclusionCheck* exclusion) {
    exclusion_ = checks_exclusion_ ? exclusion : nullptr;
    return *this;
  }
  // So that a test can see whether the other self-checks notice a broken lock.
  void SkipExclusionCheck() { checks_exclusion_ = false; }

  // Gives a meter what it needs within a run. This must then outlive it.
  void Equip(const LockKind& kind, LockMeter& meter) const {
    meter.exclusion = exclusion_;
    meter.what_if = has_changed_holds_ ? &changes_[kind.index] : nullptr;
    meter.spinning_state = static_cast<uint8_t>(SpinningOn(kind));
    meter.sleeping_state = static_cast<uint8_t>(SleepingOn(kind));
  }

  LockDesign DesignOf(const LockKind& kind) const {
    const LockDesign& design = designs_[kind.index];
    return kind.is_padded ? DesignAccess::Padded(design, padding_) : design;
  }
  LockStats* StatsOf(const LockKind& kind) const {
    return kind.is_spinlock ? spinlock_stats_ : stats_;
  }

 private:
  std::array<LockDesign, kLockKindCount> designs_;
  std::array<HoldChange, kLockKindCount> changes_;
  bool has_changed_holds_ = false;
  bool checks_exclusion_ = true;
  size_t padding_;
  ExclusionCheck* exclusion_ = nullptr;
  LockStats* stats_ = nullptr;
  LockStats* spinlock_stats_ = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LOCKS_LOCK_CHOICES_H_
