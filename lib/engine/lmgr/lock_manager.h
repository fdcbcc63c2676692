// Heavyweight locks, as far as pgbench uses them.
//
// Unlike an LWLock, these are granted by the releaser, in order of arrival, and
// the woken backend does not retake the partition's lock. Its sleep is in no
// LWLock's `blk`. There are no strong relation locks and no deadlock detector:
// the workloads take their rows in one order.

#ifndef LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_
#define LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "config/settings.h"
#include "engine/storage/page.h"
#include "locks/lock_array.h"
#include "platform/memory.h"

namespace lwsim::internal {

// Why a backend wants a lock. It has at most one request for each purpose.
enum class LockPurpose : uint8_t {
  kVirtualXid,
  kOwnXid,
  kOtherXid,  // The only shared one: to wait for that transaction's end.
  kTuple,
  kExtension,
};

enum class RelationAccess : uint8_t { kRead, kWrite };

template <Platform P>
class LockManager {
  struct Owner;

 public:
  // One connection's side. `number` is below max_backends, and its own.
  class Backend {
   public:
    Backend(LockManager& manager, size_t number);

    // `object` has at most 56 bits. Returns whether it had to wait.
    bool Acquire(LockPurpose purpose, uint64_t object);
    void Release(LockPurpose purpose);

    // Nobody else ever wants this lock, so from 9.2 it has a fast path too.
    void LockVirtualXid(uint64_t virtual_xid);

    // Returns false, and takes no LWLock, if the transaction has that lock
    // already.
    bool LockRelation(RelationId relation, RelationAccess access);

    // Visits each partition in which it holds anything, once.
    void ReleaseAll();

   private:
    static constexpr uint64_t kNotHeld = 0;

    // Without the fast path. Requires the relation's partition's lock.
    void ReleaseRelationsIn(size_t partition);

    LockManager& manager_;
    Owner& shared_;
    const LockRef<P> fast_path_lock_;
    std::array<uint64_t, 5> tags_{};  // By purpose.
    uint64_t relations_ = 0;          // Two bits for each, by RelationAccess.
  };

  LockManager(const Settings& settings, size_t max_backends,
              const LockChoices& locks);

 private:
  // Guarded by the lock of the tag's partition.
  struct Request {
    Plain<P, uint64_t> tag;
    Plain<P, Request*> next;  // In its bucket, in order of arrival.
    Plain<P, bool> shared;
    Plain<P, typename P::Semaphore*> waiter;  // Null once granted.
  };

  struct alignas(kCacheLine) Owner {
    std::array<Request, 5> requests;  // By purpose.
    Plain<P, uint64_t> fast_path_slots;
    Plain<P, uint64_t> fast_path_virtual_xid;
    typename P::Semaphore granted;
  };

  // A relation's entry in the shared table. Its weak locks never conflict, so
  // they are only counted.
  struct alignas(kCacheLine) RelationLock {
    Plain<P, int> holders;
  };

  size_t PartitionOf(uint64_t tag) const {
    return Mix(tag) & (partitions_ - 1);
  }
  size_t PartitionOfRelation(size_t relation) const {
    return PartitionOf(relation << 8);
  }
  Plain<P, Request*>& BucketOf(uint64_t tag) const {
    return buckets_[Mix(tag) & (buckets_.size() - 1)];
  }

  // These require the partition's lock. Enqueue returns whether it granted.
  bool Enqueue(Request& request);
  void DequeueAndGrant(Request& request);

  const FastPath fast_path_;
  const size_t partitions_;  // A power of two.
  const LockArray<P> partition_locks_;
  const LockArray<P> fast_path_locks_;
  const ObjectArray<P, Plain<P, Request*>> buckets_;
  const ObjectArray<P, Owner> owners_;
  const ObjectArray<P, RelationLock> relation_locks_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_LOCK_MANAGER_H_
