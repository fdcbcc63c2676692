// The shared table of heavyweight locks: lock.c's LOCK and PROCLOCK hashes.
//
// Unlike an LWLock, these are granted by the releaser, in order of arrival, and
// the woken backend does not retake the partition's lock. Its sleep is in no
// LWLock's `blk`.

#ifndef LWSIM_LIB_ENGINE_LMGR_SHARED_LOCKS_H_
#define LWSIM_LIB_ENGINE_LMGR_SHARED_LOCKS_H_

#include <array>
#include <atomic>
#include <vector>

#include "config/settings.h"
#include "engine/lmgr/lock_tag.h"
#include "locks/lock_array.h"
#include "platform/memory.h"
#include "platform/page_arena.h"

namespace lwsim::internal {

// Unless it says otherwise, a member requires the lock of the tag's partition.
template <Platform P>
class SharedLocks {
 public:
  struct Lock;
  struct Proc;

  // One mode that one backend holds or waits for.
  struct Request {
    Plain<P, Request*> next;
    Plain<P, Request*> previous;  // Among holders.
    Plain<P, Lock*> lock;
    Plain<P, Proc*> proc;
    Plain<P, HeavyMode> mode;
  };

  struct Lock {
    Plain<P, Lock*> next;  // In its bucket.
    Plain<P, LockTag> tag;
    Plain<P, Request*> holders;
    Plain<P, Request*> waiters;                 // The first to be served first.
    std::array<Plain<P, uint16_t>, 8> granted;  // By mode.
    Plain<P, ModeMask> granted_modes;
  };

  // The lock manager's part of a PGPROC.
  struct alignas(kCacheLine) Proc {
    Plain<P, Request*> waiting;
    typename P::Semaphore granted;
    // It will never end its transaction.
    std::atomic<bool> is_parked{false};
    // It has kept another waiting for deadlock_timeout. Autovacuum gives way.
    std::atomic<bool> is_in_the_way{false};
  };

  SharedLocks(const Settings& settings, size_t max_backends,
              const LockChoices& locks);

  // These three need no lock.
  size_t partitions() const { return partitions_; }
  size_t PartitionOf(LockTag tag) const { return Mix(tag) & (partitions_ - 1); }
  LockRef<P> partition_lock(size_t partition) const {
    return partition_locks_[partition];
  }

  // Grants the request, or else queues it and sets proc.waiting. If it may not
  // wait, it returns null instead. Throws std::bad_alloc.
  Request* Ask(LockTag tag, HeavyMode mode, Proc& proc, bool may_wait);
  // For a lock that `proc` has had all along, on its fast path.
  void Adopt(LockTag tag, HeavyMode mode, Proc& proc);
  Request& FindHeld(LockTag tag, HeavyMode mode, const Proc& proc);
  void Release(Request& request);
  void StopWaiting(Request& request);
  // Puts a waiter just ahead of another, and serves whom it then can.
  void MoveAhead(Request& request, const Request& other);
  static size_t CountWaiters(const Request& held);

 private:
  // Entries are reused within their partition, whose lock guards the lists.
  struct alignas(kCacheLine) FreeLists {
    Plain<P, Lock*> locks;
    Plain<P, Request*> requests;
  };

  Plain<P, Lock*>& BucketOf(LockTag tag) const {
    return buckets_[Mix(tag) & (buckets_.size() - 1)];
  }
  template <class T>
  T& Take(Plain<P, T*>& free);
  Request& NewRequest(LockTag tag, HeavyMode mode, Proc& proc);
  void Free(Request& request, Lock& lock);
  static bool ConflictsWithHolders(const Lock& lock, HeavyMode mode,
                                   const Proc& proc);
  static void Grant(Lock& lock, Request& request, HeavyMode mode);
  static void Unqueue(Lock& lock, const Request& request);
  static void WakeWaiters(Lock& lock);

  const size_t partitions_;  // A power of two.
  const LockArray<P> partition_locks_;
  const ZeroedArray<P, Plain<P, Lock*>> buckets_;
  const ZeroedArray<P, FreeLists> free_;
  PageArena<P> entries_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_SHARED_LOCKS_H_
