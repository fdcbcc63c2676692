// Heavyweight locks: what a backend remembers of its own, and the fast path.
//
// Every statement takes weak locks on the same few relations, and so would
// queue for the same few partitions. From 9.2 it notes them in slots of its
// own. But then a strong locker, who looks in the shared table, would miss
// them. So:
//
//  1. The strong locker first raises a count for the relation.
//  2. It then takes each backend's fast-path lock in turn, and moves what it
//     finds to the shared table.
//  3. A weak locker tests the count under its own fast-path lock. Either it
//     sees the count, or the strong locker sees its slot.
//
// The slots are few. Locks past the last go to the shared table after all.

#ifndef LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_
#define LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_

#include <vector>

#include "absl/status/status.h"
#include "config/settings.h"
#include "engine/lmgr/shared_locks.h"
#include "engine/storage/activity.h"
#include "locks/spin_meter.h"

namespace lwsim::internal {

enum class LockOutcome : uint8_t {
  kAlreadyHeld,
  kAcquired,
  kAcquiredAfterWait,
  kNotAvailable,
  kDeadlock,
  kHeldForEver,  // By a backend that is parked.
};

constexpr bool IsHeld(LockOutcome outcome) {
  return outcome < LockOutcome::kNotAvailable;
}

template <Platform P>
class LockManager {
  using Shared = SharedLocks<P>;
  using Request = typename Shared::Request;
  struct Owner;

 public:
  // A subtransaction's depth, from 0 for the top level, or else this.
  static constexpr int kSession = -1;

  struct Options {
    int owner = 0;
    bool may_wait = true;
  };

  // One connection's side. `number` is below max_backends, and its own.
  class Backend {
   public:
    Backend(LockManager& manager, size_t number, Activity& activity);

    // LockAcquire, for any but a relation. A session's locks are counted.
    LockOutcome Acquire(LockTag tag, HeavyMode mode, Options options = {});
    // Takes no LWLock if the transaction has that lock already.
    LockOutcome LockRelation(size_t relation, HeavyMode mode, Options options) {
      if ((held_[relation].modes & MaskOf(mode)) != 0)
        return LockOutcome::kAlreadyHeld;
      return LockNewRelation(relation, mode, options);
    }
    // Nobody else ever wants this lock, so from 9.2 it has a fast path too.
    void LockVirtualXid(uint64_t virtual_xid);

    // LockRelease. Returns false if it was not held.
    bool Release(LockTag tag, HeavyMode mode, bool of_session = false);
    // LockReleaseAll, which visits each partition in which it holds anything.
    void ReleaseAll();
    void ReleaseSession();
    // As the subtransaction at that depth ends.
    void ReleaseFrom(int depth);
    void GiveToParent(int depth);

    // LockWaiterCount, for a lock that it holds.
    size_t CountWaiters(LockTag tag);
    typename Shared::Proc& proc() { return shared_.proc; }

   private:
    static constexpr int kNoOwner = -2;

    // LOCALLOCK.
    struct Local {
      LockTag tag;
      Request* request;  // Null while it is believed to be on the fast path.
      HeavyMode mode;
      int owner;  // In the transaction, or kNoOwner.
      int session_count;
      size_t next_in_partition = 0;
    };
    struct HeldRelation {
      ModeMask modes = 0;
      ModeMask fast_modes = 0;
    };

    LockOutcome LockNewRelation(size_t relation, HeavyMode mode,
                                Options options);
    bool TryFastPath(size_t relation, HeavyMode mode);
    LockOutcome AskShared(LockTag tag, HeavyMode mode, Options options);
    LockOutcome Sleep(Request& request);
    // Requires the fast-path lock. False if a strong locker has moved it.
    bool LeaveFastPath(const Local& local);
    // Requires the partition's lock.
    void ReleaseShared(const Local& local);
    void ReleaseOne(size_t index);
    void ReleaseByPartition(bool advisory);
    void Forget(const Local& local);

    LockManager& manager_;
    Activity& activity_;
    Owner& shared_;
    const LockRef<P> fast_path_lock_;
    std::vector<Local> locals_;
    std::vector<HeldRelation> held_;          // By relation.
    std::vector<uint8_t> slots_in_use_;       // By group.
    std::vector<size_t> first_in_partition_;  // An index plus one, or 0.
    bool has_fast_virtual_xid_ = false;
  };

  // `oids` has one for each relation; from 18 it chooses a group of slots.
  LockManager(const Settings& settings, size_t max_backends,
              const std::vector<uint32_t>& oids, const LockChoices& locks);

 private:
  static constexpr size_t kSlotsPerGroup = 16;
  static constexpr size_t kStrongCounts = 1024;

  struct Owner {
    typename Shared::Proc proc;
    // The rest is under its fast-path lock. `slots` stands for `fast_modes` in
    // the machine's caches.
    alignas(kCacheLine) Plain<P, uint64_t> slots;
    Plain<P, uint64_t> virtual_xid;
    std::vector<ModeMask> fast_modes;  // By relation.
  };

  void CountStrong(size_t relation, int change);
  void TransferFastPathLocks(size_t relation);

  const FastPath fast_path_;
  const Duration deadlock_timeout_;
  const size_t groups_;
  std::vector<uint16_t> group_of_;  // By relation.
  Shared table_;
  const LockArray<P> fast_path_locks_;
  const ObjectArray<P, Owner> owners_;
  const SpinMeter<P> strong_meter_;
  const ZeroedArray<P, Racy<P, int>> strong_counts_;
  alignas(kCacheLine) SpinLock<P> strong_lock_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_
