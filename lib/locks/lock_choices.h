#ifndef LWSIM_LOCKS_LOCK_CHOICES_H_
#define LWSIM_LOCKS_LOCK_CHOICES_H_

#include <array>
#include <cstddef>

#include "locks/designs.h"
#include "lwsim/lock_design.h"
#include "lwsim/lock_stats.h"
#include "stats/lock_table.h"

namespace lwsim::internal {

// One run's copy of the lock table: the design of each lock, and where its
// counts go. Structures read it only while they are built.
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

  LockDesign DesignOf(const LockKind& kind) const {
    const LockDesign& design = designs_[kind.index];
    return kind.is_padded ? DesignAccess::Padded(design, padding_) : design;
  }
  LockStats* StatsOf(const LockKind& kind) const {
    return kind.is_spinlock ? spinlock_stats_ : stats_;
  }

 private:
  std::array<LockDesign, kLockKindCount> designs_;
  size_t padding_;
  LockStats* stats_ = nullptr;
  LockStats* spinlock_stats_ = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LOCKS_LOCK_CHOICES_H_
